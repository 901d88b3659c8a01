export type JsonObject = Readonly<Record<string, unknown>>;
export type JsonPath = readonly (string | number)[];
export interface JsonProblem {
    /** Continues a sentence that starts with the file's name. */
    readonly cause: string;
    readonly help: string;
    readonly offset: number;
}
export interface JsonText {
    readonly text: string;
    /** Undefined when a problem leaves the content in doubt. */
    readonly value?: unknown;
    /** Why Python's `json` module rejects the file. */
    readonly problems: readonly JsonProblem[];
    /** The file is not UTF-8, so `text` lacks some of what it holds. */
    readonly isMisencoded?: boolean;
}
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
