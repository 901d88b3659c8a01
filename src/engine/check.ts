import type { Checkpoint, Document, Facts, SomeFacts } from '../facts/checkpoint.js';
import type { Fact } from '../facts/context.js';
import type { JsonPath } from '../formats/json/json.js';

export type Severity = 'error' | 'warning';

/** A place that a person would edit. The engine turns it into a line and a column. */
export type Location =
  /** The tensor's key in the index or, where it has none, the shard that holds it. */
  | { readonly tensor: string }
  /** The shard's first mention in the index or, where it has none, the shard itself. */
  | { readonly shard: string }
  /** A key of the index or of a config, or its value. `file` is a path as the facts give it. */
  | { readonly file: string; readonly key: JsonPath; readonly on?: 'key' | 'value' }
  | { readonly file: string; readonly offset?: number; readonly length?: number };

/** The value at a key of a JSON file. */
export const valueAt = ({ path }: { path: string }, ...key: JsonPath): Location => ({ file: path, key, on: 'value' });

/** The order in which a loader meets faults. A problem can explain only those of a later stage. */
export const STAGES = ['files', 'index', 'names', 'structure', 'shapes', 'values', 'history'] as const;

/** What a problem says is wrong: tensors are absent, unused or misshapen; bytes do not add up; a file is spare. */
export type Topic =
  | 'loss'
  | 'unused'
  | 'shape'
  | 'size'
  | 'spare-file'
  | 'tokens'
  | 'values'
  | 'preprocessor'
  | 'target'
  | 'wrapper'
  | 'lfs-object';

/** Advice that the command, the hook and the Action each word in their own way. It follows the help text. */
export type Remedy =
  { readonly code: 'fetch'; readonly what: 'index' | 'headers' } | { readonly code: 'kept-elsewhere' };

/** One cause, however many tensors it touches. */
export interface Problem {
  /** What is wrong, and what that does to loading. */
  readonly message: string;
  /** How to mend it. */
  readonly help: string;
  /** Tells this problem from the rule's others across runs. Default: the message. */
  readonly subject?: string;
  /** Where it differs from the rule's. */
  readonly severity?: Severity;
  /** transformers 4 fails on it, so it is an error where that is the target. */
  readonly failsIn4?: boolean;
  /** Default: the first of `tensors`, or else the checkpoint itself. */
  readonly at?: Location;
  readonly tensors?: readonly string[];
  /** Rebuilding the index mends it. The report says so only where `shard-lint fix` would do that. */
  readonly fixable?: boolean;
  readonly remedy?: Remedy;
  /** Files of the folder whose absence it is about. One that is only unstaged gets that advice in place of `help`. */
  readonly lacks?: readonly string[];
  /** Where it differs from the rule's. */
  readonly stage?: (typeof STAGES)[number];
  /** Where it differs from the rule's. It explains later problems of this topic over its own tensors. */
  readonly about?: Topic;
  /** What else follows from it: later problems of a topic, over some tensors or modules, or else over any. */
  readonly explains?: readonly { readonly about: Topic; readonly tensors?: readonly string[] }[];
  /** It may be innocent, and is reported only where it explains an error. */
  readonly isTentative?: boolean;
}

/** Part of a check could not be made: says what, and how to enable it. */
export interface Skip {
  readonly skipped: string;
  readonly remedy?: Remedy;
}

export type Outcome = Problem | Skip;

type Asks = Readonly<Record<string, Fact<unknown>>>;
type Answers<Asked extends Asks> = { readonly [Name in keyof Asked]: Awaited<ReturnType<Asked[Name]>> };

export interface Rule<Needs extends keyof Facts = keyof Facts, Asked extends Asks = Record<never, never>> {
  /** Named after the defect, in lower case with hyphens. */
  readonly id: string;
  readonly severity: Severity;
  /** Without one of these the rule is skipped. Other facts are passed where they are known. */
  readonly needs: readonly Needs[];
  /** Small files of the folder, by name, which `check` then gets as `documents`. */
  readonly reads?: readonly string[];
  /** For built-in rules: further facts, computed on first use, which `check` gets under these names. */
  readonly asks?: Asked;
  /** Default: the checkpoints that have weights under PyTorch's names. */
  readonly appliesTo?: (checkpoint: Checkpoint) => boolean;
  /** Default: the first, so that nothing explains its problems away. */
  readonly stage?: (typeof STAGES)[number];
  readonly about?: Topic;
  readonly docs: {
    readonly summary: string;
    readonly why: string;
    /** Each thing that it reports. */
    readonly reports?: readonly string[];
    /** Each look-alike that it leaves alone. */
    readonly allows?: readonly string[];
  };
  /** Synchronous, and without I/O. */
  check(
    facts: Pick<Facts, Needs> & SomeFacts & Answers<Asked> & { readonly documents?: ReadonlyMap<string, Document> },
  ): Iterable<Outcome>;
}

/** Infers the facts that `check` gets from `needs`. */
export const defineRule = <const Needs extends keyof Facts = never, Asked extends Asks = Record<never, never>>(
  rule: Rule<Needs, Asked>,
): Rule<Needs> => rule;

export const hasNamedTensors = ({ format }: Checkpoint): boolean => format !== 'gguf' && format !== 'none';

/** For a rule about the folder, which then runs once however many checkpoints the folder has. */
export const oncePerFolder = ({ isMain }: Checkpoint): boolean => isMain;
