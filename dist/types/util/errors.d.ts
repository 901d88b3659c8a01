/** The run cannot give a verdict: bad usage, bad settings, a failing plugin or network trouble. Exit status 2. */
export declare class CannotRun extends Error {
    name: string;
}
/** A folder is there, but cannot be listed. */
export declare class Unlistable extends CannotRun {
}
/** An edit does not fit its file. The message continues a sentence that starts with the file's name. */
export declare class CannotEdit extends Error {
}
export declare const changedWhileRead: (path: string) => CannotRun;
export declare function messageOf(error: unknown): string;
/** The code of a system error, such as ENOENT. */
export declare function codeOf(error: unknown): string | undefined;
/** Checks a flag or an input against its choices. */
export declare function oneOf<const Choice extends string>(name: string, value: string | undefined, choices: readonly Choice[]): Choice | undefined;
/** For `catch`, where a run can do without what could not be read, as in a partial clone. */
export declare function unlessUnreadable(error: unknown): undefined;
