import { type JsonObject, type JsonPath } from './json/json.js';
import { type Span } from './json/position.js';
import { type SchemaError } from './schema.js';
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
        readonly duplicates: readonly (Span & {
            readonly key: string;
        })[];
        /** Tensors whose value is not a file name. */
        readonly unmapped: readonly string[];
        /** Keys past the limit on name length. */
        readonly overlong: readonly string[];
    };
}
export declare function readShardIndex(value: unknown, text: string): ShardIndex;
/** Why a shard name from an index must not be opened, if it must not. */
export declare function unsafeShardName(name: string): string | undefined;
/** A tensor and its shard, as an index writes them. */
export declare const INDEX_ENTRY: RegExp;
/** The entries that can be made out in an index that no longer parses, or whose map has another name. */
export declare const salvagedEntries: (text: string) => Map<string, string>;
