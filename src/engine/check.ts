import type { LoaderId } from '../data/releases.js';
import type { Checkpoint } from '../facts/checkpoint.js';
import type { Context, Fact, Known } from '../facts/context.js';
import type { Unread } from '../facts/unread.js';
import type { Scope } from '../loaders/scope.js';
import type { Impact, Problem, Stage, Topic } from './problem.js';
import type { RulePage } from './report.js';

// So that a check imports all that it is written with from one module.
export * from './fix.js';
export * from './problem.js';

/** Its checks do the work. Only a plugin's has `docs`: the page of a built-in one is data/rules/ID.md. */
export interface Rule extends Pick<RulePage, 'id' | 'severity'>, Partial<Pick<RulePage, 'needs' | 'docs'>> {
  /** Default: the first, so that nothing explains its problems away. */
  readonly stage?: Stage;
  readonly about?: Topic;
}

/** A problem, or a part of the check that could not be made. */
export type Outcome = Problem | Unread<unknown>;

type FactTable = Readonly<Record<string, Fact<unknown>>>;
type Answers<Table extends FactTable> = { readonly [Name in keyof Table]: Known<Awaited<ReturnType<Table[Name]>>> };
type Given<Needs extends FactTable> = { readonly [Name in keyof Needs]: NonNullable<Answers<Needs>[Name]> };
type None = Record<never, never>;

/** Another loader that meets some of a check's problems too, as vLLM does those of a config that transformers reads for it. */
export interface Sharing {
  readonly loader: LoaderId;
  /** What a problem does there. It is asked only where that loader is a target. */
  readonly impactsOf: Fact<(problem: Problem & Pick<Check, 'impacts'>) => readonly Impact[]>;
}

export interface Check<Needs extends FactTable = FactTable, Optional extends FactTable = FactTable> {
  readonly rule: Rule;
  /** What it looks at, such as "the ranks of the adapter". A skip starts with this. */
  readonly what: string;
  /** Those of its problems that state none. Where these reach no target and are not advisory, it is not run. */
  readonly impacts: readonly Impact[];
  /** Default: the checkpoints that have weights under PyTorch's names. */
  readonly appliesTo?: (checkpoint: Checkpoint) => boolean;
  /** If one of these is absent the check does not apply, and if one is unread the engine writes a skip. */
  readonly needs?: Needs;
  /** These are undefined where they are not known. */
  readonly optional?: Optional;
  readonly sharedWith?: readonly Sharing[];
  /** Synchronous, and without I/O. */
  run(facts: { readonly checkpoint: Checkpoint } & Given<Needs> & Answers<Optional>): Iterable<Outcome>;
}

/** The checks for a checkpoint and its targets. */
export type CheckList = (context: Context, scope: Scope) => Promise<readonly Check[]> | readonly Check[];

export const checksWhere =
  (checks: CheckList, isWanted: (check: Check) => boolean): CheckList =>
  async (context, scope) =>
    (await checks(context, scope)).filter(isWanted);

/** Infers what `run` gets from `needs` and `optional`. */
export const defineCheck = <Needs extends FactTable = None, Optional extends FactTable = None>(
  check: Check<Needs, Optional>,
): Check => check as unknown as Check;

export const hasNamedTensors = ({ format, standalone }: Checkpoint): boolean =>
  format !== 'gguf' && format !== 'none' && !standalone;

/** For a check of the folder: it runs on the main checkpoint alone, which is never a GGUF file. */
export const defineFolderCheck: typeof defineCheck = ({ appliesTo = () => true, ...check }) =>
  defineCheck({ ...check, appliesTo: (checkpoint) => checkpoint.isMain && appliesTo(checkpoint) });
