import type { Context, Fact } from '../facts/context.js';
import { isUnread, type Unread } from '../facts/unread.js';
import { type Scope, scopeOf } from '../loaders/scope.js';
import type { Target } from '../loaders/target.js';
import { CannotRun, messageOf } from '../util/errors.js';
import { type Check, type CheckList, fails, hasNamedTensors, type Outcome } from './check.js';
import { acrossCatalogues, type Found, olderContext } from './older-catalogue.js';
import { type FrontEnd, skipText, withRemedy } from './remedies.js';
import type { Severity, Skipped } from './report.js';
import { reaches, severityOf, targetsOf, withEffects } from './severity.js';

/** A problem with all that the engine has worked out of it. */
export interface Diagnostic extends Found {
  /** The message without what the loaders do. */
  readonly cause: string;
  readonly severity: Severity;
  readonly targets: readonly string[];
  /** With a base revision: whether that was free of it. */
  readonly isNew?: boolean;
}

/** The releases in which the data does not cover the model, so that none of them can be said to load it. */
type Unlearnt = Pick<Found, 'impacts'>;

export const scopeFor = ({ facts: { checkpoint, isPart }, folder }: Context, named?: readonly Target[]): Scope =>
  scopeOf({ ...checkpoint, isPart, names: folder.names, folders: folder.folders }, named);

/** A check gets only the facts that it names, so what it says never depends on which other checks run. */
async function outcomesOf(check: Check, context: Context): Promise<Outcome[]> {
  const { checkpoint } = context.facts;
  const facts: Record<string, unknown> = {};
  const unread: Unread<unknown>[] = [];
  for (const [name, fact] of Object.entries(check.needs ?? {})) {
    const answer = await context.answer(fact);
    if (answer === undefined) return [];
    if (isUnread(answer)) unread.push(answer);
    facts[name] = isUnread(answer) ? answer.known : answer;
  }
  const blocker = unread.find(({ known }) => known === undefined);
  if (blocker) return [blocker];
  for (const [name, fact] of Object.entries(check.optional ?? {})) facts[name] = await context.ask(fact);
  try {
    return [...unread, ...check.run({ checkpoint, ...facts } as Parameters<Check['run']>[0])];
  } catch (error) {
    throw new CannotRun(`rule ${check.rule.id} failed on ${checkpoint.path}: ${messageOf(error)}`);
  }
}

/** By a check's `run`. Each loader and each pin asks again, and no check knows the targets. */
const outcomes: Fact<Map<Check['run'], Outcome[]>> = () => new Map();

/** The problems of each check that applies, and a skip for whatever could not be looked at. */
async function collect(checks: CheckList, context: Context, scope: Scope, frontEnd?: FrontEnd) {
  const problems: Found[] = [];
  const skips = new Map<string, Skipped>();
  const unlearnt: Unlearnt[] = [];
  const known = await context.ask(outcomes);
  for (const check of await checks(context, scope)) {
    const { rule, appliesTo = hasNamedTensors, sharedWith = [] } = check;
    const sharings = sharedWith.filter(({ loader }) => scope.active.some((target) => target.loader === loader));
    if (!appliesTo(context.facts.checkpoint) || (!sharings.length && severityOf(check, scope) === 'off')) continue;
    const found = known.get(check.run) ?? (await outcomesOf(check, context));
    known.set(check.run, found);
    for (const outcome of found) {
      if (isUnread(outcome)) {
        const impacts = outcome.releases?.map(({ loader, ...range }) => fails(loader, range)) ?? [fails('any')];
        if (!reaches(scope, impacts)) continue;
        const reason = skipText({ what: check.what, ...outcome }, frontEnd);
        if (reason) skips.set(`${rule.id} ${reason}`, { rule: rule.id, reason });
        if (outcome.isUnlearnt) unlearnt.push({ impacts });
      } else {
        const problem = { ...outcome, rule, impacts: outcome.impacts ?? check.impacts };
        const shared = await Promise.all(sharings.map(async (one) => (await context.ask(one.impactsOf))(problem)));
        problems.push({ ...problem, impacts: [...problem.impacts, ...shared.flat()] });
      }
    }
  }
  return { problems, skipped: [...skips.values()], unlearnt };
}

/** What the targets change of a problem's fix. */
function fixingFor({ fix, impacts, help }: Found, scope: Scope): Partial<Found> {
  if (!fix) return {};
  // A warning about a loader that nobody asked for is no reason to change a folder.
  if (!fix.isForAnyTarget && !reaches({ ...scope, active: [...scope.active, ...scope.usual] }, impacts))
    return { fix: undefined };
  if (!fix.breaks?.length) return {};
  const price = withEffects('no form suits every release', fix.breaks, scope);
  if (!reaches(scope, fix.breaks)) return { fix: { ...fix, details: [...(fix.details ?? []), price] } };
  return { fix: undefined, refusal: `cannot ${fix.title}: ${price}`, help: `${help}; but ${price}` };
}

export async function runChecks(checks: CheckList, context: Context, scope: Scope, frontEnd?: FrontEnd) {
  const { problems, ...rest } = await collect(checks, context, scope, frontEnd);
  const older = await olderContext(context, scope);
  const all = older ? acrossCatalogues(problems, (await collect(checks, older, scope)).problems) : problems;
  const diagnostics = all.flatMap((problem): Diagnostic | [] => {
    const { rule, impacts, about = rule.about, stage = rule.stage, help, remedy } = problem;
    const severity = severityOf(problem, scope);
    if (severity === 'off') return [];
    return {
      ...problem,
      ...{ about, stage, severity },
      help: withRemedy(help, remedy, frontEnd),
      ...fixingFor(problem, scope),
      cause: problem.message,
      message: withEffects(problem.message, impacts, scope) + (problem.where ?? ''),
      targets: targetsOf(problem, scope),
    };
  });
  return { diagnostics, ...rest };
}
