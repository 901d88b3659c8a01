// How sentence-transformers wrote a module before 5.4. Newer releases still read that.
import { isDeepStrictEqual } from 'node:util';
import { releasesWith, supports } from '../../data/releases.js';
import { type FileEdit, type Fix, safeFix, setKey } from '../../engine/check.js';
import type { JsonFile } from '../../facts/checkpoint.js';
import { type EmbedderModule, isRouter, isTransformer } from '../../facts/embedder.js';
import { asObject, type JsonObject, type JsonPath, objectIn } from '../../formats/json/json.js';
import { unique } from '../../util/collections.js';
import { list } from '../../util/words.js';
import { setFields } from '../edits.js';
import { LOADER } from './embedder.js';

const LAST_OLDER = '5.3';
const PACKAGES = ['sentence_transformers.models', 'sentence_transformers.sparse_encoder.models'];
const RENAMED = new Map([
  ['embedding_dimension', 'word_embedding_dimension'],
  ['in_embedding_dimension', 'in_word_embedding_dimension'],
]);
/** The values of newer keys that say what older releases always do. */
const IMPLIED: JsonObject = {
  'Transformer.transformer_task': 'feature-extraction',
  'Transformer.modality_config': { text: { method: 'forward', method_output_name: 'last_hidden_state' } },
  'Transformer.module_output_name': 'token_embeddings',
  'Dense.module_input_name': 'sentence_embedding',
  'Dense.module_output_name': 'sentence_embedding',
  'Dense.use_residual': false,
  'Router.route_mappings': {},
};
/** Older releases take no other `pooling_mode`, and no list of them. */
const OLDER_MODES: readonly unknown[] = [undefined, 'mean', 'max', 'cls', 'weightedmean', 'lasttoken'];

/** The file whose keys the loader passes to the module's constructor, where in it they are, and those keys. */
export function argumentsOf(module: EmbedderModule): { file?: JsonFile; within: JsonPath; given: JsonObject } {
  const { className, settings, file, config = {} } = module;
  if (isTransformer(module))
    return { file: settings, within: [], given: (className !== 'CLIPModel' && objectIn(settings)) || {} };
  if (isRouter(module)) return { file, within: ['parameters'], given: asObject(config.parameters) ?? {} };
  return { file, within: [], given: className === 'StaticEmbedding' ? {} : config };
}

/** Undefined if one of the keys says something that older releases cannot do. */
function keyEdits(module: EmbedderModule, keys: readonly string[]): FileEdit[] | undefined {
  const { file, within, given } = argumentsOf(module);
  const isImplied = (key: string) => isDeepStrictEqual(given[key], IMPLIED[`${module.className}.${key}`]);
  if (!OLDER_MODES.includes(given.pooling_mode) || !keys.every((key) => RENAMED.has(key) || isImplied(key)))
    return undefined;
  return keys.flatMap((key) => {
    const older = RENAMED.get(key);
    return file ? setFields(file, within, { ...(older && { [older]: given[key] }), [key]: undefined }) : [];
  });
}

export function olderKeysFix(module: EmbedderModule, keys: readonly string[]): Fix | undefined {
  const edits = keyEdits(module, keys);
  const steps = keys.map((key) => (RENAMED.has(key) ? `rename ${key} to ${RENAMED.get(key)}` : `remove ${key}`));
  return edits && safeFix(list(steps), ...edits);
}

const olderTypeOf = ({ className }: EmbedderModule): string | undefined =>
  PACKAGES.map((name) => `${name}.${className}`).find((type) => supports(LOADER, `module/${type}`, LAST_OLDER));

function newerKeys(module: EmbedderModule): string[] {
  const featureOf = (key: string): string => `argument/${module.className}.${key}`;
  return Object.keys(argumentsOf(module).given).filter(
    (key) => releasesWith(LOADER, featureOf(key)) && !supports(LOADER, featureOf(key), LAST_OLDER),
  );
}

/** Gives some modules their older types and keys, if all the modules of the model have such. */
export function olderTypesFix(modules: readonly EmbedderModule[], all: readonly EmbedderModule[]): Fix | undefined {
  const editsOf = (module: EmbedderModule) => olderTypeOf(module) && keyEdits(module, newerKeys(module));
  const isOlder = ({ type }: EmbedderModule) => supports(LOADER, `module/${type}`, LAST_OLDER);
  if (modules.some(isOlder) || !all.every((module) => isOlder(module) || !module.className || editsOf(module)))
    return undefined;
  return safeFix(
    `write ${list(unique(modules.flatMap((module) => olderTypeOf(module) ?? [])))}, with the keys that older releases take`,
    ...modules.flatMap((module) => [
      setKey(module.listedIn, module.keys.type, olderTypeOf(module)),
      ...(editsOf(module) || []),
    ]),
  );
}
