import { posix } from 'node:path';
import type { Outcome } from '../../engine/check.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type Embedder, type EmbedderModule, isTransformer } from '../../facts/embedder.js';
import { withoutDvc } from '../../facts/roles.js';
import { isUnfetched, unreadFile } from '../../facts/unread.js';
import { asObject, objectIn } from '../../formats/json/json.js';
import { poolingModes } from '../../formats/pipeline.js';
import { list, quoted, shorten } from '../../util/words.js';
import { jsonOutcomes, unreadableProblems } from '../small-files.js';
import { lengthProblems, widthProblems } from './embedder-widths.js';

// Whether each module of a sentence-transformers model is there.

const ENTRY_KEYS = ['name', 'path', 'type'];
const WEIGHT_FILES = ['model.safetensors', 'pytorch_model.bin'];
const NEEDS_NO_FILE = ['Normalize', 'Dropout', 'SpladePooling'];
/** The library has these two prompts without being given them. */
const BUILT_IN_PROMPTS = ['query', 'document'];

function* unlistedProblems({ modules }: Embedder): Iterable<Problem> {
  const isMean = ({ className, config }: EmbedderModule): boolean =>
    className === 'Pooling' && (!config || poolingModes(config).join() === 'mean');
  yield {
    subject: 'modules.json',
    severity: modules.every(isMean) ? 'warning' : undefined,
    message: `there is no modules.json, so sentence-transformers ignores ${list(modules.map(({ path }) => `${path}/`))} and falls back to plain mean pooling`,
    help: 'restore modules.json from the source model',
    at: modules[0]?.config && modules[0].file && { file: modules[0].file.path },
    lacks: ['modules.json'],
  };
}

const isGiven = (value: unknown, key: string): boolean =>
  key === 'name' ? value !== undefined : typeof value === 'string';

function* listProblems({ file }: Embedder): Iterable<Problem> {
  const entries = file.json?.value;
  for (const [position, entry] of (Array.isArray(entries) ? entries : []).entries()) {
    const lacking = ENTRY_KEYS.filter((key) => !isGiven(asObject(entry)?.[key], key));
    if (!lacking.length) continue;
    const message = `an entry of modules.json has no ${list(lacking)}, so loading fails`;
    return yield { subject: 'entry', message, help: 'restore the file', at: valueAt(file, position) };
  }
  if (entries === undefined || (Array.isArray(entries) && entries.length)) return;
  const message = 'modules.json is not a list of modules, so loading fails';
  yield { subject: 'entry', message, help: 'restore the file', at: { file: file.path } };
}

function* moduleOutcomes(
  module: EmbedderModule,
  { file: manifest }: Embedder,
  checkpoint: Checkpoint,
): Iterable<Outcome> {
  const { position, path, className, names, file, needsWeights, settings } = module;
  const place = path ? `${shorten(path, 60)}/` : 'this folder';
  const lacks = (name: string): Problem => ({
    subject: path || 'root',
    message: `modules.json has a ${className} module in ${place}, which ${names.length ? `has no ${name}` : 'does not exist'}, so loading fails`,
    help: `restore ${names.length ? shorten(posix.join(path, name), 80) : place} from the source model`,
    at: valueAt(manifest, position, 'path'),
    lacks: [posix.join(path, name)],
  });
  if (settings) yield* jsonOutcomes(settings, checkpoint, 'the length of the embedder’s input');
  if (!file) {
    if (!NEEDS_NO_FILE.includes(className ?? ''))
      yield { unread: `the files of the embedder’s module ${quoted(module.type)}, whose class is not known` };
    return;
  }
  if (file.state === 'absent' || file.state === 'refused') {
    // An adapter can stand in for a transformer.
    if (!isTransformer(module) || !names.includes('adapter_config.json')) yield lacks(posix.basename(file.name));
    return;
  }
  // A transformer's config is judged with its checkpoint, and so is any config beside weights.
  const hasWeights = names.some((name) => WEIGHT_FILES.includes(withoutDvc(name)));
  if (!isTransformer(module) && !hasWeights) yield* jsonOutcomes(file, checkpoint, 'the embedder’s widths');
  else if (isUnfetched(file)) yield unreadFile(file, 'the embedder’s widths');
  if (!needsWeights || hasWeights) return;
  // Where the transformer has no weights either, they may all be kept elsewhere.
  const isKeptElsewhere = checkpoint.format === 'none' && checkpoint.require !== 'weights';
  if (checkpoint.require === 'index') yield { unread: `whether ${place} has weights: only the index is required` };
  else yield { ...lacks('model.safetensors'), severity: isKeptElsewhere ? 'warning' : undefined };
}

function* promptProblems({ settings }: Embedder): Iterable<Problem> {
  const { prompts, default_prompt_name: name } = objectIn(settings) ?? {};
  const known = Object.keys(asObject(prompts) ?? {});
  if (typeof name !== 'string' || [...known, ...BUILT_IN_PROMPTS].includes(name)) return;
  yield {
    subject: 'default_prompt_name',
    message: `default_prompt_name is ${quoted(name)}, which is not among the prompts, so loading fails`,
    help: `set it to null${known.length ? ` or to one of ${list(known.map(quoted))}` : ''}, or add the prompt`,
    at: valueAt(settings, 'default_prompt_name'),
  };
}

export function* embedderOutcomes(embedder: Embedder, checkpoint: Checkpoint): Iterable<Outcome> {
  const { file, modules, settings } = embedder;
  if (file.state === 'absent') return yield* unlistedProblems(embedder);
  yield* unreadableProblems(file, checkpoint);
  if (isUnfetched(file)) yield unreadFile(file, 'the embedder’s modules');
  yield* listProblems(embedder);
  yield* jsonOutcomes(settings, checkpoint, 'the embedder’s prompts');
  yield* promptProblems(embedder);
  for (const module of modules) yield* moduleOutcomes(module, embedder, checkpoint);
  yield* widthProblems(modules);
  for (const module of modules) yield* lengthProblems(module);
}
