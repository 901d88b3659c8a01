import { LIMITS } from '../formats/limits.js';
import { MODEL_INDEX } from '../loaders/diffusers.js';
import { MODULES } from '../loaders/sentence-transformers.js';
import { MARKER_FILE, SIDECAR_CONFIG } from '../tensors/quant/declaration.js';
import { getOrInsert, groupBy } from '../util/collections.js';
import { SETTINGS_NAME } from '../util/project.js';

interface RoleRow {
  /** Anchored at both ends, and valid in Python too: the hook's file pattern is made from these. */
  readonly names: readonly RegExp[];
  /** A larger file is refused unread. Default: the limit for a config. */
  readonly maxBytes?: number;
  /** No loader of a model opens it, so a change to it touches nothing. */
  readonly isInert?: boolean;
}

/** What a file is, by its name. The first row that fits decides. */
const ROLES = {
  trainingState: {
    names: [/^(training_args|optimizer|scheduler|scaler|rng_state|random_states)(_\w+)?\.(bin|pth?|pkl)$/],
    isInert: true,
  },
  config: { names: [/^config\.json$/] },
  quantConfig: { names: [SIDECAR_CONFIG, MARKER_FILE] },
  index: { names: [/^.+\.index\.(.+\.)?json$/, /^.*param_name_map\.json$/], maxBytes: LIMITS.indexBytes },
  weights: { names: [/^.+\.(safetensors|bin|ckpt|pdparams|gguf)$/] },
  // The usual names for the tensors that an ONNX graph keeps outside itself.
  externalData: { names: [/^.+\.onnx[._]data(_\d+)?$/] },
  // For ONNX Runtime, TensorFlow, Flax, MLX, Core ML and the like. They count as weights, and only ONNX is read.
  otherWeights: {
    names: [/^.+\.(onnx|ort|h5|keras|pb|tflite|msgpack|npz|pth?|pte|ot|nemo|engine|mlmodel|mlmodelc|mlpackage)$/],
  },
  adapterConfig: { names: [/^adapter_config\.json$/] },
  pipeline: { names: [/^model_index\.json$/] },
  modules: { names: [/^modules\.json$/] },
  partConfig: { names: [/^(scheduler_config|router_config|sentence_\w+_config|config_sentence_transformers)\.json$/] },
  // With one of these, weights are another library's, and need no config.json.
  otherConfig: { names: [/^((config|hyperparams|model)\.ya?ml|params\.json|open_clip_config\.json)$/] },
  vocabulary: {
    names: [/^(tokenizer|vocab|tekken)\.json$/, /^(merges|vocab)\.txt$/, /^.+\.(model|spm|tiktoken)$/],
    maxBytes: LIMITS.vocabularyBytes,
  },
  tokenizerConfig: { names: [/^(tokenizer_config|special_tokens_map|added_tokens)\.json$/] },
  template: { names: [/^.+\.jinja$/, /^chat_template\.json$/], maxBytes: LIMITS.templateBytes },
  generationConfig: { names: [/^generation_config\.json$/] },
  processorConfig: { names: [/^(video_)?(pre)?processor_config\.json$/] },
  requirements: { names: [/^requirements\.txt$/] },
  checksums: { names: [/^SHA256SUMS$/] },
  lock: { names: [/^shard-lint\.lock$/] },
  code: { names: [/^.+\.py$/], maxBytes: LIMITS.codeBytes },
} as const satisfies Record<string, RoleRow>;

/** The folders in which a trainer keeps its snapshots. */
export const TRAINER_SAVE = /^checkpoint-\d+$/;

export type Role = keyof typeof ROLES;

const ROWS = Object.entries(ROLES) as [Role, RoleRow][];

/** The name of the file or folder that a DVC entry stands for; any other name as it is. */
export const withoutDvc = (name: string): string => name.replace(/\.dvc$/, '');

function rowOf(name: string): [Role, RoleRow] | undefined {
  const plain = withoutDvc(name);
  // "._" files are macOS metadata.
  return name.startsWith('.') ? undefined : ROWS.find(([, { names }]) => names.some((pattern) => pattern.test(plain)));
}

export const roleOf = (name: string): Role | undefined => rowOf(name)?.[0];

const grouped = new WeakMap<readonly string[], ReadonlyMap<Role | undefined, readonly string[]>>();

/** A folder's names are grouped once, since each of its checkpoints asks, and it may have hundreds. */
export const namesWithRole = (names: readonly string[], role: Role): readonly string[] =>
  getOrInsert(grouped, names, () => groupBy(names, roleOf)).get(role) ?? [];

/** The configs, which loaders look for under fixed names. */
export const CONFIG_ROLES: readonly (Role | undefined)[] = [
  'config',
  'quantConfig',
  'adapterConfig',
  'pipeline',
  'modules',
  'partConfig',
  'tokenizerConfig',
  'generationConfig',
  'processorConfig',
];

export const maxBytesOf = (name: string): number => rowOf(name)?.[1].maxBytes ?? LIMITS.configBytes;

/** Whether a change to a file of this name can matter to a model. A DVC entry can stand for a whole folder. */
export function mayMatter(name: string): boolean {
  const [, row] = rowOf(name) ?? [];
  return row ? !row.isInert : name.endsWith('.dvc');
}

export const MODEL_CARD = 'README.md';

/** A model card, a licence or a picture, which no loader opens. */
export const isForReaders = (name: string): boolean =>
  /\.(md|rst|pdf|png|jpe?g|gif|svg|webp)$|^(LICEN[CS]E|NOTICE|README)(\.txt)?$/i.test(name);

/** These say how the files at and below their folder are stored. */
export const STORAGE_FILES = ['.gitattributes', 'dvc.lock'];
export const GIT_MODULES = '.gitmodules';
/** The files in which git hands a commit's message to a hook. */
export const COMMIT_MESSAGES = ['COMMIT_EDITMSG', 'MERGE_MSG', 'SQUASH_MSG'];

/** The paths that pre-commit passes to the hook: those that may matter, the settings, and git's own files. */
export function hookPattern(): string {
  const names = ROWS.flatMap(([, row]) => (row.isInert ? [] : row.names)).map(({ source }) => source.slice(1, -1));
  const others = [SETTINGS_NAME, ...STORAGE_FILES, GIT_MODULES, ...COMMIT_MESSAGES];
  return `(^|/)(${[...names, ...others.map((name) => name.replaceAll('.', '\\.'))].join('|')})(\\.dvc)?$`;
}

/** The folder is a pipeline's or an embedder's, so its subfolders are parts of it. */
export const hasParts = (names: readonly string[]): boolean => names.includes(MODEL_INDEX) || names.includes(MODULES);
