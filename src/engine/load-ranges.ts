// Where a model loads, release by release. The checks run once for a loader, with all its releases named.
import { type LoaderId, probedReleases } from '../data/releases.js';
import type { Context } from '../facts/context.js';
import { LOADERS } from '../loaders/index.js';
import type { Listed } from '../loaders/scope.js';
import { parseTargets } from '../loaders/target.js';
import { getOrInsert, groupBy, unique } from '../util/collections.js';
import { runsOf, runsWhere } from '../util/runs.js';
import type { Version } from '../util/versions.js';
import { diagnose, isIgnored, type RunConfig } from './check-checkpoint.js';
import { foldByCause, keepConfirmed } from './fold.js';
import type { Impact } from './problem.js';
import type { Cause, LoadRange, LoadStatus, Skipped } from './report.js';
import { type Diagnostic, scopeFor } from './run-checks.js';
import { targetsOf } from './severity.js';

/** A checkpoint, and those in its subfolders that are loaded with it. */
export interface Model {
  readonly context: Context;
  readonly parts?: readonly { readonly name: string; readonly context: Context }[];
}

/** One release of a loader, with the libraries that take part in loading there. */
interface Release extends Listed {
  readonly version: Version;
}

/** A cause in one release. Equal ones are one object. */
type Reason = Omit<Cause, 'from' | 'to'>;

export interface Answer {
  readonly version: Version;
  readonly status: LoadStatus;
  /** The gravest first. */
  readonly reasons: readonly Reason[];
}

const GRAVEST_FIRST: readonly LoadStatus[] = ['fails', 'wrong', 'unknown', 'loads'];

const gravest = (some: readonly { status: LoadStatus }[]): LoadStatus =>
  GRAVEST_FIRST.find((wanted) => some.some(({ status }) => status === wanted)) ?? 'loads';

function releaseOf(context: Context, loader: LoaderId, version: Version): Release {
  const { listed } = scopeFor(context, parseTargets(`${loader}@${version}`, 'target'));
  const [named, ...others] = listed as [Listed, ...Listed[]];
  // A library that only serves another, as transformers does peft, loads the folder no better than that one.
  const above = others.filter(({ stack }) => stack.includes(named.target));
  const isOnlyUsed = !scopeFor(context).listed.some(({ target }) => target.loader === loader);
  const stack = [named, ...(isOnlyUsed ? above : [])].flatMap(({ stack }) => stack);
  return { ...named, version, stack: unique(stack) };
}

/** The loaders that open a checkpoint, those whose format it has first. */
export function loadersOf(context: Context): Release[] {
  const own = scopeFor(context).listed.map(({ target }) => target.loader);
  return unique([...own, ...LOADERS.map(({ id }) => id)])
    .map((id) => releaseOf(context, id, probedReleases(id).at(-1) as Version))
    .filter(({ opens }) => opens !== 'no');
}

