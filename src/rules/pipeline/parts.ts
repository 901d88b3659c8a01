import { defineFolderCheck, type Fix, type Outcome, unsafeFix, valueAt } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { readIndexName, readWeightName } from '../../facts/file-names.js';
import { PART_CONFIGS, type Part, type Pipeline } from '../../facts/pipeline.js';
import { roleOf } from '../../facts/roles.js';
import type { Tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { isUnread } from '../../facts/unread.js';
import { joinPath } from '../../util/paths.js';
import { shorten } from '../../util/words.js';
import { setTo } from '../edits.js';
import { renameFiles } from '../renames.js';
import { jsonOutcomes } from '../small-files.js';
import { tokenizerFileProblems } from '../tokenizer/files.js';
import { otherClassOf, partsCheck, WEIGHT_STEMS, weightsIn } from './part-kinds.js';

// Whether each part of a diffusers pipeline is there, and is of its kind. A model's weights are a checkpoint of their own.

/** Exports for ONNX Runtime and OpenVINO keep the index of their source, and split or drop some of its parts. */
const isExport = ({ parts }: Pipeline): boolean =>
  parts.some(
    (part) =>
      part.hasFolder &&
      !weightsIn(part).length &&
      part.names.some((name) => roleOf(name) === 'otherWeights' || name.startsWith('openvino')),
  );

/** The file that a part's loader misses. A model with its config or its weights has a checkpoint to say which it lacks. */
function missingFrom(part: Part): string | undefined {
  const { kind, names, file, hasFolder, config } = part;
  const has = (role: string): boolean => names.some((name) => roleOf(name) === role);
  if (kind === 'tokenizer') return part.tokenizer ? undefined : 'vocabulary';
  if (kind === 'image processor' && has('processorConfig')) return undefined;
  if (kind === 'other') return hasFolder ? undefined : 'files';
  if (file?.state === 'absent')
    return kind === 'model' && hasFolder && weightsIn(part).length ? undefined : PART_CONFIGS[kind];
  // The config beside model_index.json may be there for another reason, such as the Hub's count of downloads.
  const isOthers = !hasFolder && kind === 'model' && config && !weightsIn(part).length;
  return isOthers ? 'weights' : undefined;
}

/** The findings on a tokenizer's files, said of the part. */
function* tokenizerOutcomes(
  { name, hasFolder }: Part,
  tokenizer: Tokenizer,
  checkpoint: Checkpoint,
): Iterable<Outcome> {
  for (const outcome of tokenizerFileProblems(tokenizer, { ...checkpoint, loader: 'diffusers' })) {
    if (isUnread(outcome) || !hasFolder) yield outcome;
    else {
      const lacks = outcome.lacks?.map((file) => `${name}/${file}`);
      const message = `in ${shorten(name, 60)}/, ${outcome.message}`;
      yield { ...outcome, subject: `${name} ${outcome.subject}`, message, lacks };
    }
  }
}

function straySchedulerConfig(names: readonly string[]): string | undefined {
  const [only, other] = names.filter((name) => /^[\w -]*(scheduler|config)[\w ()-]*\.json$/i.test(name));
  return names.includes('config.json') ? 'config.json' : other ? undefined : only;
}

/** Shards keep their names, which the index gives. */
function stemFix(
  { name, names }: Part,
  foreign: string,
  stems: readonly string[],
  { folder }: Checkpoint,
): Fix | undefined {
  const pairs = names.flatMap((file) => {
    const { stem, extension, total } = { total: undefined, ...(readIndexName(file) ?? readWeightName(file)) };
    const wanted = extension === 'bin' ? stems.at(-1) : stems[0];
    return stem === foreign && !total ? [[file, file.replace(foreign, wanted ?? '')] as const] : [];
  });
  return pairs.length ? { ...renameFiles(joinPath(folder, name), ...pairs), uncovers: false } : undefined;
}

function* partOutcomes(part: Part, pipeline: Pipeline, checkpoint: Checkpoint): Iterable<Outcome> {
  const { kind, library, className, hasFolder, file, names } = part;
  const name = shorten(part.name, 60);
  const at = valueAt(pipeline.file, part.name);
  const missing = missingFrom(part);
  if (missing && kind === 'model' && isExport(pipeline))
    return yield { what: `the pipeline’s ${name}`, unread: 'an export for another runtime may lay it out otherwise' };
  if (missing) {
    const isOptional = pipeline.slots?.get(part.name) === false;
    const stray = hasFolder && kind === 'scheduler' ? straySchedulerConfig(names) : undefined;
    yield {
      subject: part.name,
      // A pipeline's own code may ignore an entry, or fetch the part from elsewhere.
      unproven: !pipeline.slots && !WEIGHT_STEMS.has(library),
      message: `model_index.json names ${name}, but ${hasFolder ? `${name}/ has no ${missing}` : 'there is no such folder'}, so loading fails`,
      help: stray
        ? `rename ${name}/${stray} to ${missing}`
        : `restore ${name}/ from the source model${isOptional ? ', or set the entry to [null, null]' : ''}`,
      at,
      fix: stray ? renameFiles(checkpoint.folder, [`${part.name}/${stray}`, `${part.name}/${missing}`]) : undefined,
      lacks: [hasFolder && file ? file.name : part.name],
    };
    return;
  }
  if (part.tokenizer) return yield* tokenizerOutcomes(part, part.tokenizer, checkpoint);
  // A model's config is checked with its checkpoint.
  if (file && kind !== 'model') yield* jsonOutcomes(file, checkpoint, `the pipeline’s ${name}`);
  const saved = otherClassOf(part, pipeline.library);
  const stems = kind === 'model' ? WEIGHT_STEMS.get(library) : undefined;
  const found = weightsIn(part).map(({ stem }) => stem);
  const [foreign] = found;
  if (saved) {
    yield {
      subject: part.name,
      message: `model_index.json has ${name} built as ${shorten(className, 60)}, but its config is that of ${shorten(saved, 60)}, so it fails or runs with random weights`,
      help: `restore ${name}/ from the source model or, if that is the part that you meant, write ${shorten(saved, 60)} in model_index.json`,
      // Where another part is of that class, this one was overwritten by it.
      fix: pipeline.parts.some((other) => other.className === saved)
        ? undefined
        : setTo(unsafeFix, pipeline.file, [part.name, 1], saved),
      at,
    };
  } else if (stems && foreign && !stems.some((stem) => found.includes(stem))) {
    yield {
      subject: part.name,
      message: `the weights in ${name}/ are named ${foreign}, but ${library} looks for ${stems[0]}, so loading fails`,
      help: `rename them, as in ${stems[0]}.safetensors`,
      fix: stemFix(part, foreign, stems, checkpoint),
      at,
    };
  }
}

export const parts = defineFolderCheck({
  ...partsCheck,
  what: 'the pipeline’s parts',
  *run({ checkpoint, pipeline }) {
    for (const [name, unread] of pipeline.unreadParts) yield { what: `the pipeline’s ${name}`, unread };
    for (const part of pipeline.parts) yield* partOutcomes(part, pipeline, checkpoint);
  },
});
