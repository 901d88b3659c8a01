import { posix } from 'node:path';
import validate from '../generated/index-schema.js';
import { getOrInsert } from '../util/collections.js';
import { leavesFolder } from '../util/paths.js';
import { asObject, asString, type JsonObject, type JsonPath } from './json/json.js';

import { countKeys, findDuplicateKeys, type Span } from './json/position.js';
import { isOverlong } from './limits.js';
import { type SchemaError, schemaErrors } from './schema.js';

export interface ShardIndex {
  /** Where the map stands in the file: `["weight_map"]`, or `[]` for a flat map. */
  readonly mapKey: JsonPath;
  readonly metadata?: JsonObject;
  /** Undefined when absent or 0, which both mean unknown. */
  readonly totalSize?: number;
  /** The tensors listed for each shard. "./a" and "a" are one shard. */
  readonly shards: ReadonlyMap<string, readonly string[]>;
  readonly defects: {
    readonly shape: readonly SchemaError[];
    readonly duplicates: readonly (Span & { readonly key: string })[];
    /** Tensors whose value is not a file name. */
    readonly unmapped: readonly string[];
    /** Keys past the limit on name length. */
    readonly overlong: readonly string[];
  };
}

const isFlatMap = (value: JsonObject): boolean =>
  !('weight_map' in value) &&
  Object.values(value).some((file) => /\.(safetensors|bin|ckpt)$/.test(asString(file) ?? ''));

export function readShardIndex(value: unknown, text: string): ShardIndex {
  const root = asObject(value) ?? {};
  const flat = isFlatMap(root);
  const map = flat ? root : (asObject(root.weight_map) ?? {});
  const names = Object.keys(map);
  const shards = new Map<string, string[]>();
  const bySpelling = new Map<string, string[]>();
  const listFor = (spelling: string): string[] => getOrInsert(shards, posix.normalize(spelling), () => []);
  const unmapped: string[] = [];
  const overlong: string[] = [];
  for (const name of names) {
    const file = asString(map[name]) ?? '';
    if (isOverlong(name) || isOverlong(file)) overlong.push(name);
    else if (file) getOrInsert(bySpelling, file, listFor).push(name);
    else unmapped.push(name);
  }

  const keys = names.length + (flat ? 0 : countKeys({ ...root, weight_map: null }));
  const metadata = asObject(root.metadata);
  const size = metadata?.total_size;
  return {
    mapKey: flat ? [] : ['weight_map'],
    metadata,
    totalSize: typeof size === 'number' && size > 0 ? size : undefined,
    shards,
    defects: {
      shape: flat ? [] : schemaErrors(validate, value),
      duplicates: findDuplicateKeys(text, keys),
      unmapped,
      overlong,
    },
  };
}

/** Why a shard name from an index must not be opened, if it must not. */
export function unsafeShardName(name: string): string | undefined {
  if (name.startsWith('/') || /^[a-z]:[\\/]/i.test(name)) return 'is an absolute path';
  if (leavesFolder(name)) return "leaves the checkpoint's folder";
  if (name.includes('\\')) return 'has a backslash, which separates folders only on Windows';
  return name.includes('\0') ? 'has a NUL character' : undefined;
}

/** A tensor and its shard, as an index writes them. */
export const INDEX_ENTRY = /"([^"\n]{1,1024})"\s*:\s*"([^"\n]{1,1024}\.(?:safetensors|bin))"/g;

/** The entries that can be made out in an index that no longer parses, or whose map has another name. */
export const salvagedEntries = (text: string): Map<string, string> =>
  new Map(Array.from(text.matchAll(INDEX_ENTRY), ([, name = '', file = '']) => [name, file]));
