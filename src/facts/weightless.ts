import { asObject, asString, type JsonObject, objectIn } from '../formats/json/json.js';
import { MODEL_INDEX } from '../loaders/diffusers.js';
import { ADAPTER_CONFIG } from '../loaders/peft.js';
import { MODULES } from '../loaders/sentence-transformers.js';
import { joinPath } from '../util/paths.js';
import { readWeightName, usesConfig } from './file-names.js';
import type { ModelFolder } from './model-folder.js';
import { type Role, roleOf, TRAINER_SAVE, withoutDvc } from './roles.js';
import { openFiles } from './stored-files.js';

// Folders that describe a model and hold no weights that shard-lint reads.

const SIZES = ['hidden_size', 'n_embd', 'd_model', 'vocab_size', 'num_hidden_layers', 'text_config', 'vision_config'];
const COMPANIONS: readonly (Role | undefined)[] = ['tokenizerConfig', 'generationConfig', 'processorConfig'];

/** Weights that Mistral's and Meta's code, ExLlama, mlx-lm, OpenVINO and CTranslate2 take by these names. */
const OTHER_RUNTIMES = /^(consolidated|output|weights|openvino|ggml|open_clip|params_shard|rank\d)|^model\.bin$/;

const isModelConfig = (value: JsonObject): boolean =>
  Array.isArray(value.architectures) ||
  'transformers_version' in value ||
  ('_diffusers_version' in value && !/Scheduler$|Pipeline$/.test(asString(value._class_name) ?? '')) ||
  (typeof value.model_type === 'string' && SIZES.some((name) => name in value));

interface Manifest {
  readonly name: string;
  /** Other programs use these names too. */
  isModels(value: unknown): boolean;
  /** The same where the file cannot be parsed. */
  mayBeModels(folder: ModelFolder): boolean;
}

const MANIFESTS: readonly Manifest[] = [
  {
    name: MODEL_INDEX,
    isModels: (value) => '_class_name' in Object(value) || '_diffusers_version' in Object(value),
    mayBeModels: () => true,
  },
  { name: ADAPTER_CONFIG, isModels: (value) => 'peft_type' in Object(value), mayBeModels: () => true },
  {
    name: 'config.json',
    isModels: (value) => isModelConfig(asObject(value) ?? {}),
    mayBeModels: ({ names }) => names.some((name) => COMPANIONS.includes(roleOf(name))),
  },
  {
    name: MODULES,
    isModels: (value) => Array.isArray(value) && value.some((entry) => 'idx' in Object(entry)),
    mayBeModels: ({ names }) => names.some((name) => roleOf(name) === 'partConfig'),
  },
];

const MANIFEST_NAMES = new Set(MANIFESTS.map(({ name }) => name));

export const mayHaveManifest = (names: readonly string[]): boolean =>
  names.some((name) => MANIFEST_NAMES.has(name.toLowerCase()));

/** The name of the file that says that the folder is a model, if one does. It may be in the wrong case. */
export async function manifestOf(folder: ModelFolder): Promise<string | undefined> {
  const present = (spell: (name: string) => string) =>
    MANIFESTS.flatMap((manifest) =>
      folder.names.filter((name) => spell(name) === manifest.name).map((name) => ({ ...manifest, name })),
    );
  for (const { name, isModels, mayBeModels } of [
    ...present((name) => name),
    ...present((name) => name.toLowerCase()),
  ]) {
    const value = (await folder.json(name)).json?.value;
    if (value === undefined ? mayBeModels(folder) : isModels(value)) return name;
  }
  return undefined;
}

function isForOtherRuntime(name: string): boolean {
  const role = roleOf(name);
  return (
    role === 'otherWeights' ||
    (role === 'weights' && (/\.(gguf|ckpt|pdparams)$/.test(name) || OTHER_RUNTIMES.test(name)))
  );
}

/** Other runtimes take these names, and people give them to what `torch.save` and `save_file` write. */
export const AMBIGUOUS_WEIGHTS = /^(weights\.(safetensors|bin)|model\.bin)$/;

/** Whether the folder's only weights, under such a name, are PyTorch's beside a config that transformers wrote. */
async function isMisnamedSave(folder: ModelFolder, name: string): Promise<boolean> {
  const isAlone = folder.names.every((other) => other === name || !/^(otherW|w)eights$/.test(roleOf(other) ?? ''));
  if (!AMBIGUOUS_WEIGHTS.test(name) || !isAlone) return false;
  const config = objectIn(await folder.json('config.json'));
  if (!config?.transformers_version || !config.architectures || config.quantization) return false;
  const content = (await openFiles(folder, [name]))[0]?.content;
  const start = content ? Buffer.from(await content.read(0, Math.min(content.size, 200))).toString('latin1') : '';
  return /^PK.{28}[^/]+\/data\.pkl|"format": ?"pt"/s.test(start);
}

/** A file of weights for another runtime, in the folder or one below it, as exports in `onnx/` are. */
export async function otherWeightsIn(folder: ModelFolder): Promise<string | undefined> {
  const here = [...folder.names, ...folder.folders].find(isForOtherRuntime);
  if (here && !(await isMisnamedSave(folder, here))) return here;
  for (const name of folder.folders.filter((name) => !name.startsWith('.') && !TRAINER_SAVE.test(name))) {
    const { names, folders } = await folder.at(name);
    const below = [...names, ...folders].sort().find(isForOtherRuntime);
    if (below) return `${name}/${below}`;
  }
  return undefined;
}

export const isOnnx = (name: string): boolean => roleOf(name) === 'otherWeights' && withoutDvc(name).endsWith('.onnx');

/** Only Trainer and accelerate write these. */
export const RNG_STATE = /^(?:rng_state(?:_(\d{1,5}))?\.pth|random_states_(\d{1,5})\.pkl)$/;

const loneFile = (names: readonly string[]): string | undefined =>
  names.find(isOnnx) ?? names.find((name) => RNG_STATE.test(name));

/** An ONNX graph and a trainer's state are checked with no config beside them. */
export const standsAlone = (names: readonly string[]): boolean => loneFile(names) !== undefined;

/** What stands for such a folder. */
export async function withoutManifest(folder: ModelFolder) {
  const { path, names } = folder;
  const name = loneFile(names);
  if (!name) return [];
  const otherWeights =
    (await otherWeightsIn(folder)) ??
    names.find((other) => roleOf(other) === 'weights') ??
    folder.folders.find((other) => other.startsWith('pytorch_model_fsdp'));
  const ref = { path: joinPath(path, withoutDvc(name)), folder: path, form: 'single' as const, names };
  return [{ ...ref, isWeightless: true, otherWeights }];
}

/** Files that may be the model's weights, under names that its loader does not look for. */
export const strayWeights = (names: readonly string[]): string[] =>
  names.filter((name) => roleOf(name.toLowerCase()) === 'weights' && usesConfig(readWeightName(name)?.stem ?? ''));
