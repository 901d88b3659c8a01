import { posix } from 'node:path';
import { type JsonObject, objectIn } from '../formats/json/json.js';
import { isModuleList, type ModuleEntry, moduleEntries } from '../formats/pipeline.js';
import { MODULE_FOLDER, MODULES } from '../loaders/sentence-transformers.js';
import type { JsonFile } from './checkpoint.js';
import { type Fact, openMain } from './context.js';
import type { GatheredFacts } from './gather.js';
import type { ModelFolder } from './model-folder.js';
import { MAX_PARTS } from './pipeline.js';
import { whyPartIsUnread } from './unread-part.js';

const SETTINGS = 'config_sentence_transformers.json';

/** What each class of module loads. Those that need no file, such as Normalize, are left out. */
const NEEDS = new Map<string | undefined, { readonly config: string; readonly hasWeights?: boolean }>([
  ['Transformer', { config: 'config.json' }],
  ['MLMTransformer', { config: 'config.json' }],
  ['CLIPModel', { config: 'config.json' }],
  ['Pooling', { config: 'config.json' }],
  ['Dense', { config: 'config.json', hasWeights: true }],
  ['LayerNorm', { config: 'config.json', hasWeights: true }],
  ['WeightedLayerPooling', { config: 'config.json', hasWeights: true }],
  ['WordWeights', { config: 'config.json' }],
  ['BoW', { config: 'config.json' }],
  ['StaticEmbedding', { config: 'tokenizer.json', hasWeights: true }],
  ['CNN', { config: 'cnn_config.json', hasWeights: true }],
  ['LSTM', { config: 'lstm_config.json', hasWeights: true }],
  ['WordEmbeddings', { config: 'wordembedding_config.json', hasWeights: true }],
]);

export interface EmbedderModule extends ModuleEntry {
  /** The files in its folder. */
  readonly names: readonly string[];
  /** The config that its class needs, there or not. */
  readonly file?: JsonFile;
  readonly config?: JsonObject;
  readonly needsWeights: boolean;
  /** Of a Dense module. */
  readonly weights?: GatheredFacts;
  /** A Transformer module's sentence_bert_config.json. */
  readonly settings?: JsonFile;
}

/** A sentence-transformers model. */
export interface Embedder {
  /** modules.json. Where that is absent, the modules are those that the folder's names suggest. */
  readonly file: JsonFile;
  readonly modules: readonly EmbedderModule[];
  readonly settings: JsonFile;
  /** Why a module's folder cannot be read. */
  readonly whyUnread?: string;
}

export const isTransformer = ({ className }: ModuleEntry): boolean => /Transformer$|^CLIPModel$/.test(className ?? '');

async function readModule(folder: ModelFolder, entry: ModuleEntry): Promise<EmbedderModule> {
  const inside = (name: string): string => posix.join(entry.path, name);
  const place = (await folder.has(entry.path)) ? await folder.at(entry.path) : undefined;
  const needs = NEEDS.get(entry.className);
  const file = needs && (await folder.json(inside(needs.config)));
  return {
    ...entry,
    names: place?.names ?? [],
    file,
    config: objectIn(file),
    needsWeights: needs?.hasWeights ?? false,
    weights: place && entry.className === 'Dense' ? (await openMain(place))?.facts : undefined,
    settings: isTransformer(entry) ? await folder.json(inside('sentence_bert_config.json')) : undefined,
  };
}

export const embedderFact: Fact<Embedder | undefined> = async (context) => {
  const { folder } = context;
  const suggested = folder.folders.flatMap((path, position) => {
    const className = MODULE_FOLDER.exec(path)?.[1];
    return className ? { position, path, type: className, className } : [];
  });
  if (!suggested.length && !folder.names.includes(MODULES)) return undefined;
  const file = await folder.json(MODULES);
  const list = file.json?.value;
  if (list !== undefined && !isModuleList(list) && !suggested.length) return undefined;
  const entries = file.state === 'absent' ? suggested : moduleEntries(Array.isArray(list) ? list : []);
  const reasons = await Promise.all(entries.slice(0, MAX_PARTS).map(({ path }) => whyPartIsUnread(context, path)));
  return {
    file,
    whyUnread: reasons.find(Boolean),
    modules: await Promise.all(entries.slice(0, MAX_PARTS).map((entry) => readModule(folder, entry))),
    settings: await folder.json(SETTINGS),
  };
};
