import type { Context } from '../facts/context.js';
import { runsWhere } from '../util/runs.js';
import type { RunConfig } from './check-checkpoint.js';
import { answersOf, loadersOf, rangesOf } from './load-ranges.js';
import type { Narrowing } from './report.js';
import { isBroken } from './report.js';

/** The releases that load the base's checkpoint and not this one, whatever the targets. */
export async function narrowingOf(
  before: Context,
  context: Context,
  config: RunConfig,
  hasError: boolean,
): Promise<Narrowing[]> {
  const narrowed: Narrowing[] = [];
  const earlier = loadersOf(before).flatMap(({ target, opens }) => (opens === 'unknown' ? [] : target.loader));
  for (const { loader } of loadersOf(context).map(({ target }) => target)) {
    if (!earlier.includes(loader)) continue;
    const { answers } = await answersOf({ context }, loader, config);
    const broken = answers.filter(({ status }) => isBroken(status)).length;
    // Of a model that loads nowhere, the errors say all.
    if (!broken || (hasError && broken === answers.length)) continue;
    const old = (await answersOf({ context: before }, loader, config)).answers;
    const lost = new Set(answers.filter((answer, i) => isBroken(answer.status) && old[i]?.status === 'loads'));
    const runs = runsWhere(answers, (answer) => lost.has(answer));
    narrowed.push(...runs.flatMap(rangesOf).map((range) => ({ loader, ...range })));
  }
  return narrowed;
}
