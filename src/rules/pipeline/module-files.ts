import { posix } from 'node:path';
import { defineFolderCheck, fails, type Outcome, type Problem, valueAt } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type EmbedderModule, isTransformer } from '../../facts/embedder.js';
import { withoutDvc } from '../../facts/roles.js';
import { isUnfetched, unreadFile } from '../../facts/unread.js';
import { needsHeaders } from '../../facts/weight-files.js';
import { list, quoted, shorten } from '../../util/words.js';
import { jsonOutcomes } from '../small-files.js';
import { embedderCheck, LOADER } from './embedder.js';

const WEIGHT_FILES = ['model.safetensors', 'pytorch_model.bin'];
const NEEDS_NO_FILE = ['Normalize', 'Dropout', 'SpladePooling'];
/** The first release that refuses such a path. Earlier ones follow it on a local disk. */
const STAYS_INSIDE = '6.2';

function* moduleOutcomes(module: EmbedderModule, checkpoint: Checkpoint): Iterable<Outcome> {
  const { keys, listedIn, path, className, names, file, needsWeights, settings } = module;
  const place = path ? `${shorten(path, 60)}/` : 'this folder';
  const lacks = (name: string): Problem => ({
    subject: path || 'root',
    message: `${listedIn.name} has a ${className} module in ${place}, which ${names.length ? `has no ${name}` : 'does not exist'}, so loading fails`,
    help: `restore ${names.length ? shorten(posix.join(path, name), 80) : place} from the source model`,
    at: valueAt(listedIn, ...keys.path),
    lacks: [posix.join(path, name)],
  });
  if (path.split('/').includes('..') || path.startsWith('/')) {
    return yield {
      subject: path,
      impacts: [fails(LOADER, { since: STAYS_INSIDE }), fails(LOADER, { before: STAYS_INSIDE, unproven: true })],
      message: `the path ${quoted(path)} of a module leads out of the model’s folder, so loading fails`,
      help: 'move the module’s folder beside modules.json, and write its name alone',
      at: valueAt(listedIn, ...keys.path),
    };
  }
  if (settings) yield* jsonOutcomes(settings, checkpoint, 'the length of the embedder’s input');
  if (!file) {
    if (!NEEDS_NO_FILE.includes(className ?? ''))
      yield {
        what: `the files of the embedder’s module ${quoted(module.type)}`,
        unread: 'its class is not known',
        isUnlearnt: true,
      };
    return;
  }
  if (file.state === 'absent' || file.state === 'refused') {
    // An adapter can take the place of a transformer.
    if (!isTransformer(module) || !names.includes('adapter_config.json')) yield lacks(posix.basename(file.name));
    return;
  }
  // A transformer's config is checked with its checkpoint, and so is any config beside weights.
  const hasWeights = names.some((name) => WEIGHT_FILES.includes(withoutDvc(name)));
  if (!isTransformer(module) && !hasWeights) yield* jsonOutcomes(file, checkpoint, 'the embedder’s widths');
  else if (isUnfetched(file)) yield unreadFile(file, 'the embedder’s widths');
  if (!needsWeights || hasWeights) return;
  // Where the transformer has no weights either, they may all be kept elsewhere.
  const isKeptElsewhere = checkpoint.format === 'none' && !needsHeaders(checkpoint);
  if (checkpoint.require === 'index')
    yield { what: `whether ${place} has weights`, unread: 'only the index is required' };
  else yield { ...lacks('model.safetensors'), unproven: isKeptElsewhere };
}

export const moduleFiles = defineFolderCheck({
  ...embedderCheck,
  what: 'the files of the embedder’s modules',
  *run({ checkpoint, embedder }) {
    const lost = embedder.routed.filter(({ file, names }) => file && !names.length);
    const joined = lost.length > 1 ? lost : [];
    if (joined[0]) {
      yield {
        subject: 'routes',
        items: joined.map(({ path }) => path),
        message: `${joined[0].listedIn.name} has modules in ${list(joined.map(({ path }) => `${shorten(path, 60)}/`))}, which do not exist, so loading fails`,
        help: 'restore those folders from the source model',
        at: valueAt(joined[0].listedIn, ...joined[0].keys.path),
        lacks: joined.flatMap(({ file }) => file?.name ?? []),
      };
    }
    for (const module of [...embedder.modules, ...embedder.routed])
      if (!joined.includes(module)) yield* moduleOutcomes(module, checkpoint);
  },
});
