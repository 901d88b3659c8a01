import type { Basis } from '../expect/comparison.js';
import type { Facts } from '../facts/checkpoint.js';
import type { BaseModelUsed } from '../facts/context.js';
import type { DeepTotals } from '../facts/deep/progress.js';
import type { JsonPath } from '../formats/json/json.js';
import type { Diff, FolderOutline } from './diff-types.js';
import type { Fix } from './fix.js';
export type Severity = 'error' | 'warning';
/** A place that a person would edit. The engine turns it into a line and a column. */
export type Location = 
/** The tensor's key in the index or, where it has none, the shard that holds it. */
{
    readonly tensor: string;
}
/** The shard's first mention in the index or, where it has none, the shard itself. */
 | {
    readonly shard: string;
}
/** A key of the index or of a config, or its value. `file` is a path as the facts give it. */
 | {
    readonly file: string;
    readonly key: JsonPath;
    readonly on?: 'key' | 'value';
} | {
    readonly file: string;
    readonly offset?: number;
    readonly length?: number;
};
export interface Finding {
    readonly rule: string;
    readonly severity: Severity;
    /** For people: the wording may change. */
    readonly message: string;
    /** How to fix it. */
    readonly help: string;
    /** The place to edit. What is missing has no place, so its finding points at a neighbour. */
    readonly file: string;
    /** From 1. A finding about a whole file is at line 1, column 1. */
    readonly line: number;
    /** From 1, in UTF-16 code units. */
    readonly column: number;
    /** Just past the text that the finding points at, where it points at text. */
    readonly endColumn?: number;
    /** Those concerned. A missing layer or expert is given by its own name, such as `model.layers.7`. */
    readonly tensors: readonly string[];
    /** The files, keys or tokens concerned, where its subject can stand for several. */
    readonly items?: readonly string[];
    /** With the rule and the checkpoint, identifies the finding across runs. */
    readonly subject: string;
    /** Those of the checkpoint's targets that it holds for. */
    readonly targets: readonly string[];
    /** `shard-lint fix` fixes it, without `--unsafe`. */
    readonly fixable?: boolean;
    /** Any fix that it has. `safety` is `safe` or `unsafe`. */
    readonly fix?: Pick<Fix, 'title' | 'safety'>;
    /** With a base revision: whether the base was free of it. */
    readonly new?: boolean;
    /** Part of the line, from the column `column`. */
    readonly excerpt?: {
        readonly text: string;
        readonly column: number;
    };
}
export interface Skipped {
    readonly rule: string;
    readonly reason: string;
}
/** Whether a checkpoint loads in one target. */
export interface TargetVerdict {
    /** Such as "transformers@4.51+". */
    readonly target: string;
    /** The same in words. */
    readonly label: string;
    /**
     * `loads`: nothing was found that stops it. `fails` includes loading wrong. `unknown`: the data does not cover the
     * release, class or quantization, or a finding that would stop it is unproven or ignored. `not-applicable`: the
     * loader does not open this kind of folder.
     */
    readonly status: 'loads' | 'fails' | 'unknown' | 'not-applicable';
}
/** `wrong`: it loads without an error, and is not the model that was saved. */
export type LoadStatus = 'loads' | 'fails' | 'wrong' | 'unknown';
export declare const isBroken: (status?: LoadStatus) => boolean;
/** The probed releases from one to another, both included. */
export interface Span {
    readonly from: string;
    readonly to: string;
}
/** Why some releases do not load a model, or are not known to. */
export interface Cause extends Span {
    readonly status: LoadStatus;
    readonly message: string;
    /** The subfolder of a pipeline or an embedder that it lies in. */
    readonly part?: string;
    /** Absent, like `help`, where the cause is a gap in what is known. */
    readonly rule?: string;
    readonly help?: string;
}
/** Neighbouring releases of a loader that have the same status and the same gravest cause. */
export interface LoadRange extends Span {
    readonly status: LoadStatus;
    /** The gravest first. A later one may hold for only a part of the range. */
    readonly causes: readonly Cause[];
}
/** Releases that loaded a checkpoint before a change, and no longer do. */
export interface Narrowing extends LoadRange {
    readonly loader: string;
}
export interface CheckpointReport {
    /** The index; or else the first weight file; or else the config or manifest of a folder with no weights. */
    readonly path: string;
    /**
     * `failed`: it has an error, or a warning under `--fail-on warning`. `not-checked`: its index could not be had,
     * which does not fail the run.
     */
    readonly status: 'passed' | 'failed' | 'not-checked';
    /** Errors first. */
    readonly findings: readonly Finding[];
    /** Each check that could not be made. */
    readonly skipped: readonly Skipped[];
    readonly targets: readonly TargetVerdict[];
    /** What its tensors were compared with: `catalogue`, `siblings` or `mixed`. Absent if they were not checked. */
    readonly basis?: Basis;
    /** For an adapter, if its base model was found. */
    readonly baseModel?: BaseModelUsed;
    /** How many findings the settings ignore. */
    readonly ignored: number;
    readonly shards: number;
    /** How many of the shards had their header read. */
    readonly headersRead: number;
    /** How many of those came from `shard-lint.lock`, if any did. */
    readonly headersFromLock?: number;
    /** In a deep run: how much was read and hashed. */
    readonly deep?: DeepTotals;
    /** In the Action: the commit lacks it, so it was read from the disk. */
    readonly uncommitted?: boolean;
    /** With a base revision, if it changed: how, or "added" for a checkpoint that the base does not have. */
    readonly change?: Diff | 'added';
    /** With a base revision: the releases in which it no longer loads, if any. They fail nothing. */
    readonly narrowed?: readonly Narrowing[];
    /** For the main checkpoint of a folder that was added: what else the folder holds. */
    readonly contents?: FolderOutline;
}
/** What a change to the settings took out of the report. */
export interface Hidden {
    /** The checkpoint. */
    readonly path: string;
    /** The whole checkpoint is left out. */
    readonly excluded: boolean;
    /** As the earlier settings report them. Each is now ignored, turned off or only a warning. */
    readonly findings: readonly Finding[];
}
export interface Report {
    readonly version: 1;
    readonly checkpoints: readonly CheckpointReport[];
    /** Those that the options or the settings name for some checkpoint, if any. */
    readonly targets?: readonly string[];
    /** Findings about the settings. */
    readonly findings: readonly Finding[];
    /** With a base revision: its checkpoints that are gone. */
    readonly removed: readonly string[];
    /** Where the change edits the settings: what that hid, if anything. */
    readonly hidden?: readonly Hidden[];
    /** What a reader should know about the run, such as a base that could not be had. */
    readonly notes: readonly string[];
    /** Values and hashes were read, but for the stated skips. */
    readonly deep?: true;
    readonly summary: {
        readonly errors: number;
        readonly warnings: number;
        /** How many findings have a `safe` fix, and how many an `unsafe` one, if any has a fix. */
        readonly fixes?: Readonly<Record<Fix['safety'], number>>;
        /** Whether the run fails, by `--fail-on` and `--only-new`. */
        readonly failed: boolean;
    };
}
export declare const findingsOf: (report: Pick<Report, "checkpoints" | "findings">) => Finding[];
/** Whether a reader should look at it. */
export declare const isDoubtful: ({ findings, status }: CheckpointReport) => boolean;
export declare const hasDoubts: ({ findings, checkpoints, hidden }: Report) => boolean;
/** A plugin's rule as the settings and `explain` see it. */
export interface RulePage {
    /** Named after the defect, in lower case with hyphens. */
    readonly id: string;
    /** That of its usual findings. */
    readonly severity: Severity;
    /** The facts without which it is skipped. */
    readonly needs?: readonly (keyof Facts)[];
    readonly docs: {
        readonly summary: string;
        readonly why: string;
        /** Each thing that it reports. */
        readonly reports?: readonly string[];
        /** Each look-alike that it leaves alone. */
        readonly allows?: readonly string[];
    };
}
export declare const isError: ({ severity }: Pick<Finding, "severity">) => boolean;
export declare const errorsFirst: (a: Finding, b: Finding) => number;
/** Stands in the report for whatever checkpoints lie at a path that could not be searched. */
export declare const uncheckedReport: (path: string, skip: Skipped) => CheckpointReport;
