import type { Context } from '../facts/context.js';
import { isUnread, type Unread } from '../facts/unread.js';
import { type Scope, scopeOf } from '../loaders/scope.js';
import type { Target } from '../loaders/target.js';
import { CannotRun, messageOf } from '../util/errors.js';
import { type Check, hasNamedTensors, type Outcome, type Rule } from './check.js';
import type { Impact, Problem } from './problem.js';
import { type FrontEnd, skipText, withRemedy } from './remedies.js';
import type { Severity, Skipped } from './report.js';
import { severityOf, targetsOf, withEffects } from './severity.js';

/** A problem with all that the engine has worked out of it. */
export interface Diagnostic extends Problem {
  readonly rule: Rule;
  /** The message without what the loaders do. */
  readonly cause: string;
  readonly impacts: readonly Impact[];
  readonly severity: Severity;
  readonly targets: readonly string[];
  /** With a base revision: whether that was free of it. */
  readonly isNew?: boolean;
}

export const scopeFor = ({ facts: { checkpoint }, folder }: Context, named?: readonly Target[]): Scope =>
  scopeOf({ ...checkpoint, names: folder.names, folders: folder.folders }, named);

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

/** Runs each check that applies, and words a skip for whatever could not be looked at. */
export async function runChecks(checks: readonly Check[], context: Context, scope: Scope, frontEnd?: FrontEnd) {
  const diagnostics: Diagnostic[] = [];
  const skips = new Map<string, Skipped>();
  let isUnlearnt = false;
  for (const check of checks) {
    const { rule, appliesTo = hasNamedTensors } = check;
    if (!appliesTo(context.facts.checkpoint) || severityOf(check, scope) === 'off') continue;
    for (const outcome of await outcomesOf(check, context)) {
      if (isUnread(outcome)) {
        const reason = skipText({ what: check.what, ...outcome }, frontEnd);
        if (reason) skips.set(`${rule.id} ${reason}`, { rule: rule.id, reason });
        isUnlearnt ||= Boolean(outcome.isUnlearnt);
        continue;
      }
      const { impacts = check.impacts, about = rule.about, stage = rule.stage, unproven, help, remedy } = outcome;
      const severity = severityOf({ impacts, unproven }, scope);
      if (severity === 'off') continue;
      const message = withEffects(outcome.message, impacts, scope);
      diagnostics.push({
        ...outcome,
        ...{ rule, impacts, about, stage, severity, message },
        cause: outcome.message,
        targets: targetsOf({ impacts }, scope),
        help: withRemedy(help, remedy, frontEnd),
      });
    }
  }
  return { diagnostics, skipped: [...skips.values()], isUnlearnt };
}
