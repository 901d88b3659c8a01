import type { Outcome } from '../../engine/check.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { readIndexName, readWeightName } from '../../facts/file-names.js';
import { PART_CONFIGS, type Part, type Pipeline } from '../../facts/pipeline.js';
import { roleOf, withoutDvc } from '../../facts/roles.js';
import type { Tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { asString, asStrings, type JsonObject } from '../../formats/json/json.js';
import { withoutFlax } from '../../formats/pipeline.js';
import { unique } from '../../util/collections.js';
import { agree, list, shorten } from '../../util/words.js';
import { jsonOutcomes } from '../small-files.js';
import { tokenizerFileProblems } from '../tokenizer/files.js';

// Whether each part of a diffusers pipeline is there, and is of its kind. A model's weights are a checkpoint of their own.

/** diffusers turns the first into one of the others, by its config. */
const INTERCHANGEABLE = ['Transformer2DModel', 'DiTTransformer2DModel', 'PixArtTransformer2DModel'];
const WEIGHT_STEMS = new Map([
  ['diffusers', ['diffusion_pytorch_model']],
  ['transformers', ['model', 'pytorch_model']],
]);

/** The weights of a part that diffusers or transformers would look for. */
const weightsIn = ({ names }: Part) =>
  names
    .map(withoutDvc)
    .flatMap((name) => (roleOf(name) === 'index' ? readIndexName(name) : readWeightName(name)) ?? [])
    .filter(({ stem }) => [...WEIGHT_STEMS.values()].flat().includes(stem));

/** Exports for ONNX Runtime and OpenVINO keep the index of their source, and split or drop some of its parts. */
const isExport = ({ parts }: Pipeline): boolean =>
  parts.some(
    (part) =>
      part.hasFolder &&
      !weightsIn(part).length &&
      part.names.some((name) => roleOf(name) === 'otherWeights' || name.startsWith('openvino')),
  );

/** The file that a part's loader misses. A model with its config or its weights has a checkpoint to say which it lacks. */
function lackedBy(part: Part): string | undefined {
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

/** The two families of text encoder that pipelines hold side by side, and so get swapped. */
function otherEncoder(className: string, config: JsonObject): string | undefined {
  const [type, [saved]] = [asString(config.model_type), asStrings(config.architectures)];
  const family = /^CLIP|T5(?=EncoderModel$)/.exec(className)?.[0].toLowerCase();
  if (family && type && /clip|t5/.test(type) && !type.includes(family)) return saved ?? type;
  return className === `${saved}WithProjection` ? saved : undefined;
}

/** What a part's config says that it is, if that is not what the index says. */
export function otherClassOf({ kind, library, className, config }: Part, { modelClasses }: Pipeline['library']) {
  if (kind !== 'model' || !config) return undefined;
  const saved = withoutFlax(asString(config._class_name) ?? '');
  if (library === 'transformers') return modelClasses.includes(saved) ? saved : otherEncoder(className, config);
  if (library !== 'diffusers' || !modelClasses.includes(className)) return undefined;
  if (!saved) return config.transformers_version ? asString(config.model_type) : undefined;
  const isSame = saved === className || [saved, className].every((name) => INTERCHANGEABLE.includes(name));
  return !isSame && modelClasses.includes(saved) && !className.includes('Multi') ? saved : undefined;
}

/** The findings on a tokenizer's files, said of the part. */
function* tokenizerOutcomes(
  { name, hasFolder }: Part,
  tokenizer: Tokenizer,
  checkpoint: Checkpoint,
): Iterable<Outcome> {
  for (const outcome of tokenizerFileProblems(tokenizer, { ...checkpoint, loader: 'diffusers' })) {
    if ('unread' in outcome || !hasFolder) yield outcome;
    else {
      const { subject, message, lacks } = outcome;
      const inPart = lacks?.map((file) => `${name}/${file}`);
      yield {
        ...outcome,
        subject: `${name} ${subject}`,
        message: `in ${shorten(name, 60)}/, ${message}`,
        lacks: inPart,
      };
    }
  }
}

export function* partOutcomes(part: Part, pipeline: Pipeline, checkpoint: Checkpoint): Iterable<Outcome> {
  const { kind, library, className, hasFolder, file, names } = part;
  const name = shorten(part.name, 60);
  const at = valueAt(pipeline.file, part.name);
  const lacked = lackedBy(part);
  if (lacked && kind === 'model' && isExport(pipeline))
    return yield { unread: `the pipeline’s ${name}: an export for another runtime may lay it out otherwise` };
  if (lacked) {
    const isOptional = pipeline.slots?.get(part.name) === false;
    const isMisnamed = hasFolder && kind === 'scheduler' && names.includes('config.json');
    yield {
      subject: part.name,
      // A pipeline's own code may ignore an entry, or fetch the part from elsewhere.
      severity: pipeline.slots || WEIGHT_STEMS.has(library) ? undefined : 'warning',
      message: `model_index.json names ${name}, but ${hasFolder ? `${name}/ has no ${lacked}` : 'there is no such folder'}, so loading fails`,
      help: isMisnamed
        ? `rename ${name}/config.json to ${lacked}`
        : `restore ${name}/ from the source model${isOptional ? ', or set the entry to [null, null]' : ''}`,
      at,
      lacks: [hasFolder && file ? file.name : part.name],
    };
    return;
  }
  if (part.tokenizer) return yield* tokenizerOutcomes(part, part.tokenizer, checkpoint);
  // A model's config is judged with its checkpoint.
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
      at,
    };
  } else if (stems && foreign && !stems.some((stem) => found.includes(stem))) {
    yield {
      subject: part.name,
      message: `the weights in ${name}/ are named ${foreign}, but ${library} looks for ${stems[0]}, so loading fails`,
      help: `rename them, as in ${stems[0]}.safetensors`,
      at,
    };
  }
}

export function* variantProblems({ file, parts }: Pipeline): Iterable<Problem> {
  const variantsOf = (part: Part) => weightsIn(part).map(({ variant }) => variant);
  const only = parts.filter((part) => part.hasFolder && variantsOf(part).length && variantsOf(part).every(Boolean));
  if (!only[0]) return;
  const [variant] = unique(only.flatMap(variantsOf));
  yield {
    subject: 'variant',
    severity: 'warning',
    message: `${list(only.map(({ name }) => shorten(name, 60)))} ${agree(only.length, 'has', 'have')} only the weights of a variant, so loading fails without variant="${variant}"`,
    help: `take ".${variant}" out of the file names, or tell users to pass it`,
    at: valueAt(file, only[0].name),
  };
}
