// Other libraries save their models under the file names of transformers and diffusers.
import { asStrings, type JsonObject, objectIn } from '../formats/json/json.js';
import { MODEL_INDEX } from '../loaders/diffusers.js';
import { nameOf } from '../util/paths.js';
import type { ModelFolder } from './model-folder.js';
import { roleOf } from './roles.js';

const STAMP = /^(paddle|mindformers|_ppdiffusers|_mindone)\w*_version$/;

/** transformers loads a timm model through a wrapper, and then stamps the config. */
export const isTimmConfig = (fields: JsonObject): boolean =>
  typeof fields.architecture === 'string' &&
  ['pretrained_cfg', 'first_conv'].some((key) => key in fields) &&
  !fields.model_type &&
  !fields.transformers_version;

export const isOtherLibrarysConfig = (fields: JsonObject): boolean =>
  Object.keys(fields).some((name) => STAMP.test(name)) ||
  (!fields.auto_map && (fields.model_type === 'model2vec' || asStrings(fields.architectures)[0] === 'StaticModel'));

/** A pipeline may take a part from its own code or another package, under the name of a class of diffusers. */
export async function isOtherLibrarysPart(folder: ModelFolder): Promise<boolean> {
  const pipeline = await folder.at('..');
  if (!pipeline.names.includes(MODEL_INDEX)) return false;
  const [library] = asStrings(objectIn(await pipeline.json(MODEL_INDEX))?.[nameOf(folder.path)]);
  if (!library || /^(diffusers|transformers)(\.|$)/.test(library)) return false;
  // Any other plain name may be a module of diffusers' own pipelines, such as `audioldm2`.
  return /\.|diffusers/.test(library) || folder.names.includes(`${library}.py`);
}

/** A tokenizer is often saved with its model's config.json, from which `AutoTokenizer` learns its class. */
export function isTokenizerOnly({ path, names }: ModelFolder, config: JsonObject = {}): boolean {
  const roles = names.map(roleOf);
  if (!roles.includes('vocabulary') || roles.includes('weights') || roles.includes('otherWeights')) return false;
  const describesModel = Object.keys(config).some((key) => /^architectures$|_config$|hidden|layer|d_model/.test(key));
  return /(^|[-_.])tokenizers?(_\d+)?$/i.test(nameOf(path)) || (!describesModel && 'model_type' in config);
}
