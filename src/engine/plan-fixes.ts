// Lint, apply a fix in memory, lint again. One fix at a time, so that none is made from facts that another has changed.
import type { Context } from '../facts/context.js';
import { type Overlay, openOverlay } from '../sources/overlay.js';
import type { Source } from '../sources/source.js';
import { applyEdits } from './apply-edits.js';
import { diagnose, keptProblems, type RunConfig } from './check-checkpoint.js';
import type { Fix } from './fix.js';
import { foldByCause, keepConfirmed } from './fold.js';
import { isError } from './report.js';
import { type Diagnostic, scopeFor } from './run-checks.js';

/** One model, with its parts. */
export interface FixJob {
  readonly source: Source;
  /** Its checkpoints, which a fix may rename. */
  open(source: Source): AsyncIterable<{ context: Context; config: RunConfig }>;
  readonly unsafe?: boolean;
  /** Why a file must not be written, if it must not. */
  whyReadOnly?(path: string): string | undefined;
}

export interface Located extends Diagnostic {
  readonly checkpoint: string;
  /** The same before and after a fix that leaves it. */
  readonly id: string;
}

export type Fixable = Located & { readonly fix: Fix };

export interface FixPlan {
  readonly overlay: Overlay;
  readonly applied: readonly Fixable[];
  /** What a lint reports afterwards. Each fix that was dropped has become a `refusal`. */
  readonly left: readonly Located[];
}

interface State {
  readonly overlay: Overlay;
  readonly shown: readonly Located[];
  /** By id and target, with none folded or silenced. */
  readonly errors: ReadonlyMap<string, Located>;
}

const MAX_FIXES = 200;
/** How many fixes it may take to be rid of an error that the first of them brought. */
const MAX_CHAIN = 6;

async function lint(job: FixJob, overlay: Overlay): Promise<State> {
  const shown: Located[] = [];
  const errors = new Map<string, Located>();
  for await (const { context, config } of job.open(openOverlay(job.source, overlay))) {
    const { path, folder, naming } = context.ref;
    const locate = (problem: Diagnostic): Located => ({
      ...problem,
      checkpoint: path,
      id: [folder, naming?.variant, problem.rule.id, problem.subject].join('\0'),
    });
    shown.push(
      ...foldByCause((await keptProblems(context, scopeFor(context, config.targets), config)).kept).map(locate),
    );
    // Whatever the targets and the settings say, it must go on loading in its own loader.
    for (const targets of config.targets?.length ? [config.targets, []] : [[]]) {
      const { diagnostics } = await diagnose(context, scopeFor(context, targets), { checks: config.checks });
      for (const error of keepConfirmed(diagnostics).filter(isError).map(locate))
        for (const target of ['', ...error.targets]) errors.set(`${error.id}\0${targets.length}${target}`, error);
    }
  }
  return { overlay, shown, errors };
}

const newErrors = (before: State, after: State): Located[] =>
  [...after.errors].flatMap(([key, error]) => {
    const old = before.errors.get(key);
    return old && (error.tensors?.length ?? 0) <= (old.tensors?.length ?? 0) ? [] : error;
  });

const attemptOf = ({ id, checkpoint, message }: Located): string => [id, checkpoint, message].join('\0');

const fixablesIn = ({ shown }: State, { unsafe }: FixJob): Fixable[] =>
  shown.filter((problem): problem is Fixable => problem.fix !== undefined && (unsafe || problem.fix.safety === 'safe'));

/** The state after one fix, or why there is none. */
async function step(job: FixJob, state: State, problem: Fixable): Promise<State | string> {
  const { edits } = problem.fix;
  const paths = edits.flatMap((edit) => (edit.op === 'rename' ? [edit.file, edit.to] : edit.file));
  const overlay =
    paths.map((path) => job.whyReadOnly?.(path)).find(Boolean) ?? (await applyEdits(job.source, state.overlay, edits));
  if (typeof overlay === 'string') return overlay;
  const next = await lint(job, overlay);
  return next.shown.some((other) => attemptOf(other) === attemptOf(problem)) ? 'the finding would stay' : next;
}

/** Applies a fix and, while it has brought an error, those that follow from it. */
async function attempt(job: FixJob, start: State, first: Fixable, tried: ReadonlyMap<string, unknown>) {
  const chain: Fixable[] = [];
  let [state, problem]: [State, Fixable | undefined] = [start, first];
  let reason: string | undefined;
  while (problem && chain.length < MAX_CHAIN) {
    const next: State | string = await step(job, state, problem);
    if (typeof next === 'string') return reason ?? next;
    state = next;
    chain.push(problem);
    const brought: Located[] = first.fix.uncovers ? [] : newErrors(start, next);
    if (!brought[0]) return { state, chain };
    reason ??= `it would bring an error: ${brought[0].message}`;
    const open: Fixable[] = fixablesIn(next, job).filter((other) => !tried.has(attemptOf(other)));
    problem = open.find(({ id }) => brought.some((error) => error.id === id)) ?? open[0];
  }
  return reason ?? '';
}

/** Fixes what a lint reports. What is folded into another finding waits until that is fixed. Nothing is written. */
export async function planFixes(job: FixJob): Promise<FixPlan> {
  let state = await lint(job, new Map());
  const applied: Fixable[] = [];
  const dropped = new Map<string, string>();
  const done = new Set<string>();
  while (applied.length < MAX_FIXES) {
    const problem = fixablesIn(state, job).find((one) => !dropped.has(attemptOf(one)));
    if (!problem) break;
    const result = done.has(attemptOf(problem)) ? 'another fix undoes it' : await attempt(job, state, problem, dropped);
    if (typeof result === 'string') dropped.set(attemptOf(problem), `cannot ${problem.fix.title}: ${result}`);
    else {
      state = result.state;
      applied.push(...result.chain);
      done.add(attemptOf(problem));
      // What stood in the way of another fix may be gone.
      dropped.clear();
    }
  }
  const left = state.shown.map((problem) => {
    const refusal = dropped.get(attemptOf(problem));
    return refusal ? { ...problem, fix: undefined, refusal } : problem;
  });
  return { overlay: state.overlay, applied: state.overlay.size ? applied : [], left };
}
