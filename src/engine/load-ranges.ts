// Where a model loads, release by release. The checks run once for a loader, with all its releases named.
import { type LoaderId, newestRelease } from '../data/releases.js';
import type { Context } from '../facts/context.js';
import { isIndexUnread } from '../facts/unread.js';
import { LOADERS } from '../loaders/index.js';
import { getOrInsert, groupBy, unique } from '../util/collections.js';
import { runsOf, runsWhere } from '../util/runs.js';
import type { Version } from '../util/versions.js';
import { diagnose, isIgnored, type RunConfig } from './check-checkpoint.js';
import { foldByCause, keepConfirmed } from './fold.js';
import { type Release, releaseOf, releasesOf, statusesOf } from './releases.js';
import type { Cause, LoadRange, LoadStatus, Skipped } from './report.js';
import { isBroken } from './report.js';
import { scopeFor } from './run-checks.js';

/** A checkpoint, and those in its subfolders that are loaded with it. */
export interface Model {
  readonly context: Context;
  readonly parts?: readonly { readonly name: string; readonly context: Context }[];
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

/** The loaders that open a checkpoint, those whose format it has first. */
export function loadersOf(context: Context): Release[] {
  const own = scopeFor(context).listed.map(({ target }) => target.loader);
  return unique([...own, ...LOADERS.map(({ id }) => id)])
    .map((id) => releaseOf(context, id, newestRelease(id)))
    .filter(({ opens }) => opens !== 'no');
}

/** What one checkpoint says of each release. */
async function judge(context: Context, releases: readonly Release[], config: RunConfig, part?: string) {
  const named = releases.map(({ target }) => target);
  const scope = scopeFor(context, named);
  const { diagnostics, skipped, unlearnt } = await diagnose(context, scope, config);
  const byProblem = diagnostics.map((problem) =>
    statusesOf({ ...problem, unproven: problem.unproven || isIgnored(problem, context, config) }, releases, scope),
  );
  const byGap = unlearnt.map((gap) => statusesOf(gap, releases, scope));

  function answerFor(statuses: readonly LoadStatus[], isUnlearnt: boolean) {
    const gaps = [
      ...(isIndexUnread(context.facts) ? ['the index could not be read'] : []),
      ...(isUnlearnt ? ['the model could not be checked in full'] : []),
    ].map((message): Reason => ({ status: 'unknown', message, ...(part && { part }) }));
    const held = diagnostics.flatMap((problem, i) => {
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
  const answers = releases.map((_, i) => {
    const statuses = byProblem.map((each) => each[i] ?? 'loads');
    const isUnlearnt = byGap.some((each) => each[i] === 'fails');
    return getOrInsert(known, `${statuses} ${isUnlearnt}`, () => answerFor(statuses, isUnlearnt));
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
  const releases = releasesOf(context, loader);
  const judged = [await judge(context, releases, config)];
  for (const part of parts) judged.push(await judge(part.context, releases, config, part.name));
  const shared = new Map<string, Reason>();
  const found = releases.map(({ version, opens }, i) => {
    const said = judged.flatMap(({ answers }) => answers[i] ?? []);
    const isSound = !said.some(({ status }) => isBroken(status));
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
