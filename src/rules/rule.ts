import type { Facts, SomeFacts } from '../folder/facts.js';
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
  /** Default: the first of `tensors`, or else the checkpoint itself. */
  readonly at?: Location;
  readonly tensors?: readonly string[];
  /** Rebuilding the index mends it. The report says so only where `shard-lint fix` would do that. */
  readonly fixable?: boolean;
}

/** Part of a check could not be made: says what, and how to enable it. */
export interface Skip {
  readonly skipped: string;
}

export type Outcome = Problem | Skip;

export interface Rule<Needs extends keyof Facts = keyof Facts> {
  /** Named after the defect, in lower case with hyphens. */
  readonly id: string;
  readonly severity: Severity;
  /** Without one of these the rule is skipped. Other facts are passed where they are known. */
  readonly needs: readonly Needs[];
  readonly docs: {
    readonly summary: string;
    readonly why: string;
    /** Each thing that it reports. */
    readonly reports?: readonly string[];
    /** Each look-alike that it leaves alone. */
    readonly allows?: readonly string[];
  };
  /** Synchronous, and without I/O. */
  check(facts: Pick<Facts, Needs> & SomeFacts): Iterable<Outcome>;
}

/** Infers the facts that `check` gets from `needs`. */
export const defineRule = <const Needs extends keyof Facts = never>(rule: Rule<Needs>): Rule<Needs> => rule;
