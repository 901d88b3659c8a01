import { posix } from 'node:path';
import { asObject, asString, asStrings, isObject, type JsonObject, type JsonPath } from './json/json.js';

// diffusers' model_index.json, and the modules.json of sentence-transformers.

type PartKind = 'model' | 'scheduler' | 'tokenizer' | 'image processor' | 'other';

/** An entry of model_index.json that names a class. */
export interface PartEntry {
  readonly name: string;
  /** A package, one of diffusers' pipelines, or a Python file in the part's folder. */
  readonly library: string;
  readonly className: string;
  readonly kind: PartKind;
}

/** An entry of modules.json, or of a Router's config. */
export interface ModuleEntry {
  /** Where that file gives its folder and its type. */
  readonly keys: { readonly path: JsonPath; readonly type: JsonPath };
  /** Its folder; empty for the model's. */
  readonly path: string;
  readonly type: string;
  /** Such as Pooling, for the library's classes. */
  readonly className?: string;
}

const KINDS: readonly (readonly [RegExp, PartKind])[] = [
  [/Scheduler/, 'scheduler'],
  [/Tokenizer(Fast)?$|^TokenizersBackend$/, 'tokenizer'],
  [/(ImageProcessor|FeatureExtractor)(Fast|Pil)?$/, 'image processor'],
  [/Processor|Pipeline$|^OnnxRuntime|^ORT|^OV/, 'other'],
];

/** diffusers drops it before it looks a class up. */
export const withoutFlax = (className: string): string => className.replace(/^Flax/, '');

export function partEntries(index: JsonObject): PartEntry[] {
  return Object.entries(index).flatMap(([name, value]) => {
    const [library, className] = Array.isArray(value) && value.length === 2 ? value : [];
    if (name.startsWith('_') || typeof library !== 'string' || typeof className !== 'string') return [];
    const kind = KINDS.find(([pattern]) => pattern.test(className))?.[1] ?? 'model';
    return { name, library, className: withoutFlax(className), kind };
  });
}

/** nf-core and other programs have a modules.json too. */
export const isModuleList = (value: unknown): value is unknown[] =>
  Array.isArray(value) &&
  value.some((entry) => isObject(entry) && typeof entry.type === 'string' && ('idx' in entry || 'path' in entry));

const classOf = (type: string): string | undefined =>
  type.startsWith('sentence_transformers.') ? type.slice(type.lastIndexOf('.') + 1) : undefined;

/** What Python calls the script that is running. A class of it is saved under this name. */
export const isOfScript = (type: string): boolean => /^__(mp_)?main__(\.|$)/.test(type);

export function moduleEntries(list: readonly unknown[]): ModuleEntry[] {
  return list.flatMap((entry, position) => {
    const [path, type] = isObject(entry) ? [asString(entry.path), asString(entry.type)] : [];
    if (path === undefined || type === undefined) return [];
    return { keys: { path: [position, 'path'], type: [position, 'type'] }, path, type, className: classOf(type) };
  });
}

/** The modules of all the routes of a Router. Each has a folder of its name inside the Router's. */
export function routedEntries(config: JsonObject, folder: string): ModuleEntry[] {
  return Object.entries(asObject(config.types) ?? {}).flatMap(([name, type]) => {
    if (typeof type !== 'string') return [];
    const key = ['types', name];
    return { keys: { path: key, type: key }, path: posix.join(folder, name), type, className: classOf(type) };
  });
}

/** The names of the modules of each route, in their order. */
export const routesOf = (config: JsonObject): Map<string, string[]> =>
  new Map(Object.entries(asObject(config.structure) ?? {}).map(([route, names]) => [route, asStrings(names)]));

const POOLING_FLAGS = [
  'cls_token',
  'max_tokens',
  'mean_tokens',
  'mean_sqrt_len_tokens',
  'weightedmean_tokens',
  'lasttoken',
];

/** The modes of a Pooling module's config. Each adds the model's width to the embedding. */
export function poolingModes(config: JsonObject): string[] {
  const named = config.pooling_mode;
  if (named) return [named].flat().map((mode) => asString(mode)?.toLowerCase() ?? '');
  const flags: JsonObject = { pooling_mode_mean_tokens: true, ...config };
  return POOLING_FLAGS.filter((flag) => flags[`pooling_mode_${flag}`]).map((flag) => flag.replace(/_tokens?$/, ''));
}
