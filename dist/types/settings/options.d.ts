import type { FrontEnd } from '../engine/remedies.js';
import type { Requirement } from '../facts/checkpoint.js';
import type { DeepProgress } from '../facts/deep/progress.js';
import type { Rule } from '../plugins/types.js';
export declare const REQUIREMENTS: readonly ["index", "pointers", "headers", "weights"];
export declare const FAIL_LEVELS: readonly ["error", "warning", "never"];
export declare const LFS_FETCHES: readonly ["none", "index", "headers"];
/** Where to read from. */
export interface ReadOptions {
    /** Default: the process's working directory. */
    readonly cwd?: string;
    /** Read the git index in place of the disk. */
    readonly staged?: boolean;
    /** Read this commit in place of the disk. */
    readonly rev?: string;
    /** What to fetch from the LFS server: nothing (the default), an index or config that is a pointer, or headers too. */
    readonly lfs?: (typeof LFS_FETCHES)[number];
    /** Called as the shards of a checkpoint are read. */
    readonly onProgress?: (done: number, total: number) => void;
}
export interface LintOptions extends ReadOptions {
    /** Folders to search, index files, or `hf://` paths. Default: the working directory. */
    readonly paths?: readonly string[];
    /** Lint only the checkpoints changed since the merge base with this revision, and compare them with it. */
    readonly base?: string;
    /** With a base revision, lint the unchanged checkpoints too. */
    readonly all?: boolean;
    /** The least that must be present: `index`, `pointers` (the default), `headers` or `weights`. */
    readonly require?: Requirement;
    /** The loaders and releases to check for, such as `transformers@4.57`. Default: each folder's own, at its newest. */
    readonly target?: string | readonly string[];
    /** The base model of every adapter: a folder or an `hf://` path. Default: the one that each names, if it is at hand. */
    readonly baseModel?: string;
    /** Globs, from the working directory, of more paths to leave out. */
    readonly exclude?: readonly string[];
    /** Report only the findings of these rules, even if the settings turn them off. */
    readonly select?: readonly string[];
    /** Leave the warnings out of the report, unless they fail the run. */
    readonly quiet?: boolean;
    /** The severity that fails the run: `error` (the default), `warning` or `never`. */
    readonly failOn?: (typeof FAIL_LEVELS)[number];
    /** With a base revision, fail only on findings that the base does not have. */
    readonly onlyNew?: boolean;
    /** Also read the tensors' values and check hashes, for the data that is on this machine. */
    readonly deep?: boolean;
    /** Called as that data is read, one checkpoint after another. */
    readonly onDeepProgress?: (progress: DeepProgress) => void;
    /** A settings file, in place of `.shard-lint.json`. */
    readonly settings?: string;
    /** ES modules whose default export is a rule or a list of rules. */
    readonly plugins?: readonly string[];
    /** Further rules, given directly. */
    readonly rules?: readonly Rule[];
}
/** What the hook and the Action know beyond the public options. */
export interface RunOptions extends LintOptions {
    /** Lint only the checkpoints that these report paths touch. */
    readonly changed?: readonly string[];
    /** Without a base: the commit before `changed`, which shows what was deleted. */
    readonly previous?: string;
    /** Take the settings from this commit, and not from the tree that is linted. */
    readonly settingsRev?: string;
    /** The caller made the checkout, so git may use its config, and these further settings, to fetch. */
    readonly gitFetch?: Readonly<Record<string, string>>;
    readonly lfsServer?: {
        readonly url: string;
        readonly token?: string;
        readonly isOnlyOne?: boolean;
    };
    /** Read a named path from the disk when the commit does not have it, as after a build step. */
    readonly orDisk?: boolean;
    /** Report what a baseline must accept: its present entries do not count, and nothing is folded. */
    readonly isForBaseline?: boolean;
    /** Decides whether advice names a flag or an input. Default: the command. */
    readonly frontEnd?: FrontEnd;
}
/** A mistyped option must not turn a failure into a pass. */
export declare function checkOptions(options: RunOptions): void;
