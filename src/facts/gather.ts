import { objectIn } from '../formats/json/json.js';
import { LIMITS } from '../formats/limits.js';
import { readShardIndex } from '../formats/shard-index.js';
import { MODEL_INDEX } from '../loaders/diffusers.js';
import { ADAPTER_CONFIG } from '../loaders/peft.js';
import { MODULES } from '../loaders/sentence-transformers.js';
import type { Source } from '../sources/source.js';
import {
  declaredByMarker,
  declaredInConfig,
  declaredInSidecar,
  MARKER_FILE,
  SIDECAR_CONFIG,
} from '../tensors/quant/declaration.js';
import type { Quantization } from '../tensors/quant/types.js';
import { getOrInsert } from '../util/collections.js';
import { joinPath, nameOf } from '../util/paths.js';
import type { Checkpoint, Config, Facts, Requirement, SomeFacts } from './checkpoint.js';
import { type CheckpointRef, isGguf, isOwnModel } from './discover.js';
import { loaderOfStem, usesConfig } from './file-names.js';
import { isWrittenByMlx } from './mlx.js';
import type { ModelFolder } from './model-folder.js';
import { isOtherLibrarysConfig, isOtherLibrarysPart } from './other-libraries.js';
import { roleOf } from './roles.js';
import { kindOfTensors } from './standalone.js';
import { type OnProgress, readJsonFile } from './stored-files.js';
import { buildTensors } from './tensors.js';
import { forgottenShards, readFiles, weightFiles } from './weight-files.js';

export type GatheredFacts = SomeFacts &
  Pick<Facts, 'files'> & {
    /** It is a model of transformers within a pipeline, which keeps the tokenizer apart. */
    readonly isPart: boolean;
  };

export async function isInPipeline(folder: ModelFolder): Promise<boolean> {
  if (folder.names.includes('tokenizer_config.json')) return false;
  const { names, folders } = await folder.at('..');
  return names.includes(MODEL_INDEX) || (folders.includes('scheduler') && folders.includes('vae'));
}

async function readIndex(source: Source, path: string): Promise<Partial<Pick<Facts, 'indexFile' | 'index'>>> {
  const indexFile = await readJsonFile(source, path, LIMITS.indexBytes);
  if (indexFile.json?.value === undefined) return { indexFile };
  // The parsed value is the largest thing in memory, and `index` has all of it.
  const { value, ...json } = indexFile.json;
  return { indexFile: { ...indexFile, json }, index: readShardIndex(value, json.text) };
}

async function readConfigs(folder: ModelFolder) {
  const main = await folder.json('config.json');
  const value = objectIn(main);
  const config = value && { path: main.path, value };
  const configFiles = [main];
  let declared: Quantization | undefined = config && declaredInConfig(config);
  for (const name of folder.names) {
    if (!declared && MARKER_FILE.test(name)) declared = declaredByMarker(name, joinPath(folder.path, name));
    if (declared || !SIDECAR_CONFIG.test(name)) continue;
    const sidecar = await folder.json(name);
    configFiles.push(sidecar);
    declared = declaredInSidecar(sidecar);
  }
  return { configFiles, config, declared };
}

/** The config of each folder is worked out once, however many checkpoints share it. */
const configs = new WeakMap<ModelFolder, ReturnType<typeof readConfigs>>();

function configsOf(folder: ModelFolder, { path, naming, isWeightless }: CheckpointRef) {
  if (isWeightless ? nameOf(path) !== 'config.json' : naming && !usesConfig(naming.stem)) return undefined;
  return getOrInsert(configs, folder, readConfigs);
}

/** Other libraries also save a model.safetensors, and describe it in files of their own. */
const isOtherLibrarys = ({ folder, names }: CheckpointRef): boolean =>
  // sentence-transformers numbers the folders of its modules.
  /^\d+_[A-Z]/.test(nameOf(folder)) ||
  names.some(
    (name) => name === MODULES || /^(random_states_|optimizer\.bin$)/.test(name) || roleOf(name) === 'otherConfig',
  );

