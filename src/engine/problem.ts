import type { LoaderId } from '../data/releases.js';
import type { Remedy } from '../facts/unread.js';
import type { JsonPath } from '../formats/json/json.js';
import type { VersionRange } from '../util/versions.js';
import type { Fix } from './fix.js';
import type { Location } from './report.js';

/** The value at a key of a JSON file. */
export const valueAt = ({ path }: { path: string }, ...key: JsonPath): Location => ({ file: path, key, on: 'value' });

/** What a problem does in which releases of which loader. */
export interface Impact extends VersionRange {
  /** `any`: damage that no loader survives. `own`: the library whose format the weights have. */
  readonly loader: LoaderId | 'any' | 'own';
  /** `some-uses` is never an error. `policy` says nothing about loading. */
  readonly effect: 'fails' | 'loads-wrong' | 'some-uses' | 'policy';
  /** Such as "refuses it". The engine ends the message with "so", the loader, its releases and this. */
  readonly does?: string;
  /** It holds only together with these releases of another library, such as the transformers under peft. */
  readonly with?: VersionRange & { readonly loader: LoaderId };
  /** It is an error only for a target that the user named, and a warning for everyone else. */
  readonly isAdvisory?: boolean;
  /** It is only likely in these releases, and so a warning at most. */
  readonly unproven?: boolean;
  /** It counts only for a target that the user named, since sound and widely used models have it. */
  readonly isNamedOnly?: boolean;
}

const impactOf =
  (effect: Impact['effect']) =>
  (loader: Impact['loader'], details?: Omit<Impact, 'loader' | 'effect'>): Impact => ({ loader, effect, ...details });

export const fails = impactOf('fails');
export const loadsWrong = impactOf('loads-wrong');
export const breaksSomeUses = impactOf('some-uses');
export const POLICY: Impact = { loader: 'any', effect: 'policy' };

/** The order in which a loader meets problems. One can explain only those of a later stage. */
export const STAGES = ['files', 'index', 'names', 'structure', 'shapes', 'values', 'history'] as const;
export type Stage = (typeof STAGES)[number];

/** What a problem says is wrong. The first three are missing, unexpected and mismatched keys. */
export type Topic =
  | 'missing'
  | 'unexpected'
  | 'shape'
  | 'size'
  | 'spare-file'
  | 'stale-file'
  | 'mtp'
  | 'rows'
  | 'tokens'
  | 'values'
  | 'preprocessor'
  | 'quantization'
  | 'target'
  | 'wrapper'
  | 'lfs-object'
  | 'unstaged';

/** A problem whose subject the caller adds. */
export type Description = Omit<Problem, 'subject'>;

export interface OfferedFix extends Fix {
  /** What it would do in other releases. It is not offered where one of those is a target. */
  readonly breaks?: readonly Impact[];
}

/** What a problem says of its fix. */
export type Fixing = Pick<Problem, 'fix' | 'refusal'>;

/** One cause, however many tensors it touches. */
export interface Problem {
  /** Tells it from the rule's other problems across runs, so it holds no wording, count or position. */
  readonly subject: string;
  /** What is wrong. It names no release: `does` of an impact is for that. */
  readonly message: string;
  /** How to fix it. */
  readonly help: string;
  /** Where they differ from the check's. */
  readonly impacts?: readonly Impact[];
  /** The evidence has an innocent reading, so it is a warning at most. */
  readonly unproven?: boolean;
  /** Default: the first of `tensors`, or else the checkpoint itself. */
  readonly at?: Location;
  readonly tensors?: readonly string[];
  /** The files, keys or tokens, where one subject stands for several, so that a baseline accepts no more. Default: `lacks`. */
  readonly items?: readonly string[];
  /** What `shard-lint fix` does about it. */
  readonly fix?: OfferedFix;
  /** Why it has no fix this time, where one might be expected. `shard-lint fix` says so, and exits with 1. */
  readonly refusal?: string;
  readonly remedy?: Remedy;
  /** Files of the folder whose absence it is about. One that is only unstaged gets that advice in place of `help`. */
  readonly lacks?: readonly string[];
  /** Where it differs from the rule's. */
  readonly stage?: Stage;
  /** Where it differs from the rule's. It explains later problems of this topic over its own tensors. */
  readonly about?: Topic;
  /** What else follows from it: later problems of a topic, over some tensors or modules, or else over any. */
  readonly explains?: readonly { readonly about: Topic; readonly tensors?: readonly string[] }[];
  /** It is reported only where it explains an error. */
  readonly isTentative?: boolean;
}
