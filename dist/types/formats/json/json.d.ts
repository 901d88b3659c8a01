import type { JsonProblem, JsonText } from './text.js';
export type { JsonText };
export type JsonObject = Readonly<Record<string, unknown>>;
export type JsonPath = readonly (string | number)[];
export declare const isObject: (value: unknown) => value is JsonObject;
export declare const asObject: (value: unknown) => JsonObject | undefined;
/** The content of a file, where that is a JSON object. */
export declare const objectIn: (file?: {
    readonly json?: JsonText;
}) => JsonObject | undefined;
export declare const asString: (value: unknown) => string | undefined;
export declare const asStrings: (value: unknown) => string[];
export declare const asCount: (value: unknown) => number | undefined;
export declare const BYTE_ORDER_MARK: JsonProblem;
/** Reads JSON as Python does: UTF-8 with no byte-order mark, and with bare `NaN` and `Infinity` allowed. */
export declare function readJson(bytes: Uint8Array): JsonText;
/** The value under some keys of nested objects. */
export declare const valueIn: (value: unknown, keys: readonly string[]) => unknown;
