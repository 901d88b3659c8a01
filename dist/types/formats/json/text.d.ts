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
    /** What it holds, where it is JSON in UTF-16. */
    readonly wideText?: string;
}