/** What one checkpoint says of each release. */
async function judge(context: Context, releases: readonly Release[], config: RunConfig, part?: string) {
  const named = releases.map(({ target }) => target);
  const scope = scopeFor(context, named);
  const { diagnostics, skipped, unlearnt } = await diagnose(context, scope, config);
  const reach = (
    { impacts }: Pick<Diagnostic, 'impacts'>,
    effects: readonly Impact['effect'][],
    isSure = true,
  ): string[] => {
    const kept = impacts.filter(({ effect, unproven }) => effects.includes(effect) && isSure === !unproven);
    return targetsOf({ impacts: kept }, { ...scope, listed: releases });
  };
  const harms = diagnostics.map((problem) => {
    const isDoubted = isIgnored(problem, context, config) || problem.unproven;
    const likely = reach(problem, ['fails', 'loads-wrong'], false);
    return { problem, isDoubted, likely, fails: reach(problem, ['fails']), wrong: reach(problem, ['loads-wrong']) };
  });
  const { indexFile } = context.facts;
  const uncovered = new Set(unlearnt.flatMap((one) => reach(one, ['fails'])));

  function answerFor(statuses: readonly LoadStatus[], isUnlearnt: boolean) {
    const gaps = [
      ...(indexFile && !indexFile.json ? ['the index could not be read'] : []),
      ...(isUnlearnt ? ['the model could not be checked in full'] : []),
    ].map((message): Reason => ({ status: 'unknown', message, ...(part && { part }) }));
    const held = harms.flatMap(({ problem }, i) => {
      const status = statuses[i] ?? 'loads';
      const severity = status === 'unknown' ? ('warning' as const) : ('error' as const);
      return status === 'loads' ? [] : { ...problem, status, severity, targets: [] };
    });
    const confirmed = keepConfirmed(held) as typeof held;
    const reasons = (foldByCause(confirmed) as typeof held).map(
      ({ status, cause: message, rule, help }): Reason => ({
        status,
        message,
        ...(part && { part }),
        rule: rule.id,
        help,
      }),
    );
    return { status: gravest([...confirmed, ...gaps]), reasons: [...reasons, ...gaps] };
  }

  // Most releases share their problems with a neighbour, and folding is the costly step.
  const known = new Map<string, ReturnType<typeof answerFor>>();
  const answers = named.map(({ name }) => {
    const statuses = harms.map(({ fails, wrong, likely, isDoubted }): LoadStatus => {
      const status = fails.includes(name) ? 'fails' : wrong.includes(name) ? 'wrong' : 'loads';
      return (status === 'loads' ? likely.includes(name) : isDoubted) ? 'unknown' : status;
    });
    return getOrInsert(known, `${statuses} ${uncovered.has(name)}`, () => answerFor(statuses, uncovered.has(name)));
  });
  return { answers, skipped: skipped.map((skip) => (part ? { ...skip, reason: `${skip.reason} (${part})` } : skip)) };
}

const NOT_COVERED: Reason = { status: 'unknown', message: 'not checked for this kind of folder' };

/** An answer for each probed release of a loader, oldest first. Every other library stays at its newest. */
export async function answersOf(
  { context, parts = [] }: Model,
  loader: LoaderId,
  config: RunConfig,
): Promise<{ answers: Answer[]; skipped: Skipped[] }> {
  const releases = probedReleases(loader).map((version) => releaseOf(context, loader, version));
  const judged = [await judge(context, releases, config)];
  for (const part of parts) judged.push(await judge(part.context, releases, config, part.name));
  const shared = new Map<string, Reason>();
  const found = releases.map(({ version, opens }, i) => {
    const said = judged.flatMap(({ answers }) => answers[i] ?? []);
    const isSound = said.every(({ status }) => status === 'loads' || status === 'unknown');
    if (opens === 'unknown' && isSound) return { version, status: NOT_COVERED.status, reasons: [NOT_COVERED] };
    const reasons = said.flatMap(({ reasons }) =>
      reasons.map((one) => getOrInsert(shared, JSON.stringify(one), () => one)),
    );
    return { version, status: gravest(said), reasons: unique(reasons) };
  });
  // Among equals, the cause that holds for the most releases leads, which makes for the fewest ranges.
  const uses = groupBy(
    found.flatMap(({ reasons }) => reasons),
    (reason) => reason,
  );
  const rank = (reason: Reason): number =>
    GRAVEST_FIRST.indexOf(reason.status) * (releases.length + 1) - (uses.get(reason)?.length ?? 0);
  return {
    answers: found.map((answer) => ({ ...answer, reasons: answer.reasons.sort((a, b) => rank(a) - rank(b)) })),
    skipped: judged.flatMap(({ skipped }) => skipped),
  };
}

const spanOf = (run: readonly [Answer, ...Answer[]]) => ({ from: run[0].version, to: (run.at(-1) ?? run[0]).version });

/** Merges neighbours that have the same status and the same gravest cause. */
export const rangesOf = (answers: readonly Answer[]): LoadRange[] =>
  runsOf(answers, (a, b) => a.status === b.status && a.reasons[0] === b.reasons[0]).map((run) => ({
    ...spanOf(run),
    status: run[0].status,
    causes: unique(run.flatMap(({ reasons }) => reasons))
      .sort((a, b) => GRAVEST_FIRST.indexOf(a.status) - GRAVEST_FIRST.indexOf(b.status))
      .flatMap((reason) => {
        const spans = runsWhere(run, ({ reasons }) => reasons.includes(reason));
        return spans.map((span) => ({ ...reason, ...spanOf(span) }));
      }),
  }));
