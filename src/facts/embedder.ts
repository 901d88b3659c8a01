import { posix } from 'node:path';
import { type JsonObject, objectIn } from '../formats/json/json.js';
import { isModuleList, type ModuleEntry, moduleEntries, routedEntries } from '../formats/pipeline.js';
import { MODULE_FOLDER, MODULES } from '../loaders/sentence-transformers.js';
import type { JsonFile } from './checkpoint.js';
import { type Fact, openMain } from './context.js';
import type { GatheredFacts } from './gather.js';
import type { ModelFolder } from './model-folder.js';
import { MAX_PARTS } from './pipeline.js';
import { whyPartIsUnread } from './unread-part.js';

export const EMBEDDER_SETTINGS = 'config_sentence_transformers.json';
const ROUTER_CONFIG = 'router_config.json';

/** What each class of module loads. Those that need no file, such as Normalize, are left out. */
const NEEDS = new Map<string | undefined, { readonly config: string; readonly hasWeights?: boolean }>([
  ['Transformer', { config: 'config.json' }],
  ['MLMTransformer', { config: 'config.json' }],
  ['CLIPModel', { config: 'config.json' }],
  ['Router', { config: ROUTER_CONFIG }],
  ['Asym', { config: ROUTER_CONFIG }],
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
  /** modules.json, or a Router's config. */
  readonly listedIn: JsonFile;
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
  /** The modules inside its Routers. */
  readonly routed: readonly EmbedderModule[];
  readonly settings: JsonFile;
  /** Why a module's folder cannot be read. */
  readonly whyUnread?: string;
}

export const isTransformer = ({ className }: ModuleEntry): boolean => /Transformer$|^CLIPModel$/.test(className ?? '');

/** Asym is its name before 5.0. */
export const isRouter = ({ className }: ModuleEntry): boolean => className === 'Router' || className === 'Asym';

async function readModule(folder: ModelFolder, entry: ModuleEntry, listedIn: JsonFile): Promise<EmbedderModule> {
  const inside = (name: string): string => posix.join(entry.path, name);
  const place = (await folder.has(entry.path)) ? await folder.at(entry.path) : undefined;
  const needs = NEEDS.get(entry.className);
  const isOlderRouter =
    isRouter(entry) && !place?.names.includes(ROUTER_CONFIG) && place?.names.includes('config.json');
  const file = needs && (await folder.json(inside(isOlderRouter ? 'config.json' : needs.config)));
  return {
    ...entry,
    listedIn,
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
  const suggested = folder.folders.flatMap((path) => {
    const className = MODULE_FOLDER.exec(path)?.[1];
    return className ? { keys: { path: [], type: [] }, path, type: className, className } : [];
  });
  if (!suggested.length && !folder.names.includes(MODULES)) return undefined;
  const file = await folder.json(MODULES);
  const list = file.json?.value;
  if (list !== undefined && !isModuleList(list) && !suggested.length) return undefined;
  const entries = file.state === 'absent' ? suggested : moduleEntries(Array.isArray(list) ? list : []);
  const modules = await Promise.all(entries.slice(0, MAX_PARTS).map((entry) => readModule(folder, entry, file)));
  const inRouters = modules
    .filter(isRouter)
    .flatMap(({ config = {}, path, file: router = file }) =>
      routedEntries(config, path).map((entry) => ({ entry, router })),
    )
    .slice(0, MAX_PARTS);
  const routed = await Promise.all(inRouters.map(({ entry, router }) => readModule(folder, entry, router)));
  const reasons = await Promise.all([...modules, ...routed].map(({ path }) => whyPartIsUnread(context, path)));
  return {
    file,
    whyUnread: reasons.find(Boolean),
    modules,
    routed,
    settings: await folder.json(EMBEDDER_SETTINGS),
  };
};