function weightlessLoader({ path, otherWeights }: CheckpointRef, config?: Config): Checkpoint['loader'] {
  if (otherWeights) return 'other';
  if (nameOf(path) === ADAPTER_CONFIG) return 'peft';
  if (nameOf(path) !== 'config.json') return 'other';
  return config?.value._class_name ? 'diffusers' : 'transformers';
}

function loaderOf(ref: CheckpointRef, config?: Config): Checkpoint['loader'] {
  const { path, form, naming, names } = ref;
  if (ref.isWeightless) return weightlessLoader(ref, config);
  const fields = config?.value ?? {};
  if (isGguf(ref) || isOtherLibrarysConfig(fields)) return 'other';
  if (fields.transformers_weights === nameOf(path)) return 'transformers';
  const byName = naming ? loaderOfStem(naming.stem) : 'other';
  if (byName !== 'transformers') return byName;
  if (!config) return form === 'single' && !names.includes('config.json') && isOtherLibrarys(ref) ? 'other' : byName;
  if (fields.model_type || fields.architectures || fields.transformers_version) return 'transformers';
  // timm and many custom libraries also save a model.safetensors and a config.json.
  return form === 'single' || fields._class_name ? 'other' : 'transformers';
}

/** With no config beside it, `model.safetensors` may be a LoRA or a single-file diffusion model too. */
const misnamedKind = ({ form, naming, names }: CheckpointRef, tensors: readonly string[] = []) =>
  form === 'single' && naming?.stem === 'model' && !names.includes('config.json') ? kindOfTensors(tensors) : undefined;

const FORMATS = new Map<string, Checkpoint['format']>([
  ['safetensors', 'safetensors'],
  ['bin', 'torch'],
  ['gguf', 'gguf'],
]);

const formatOf = ({ naming, isWeightless }: CheckpointRef): Checkpoint['format'] =>
  isWeightless ? 'none' : (FORMATS.get(naming?.extension ?? 'safetensors') ?? 'other');

/** Reads what every report on a checkpoint needs. */
export async function gather(
  folder: ModelFolder,
  ref: CheckpointRef,
  { require, isMain = true, onProgress }: { require: Requirement; isMain?: boolean; onProgress?: OnProgress },
): Promise<GatheredFacts> {
  const { path, form } = ref;
  const { indexFile, index } = form === 'indexed' ? await readIndex(folder.source, path) : {};
  const { configFiles, config, declared } = (isOwnModel(ref) ? undefined : await configsOf(folder, ref)) ?? {};
  const files = await readFiles(folder, ref, { index, indexFile }, onProgress);
  const weights = weightFiles(files);
  const headers = weights.filter((shard): shard is Facts['headers'][number] => shard.header !== undefined);
  const namesAreKnown =
    !files.isSuperseded && weights.length > 0 && weights.every(({ listed, header }) => listed.length || header);
  const tensors = namesAreKnown ? buildTensors([...weights, ...forgottenShards(files)], declared) : undefined;
  const standalone = ref.standalone ?? misnamedKind(ref, headers[0]?.header.names);
  const usual = standalone ? 'other' : loaderOf(ref, config);
  const loader = usual === 'diffusers' && (await isOtherLibrarysPart(folder)) ? 'other' : usual;
  const mayBeMlx = loader === 'transformers' && formatOf(ref) !== 'torch';
  const isMlx = mayBeMlx && (await isWrittenByMlx({ config, headers, tensors }, folder));
  return {
    checkpoint: {
      path,
      folder: folder.path,
      form,
      format: formatOf(ref),
      loader,
      ...(isMlx && { isMlx }),
      require,
      isMain: isMain && !standalone,
      ...(standalone && { standalone }),
    },
    indexFile,
    index,
    configFiles,
    config,
    files,
    headers: headers.length ? headers : undefined,
    tensors,
    isPart: loader === 'transformers' && (await isInPipeline(folder)),
  };
}
