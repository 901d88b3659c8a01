import { posix } from 'node:path';
import { type AdapterConfig, readAdapterConfig } from '../formats/adapter.js';
import { asString, objectIn } from '../formats/json/json.js';
import { ADAPTER_CONFIG } from '../loaders/peft.js';
import type { Tensors } from '../tensors/model.js';
import { unique } from '../util/collections.js';
import { isHubPath, rebase } from '../util/paths.js';
import { quoted } from '../util/words.js';
import { openBaseModel } from './base-model.js';
import { unreadTensors } from './basic.js';
import type { JsonFile } from './checkpoint.js';
import { type BaseModel, type Context, type Fact, openContext } from './context.js';
import { checkpointsIn } from './discover.js';
import type { GatheredFacts } from './gather.js';
import { openNeighbour } from './model-folder.js';
import { type Unread, unreadFile } from './unread.js';

/** A PEFT adapter. */
export interface Adapter {
  readonly file: JsonFile;
  readonly config?: AdapterConfig;
  /** Its weights, if there are any. */
  readonly weights?: GatheredFacts;
  /** The checkpoint of a full model in the same folder. */
  readonly fullModel?: string;
  /** Every file in its folder. */
  readonly names: readonly string[];
}

export const adapterFact: Fact<Adapter | undefined> = async ({ folder, facts, runContext }) => {
  const { names } = folder;
  if (!names.includes(ADAPTER_CONFIG)) return undefined;
  const { loader, format, path } = facts.checkpoint;
  const [ref] = checkpointsIn(
    folder.path,
    names.filter((name) => name.startsWith('adapter_model.')),
  );
  const file = await folder.json(ADAPTER_CONFIG);
  const value = objectIn(file);
  // MLX and AdapterHub have an adapter_config.json too, with weights under other names.
  if (!ref && loader !== 'peft' && !value?.peft_type) return undefined;
  const isExamined = loader === 'peft' && format !== 'none';
  return {
    file,
    config: value && readAdapterConfig(file.path, value),
    weights: isExamined ? facts : ref && (await openContext(folder, ref, runContext)).facts,
    fullModel: loader === 'transformers' && format !== 'none' ? path : undefined,
    names,
  };
};

export const adapterConfig: Fact<AdapterConfig | Unread | undefined> = async ({ ask }) => {
  const adapter = await ask(adapterFact);
  return adapter && (adapter.config ?? unreadFile(adapter.file, 'the adapter'));
};

export const adapterTensors: Fact<Tensors | Unread | undefined> = async ({ ask }) => {
  const weights = (await ask(adapterFact))?.weights;
  return weights && (weights.tensors ?? unreadTensors(weights));
};

const climbOf = (path: string): number => path.split('/').lastIndexOf('..') + 1;

/**
 * Where a base model may be. The loader resolves it against the working directory, which is tried first; training may have
 * run in any folder from there down to the adapter's. The name is untrusted, so it cannot lead out of the tree.
 */
export function placesOf(baseModel: string, folder: string, cwd?: string): string[] {
  const segments = folder.split('/');
  const repository = isHubPath(folder) ? segments.splice(0, 4) : [];
  const places = posix.isAbsolute(baseModel)
    ? cwd && !repository.length
      ? [rebase(baseModel, cwd, cwd)]
      : []
    : [0, ...segments.map((_, i) => segments.length - i)].map((depth) =>
        posix.join(...segments.slice(0, depth), baseModel, '.'),
      );
  return unique(places)
    .filter((place) => climbOf(place) <= climbOf(segments.join('/')) && !/[\\\0]|:/.test(place))
    .map((place) => [...repository, ...(place === '.' && repository.length ? [] : [place])].join('/'));
}

/** The model that the user named, or else the one that the adapter names: in its tree, among the linted, or cached. */
export const foundBaseFact: Fact<BaseModel | undefined> = async ({ folder, ask, runContext: { baseModels, cwd } }) => {
  const config = (await ask(adapterFact))?.config;
  if (config && baseModels?.named) return baseModels.named;
  if (!config?.base) return undefined;
  for (const place of placesOf(config.base, folder.path, cwd)) {
    const base =
      baseModels?.isInTree(place, folder.path) !== false && (await openBaseModel(folder.source, place, 'tree'));
    if (base) return base;
  }
  return baseModels?.elsewhere(config.base, asString(config.value.revision), folder.path);
};

export const baseContextFact: Fact<Context | undefined> = async ({ ask }) => (await ask(foundBaseFact))?.context;

/** Why `foundBaseFact` is absent, and how to name one. */
export function unreadBase({ base }: AdapterConfig): Unread {
  return {
    unread: base ? `${quoted(base)} is neither a folder here nor in the Hub cache` : 'it names no base model',
    remedy: { code: 'base-model' },
  };
}

export const baseModelFact: Fact<GatheredFacts | undefined> = async ({ ask }) => (await ask(baseContextFact))?.facts;

/** The folder that held the adapter's base model until this change. */
export const removedBaseFact: Fact<string | undefined> = async ({ folder, ask, runContext }) => {
  const { previous, isBaseModelChanged, cwd } = runContext;
  const baseModel = (await ask(adapterFact))?.config?.base;
  // A sparse checkout, or a submodule that is not checked out, also lacks a folder that the tree before had.
  if (!baseModel || !previous || !isBaseModelChanged) return undefined;
  // peft does not look where a folder of the same name has gone.
  const origin = (await ask(foundBaseFact))?.origin;
  if (origin && origin !== 'linted') return undefined;
  for (const place of placesOf(baseModel, folder.path, cwd)) {
    if ((await (await openNeighbour(folder.source, place)).file('config.json')).state !== 'absent') continue;
    // A partial clone may lack the tree before the change.
    const names = (await previous.list(place).catch(() => undefined))?.files ?? [];
    if (names.includes('config.json') && checkpointsIn(place, names).length) return place;
  }
  return undefined;
};
