import { joinPath, nameOf } from '../base/paths.js';
import { asObject } from '../formats/json/json.js';
import { LIMITS } from '../formats/limits.js';
import { readShardIndex } from '../formats/shard-index.js';
import {
  declaredByMarker,
  declaredInConfig,
  declaredInSidecar,
  MARKER_FILE,
  SIDECAR_CONFIG,
} from '../quant/declaration.js';
import type { Quantization } from '../quant/types.js';
import type { Source } from '../sources/source.js';
import type { Located } from './discover.js';
import type { Checkpoint, Config, Facts, JsonFile, Requirement, SomeFacts } from './facts.js';
import { loaderOfStem, usesConfig } from './file-names.js';
import { type OnProgress, readJsonFile } from './stored-files.js';
import { buildTensors } from './tensors.js';
import { forgottenShards, readFiles, weightFiles } from './weight-files.js';

export type GatheredFacts = SomeFacts & Pick<Facts, 'files'>;

async function readIndex(source: Source, path: string): Promise<Partial<Pick<Facts, 'indexFile' | 'index'>>> {
  const indexFile = await readJsonFile(source, path, LIMITS.indexBytes);
  if (indexFile.json?.value === undefined) return { indexFile };
  // The parsed value is the largest thing in memory, and `index` has all of it.
  const { value, ...json } = indexFile.json;
  return { indexFile: { ...indexFile, json }, index: readShardIndex(value, json.text) };
}

async function readConfigs(source: Source, { folder, names, naming }: Located) {
  if (naming && !usesConfig(naming.stem)) return {};
  const read = (name: string): Promise<JsonFile> => readJsonFile(source, joinPath(folder, name), LIMITS.configBytes);
  const main = await read('config.json');
  const value = asObject(main.json?.value);
  const config = value && { path: main.path, value };
  const configFiles = [main];
  let declared: Quantization | undefined = config && declaredInConfig(config);
  for (const name of names) {
    if (!declared && MARKER_FILE.test(name)) declared = declaredByMarker(name, joinPath(folder, name));
    if (declared || !SIDECAR_CONFIG.test(name)) continue;
    const sidecar = await read(name);
    configFiles.push(sidecar);
    declared = declaredInSidecar(sidecar);
  }
  return { configFiles, config, declared };
}

function loaderOf({ path, form, naming }: Located, config?: Config): Checkpoint['loader'] {
  const fields = config?.value ?? {};
  if (fields.transformers_weights === nameOf(path)) return 'transformers';
  const byName = naming ? loaderOfStem(naming.stem) : 'other';
  if (byName !== 'transformers' || !config) return byName;
  if (Object.keys(fields).some((name) => /^(paddle|mindformers)\w*_version$/.test(name))) return 'other';
  if (fields.model_type || fields.architectures || fields.transformers_version) return 'transformers';
  // timm and many custom libraries also save a model.safetensors and a config.json.
  return form === 'single' || fields._class_name ? 'other' : 'transformers';
}

/** Reads all that can be known of a checkpoint without its tensor data. */
export async function gather(
  source: Source,
  located: Located,
  require: Requirement,
  onProgress?: OnProgress,
): Promise<GatheredFacts> {
  const { path, folder, form } = located;
  const { indexFile, index } = form === 'indexed' ? await readIndex(source, path) : {};
  const { configFiles, config, declared } = await readConfigs(source, located);
  const files = await readFiles(source, located, { index, indexFile }, onProgress);
  const weights = weightFiles(files);
  const headers = weights.filter((shard): shard is Facts['headers'][number] => shard.header !== undefined);
  const namesAreKnown =
    !files.isSuperseded && weights.length > 0 && weights.every(({ listed, header }) => listed.length || header);
  const tensors = namesAreKnown ? buildTensors([...weights, ...forgottenShards(files)], declared) : undefined;
  return {
    checkpoint: { path, folder, form, loader: loaderOf(located, config), require },
    indexFile,
    index,
    configFiles,
    config,
    files,
    headers: headers.length ? headers : undefined,
    tensors,
  };
}
