import { posix } from 'node:path';
import { defineFolderCheck, type Outcome, type Problem, valueAt } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type EmbedderModule, isTransformer } from '../../facts/embedder.js';
import { withoutDvc } from '../../facts/roles.js';
import { isUnfetched, unreadFile } from '../../facts/unread.js';
import { quoted, shorten } from '../../util/words.js';
import { jsonOutcomes } from '../small-files.js';
import { embedderCheck } from './embedder.js';

const WEIGHT_FILES = ['model.safetensors', 'pytorch_model.bin'];
const NEEDS_NO_FILE = ['Normalize', 'Dropout', 'SpladePooling'];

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
  const isKeptElsewhere = checkpoint.format === 'none' && checkpoint.require !== 'weights';
  if (checkpoint.require === 'index')
    yield { what: `whether ${place} has weights`, unread: 'only the index is required' };
  else yield { ...lacks('model.safetensors'), unproven: isKeptElsewhere };
}

export const moduleFiles = defineFolderCheck({
  ...embedderCheck,
  what: 'the files of the embedder’s modules',
  *run({ checkpoint, embedder }) {
    for (const module of [...embedder.modules, ...embedder.routed]) yield* moduleOutcomes(module, checkpoint);
  },
});
