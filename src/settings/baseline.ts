// The entries of `ignore` that `shard-lint baseline` writes and removes.
import type { Finding } from '../engine/report.js';
import { unlessUnreadable } from '../util/errors.js';
import { nameRanges } from '../util/ranges.js';
import { BASELINE_REASON, type IgnoreEntry, readIgnores } from './ignores.js';

/** @limit Globs for one finding's tensors in a baseline. With more, it is accepted without them. */
const MAX_GLOBS = 200;
/** @limit Items of one finding in a baseline. With more, it is accepted without them. */
const MAX_ITEMS = 1000;
const MAX_RUNS = 50;

const literal = (text: string): string => text.replace(/[\\*?+[\]{}()|"]/g, '\\$&');

/** The text of a glob that `literal` made. */
export const unescaped = (glob: string): string => glob.replace(/\\(.)/gs, '$1');

/** It names the tensors, the items and a warning's severity too, so that a finding that grows is a new one. */
export function entryFor(finding: Finding, checkpoint: string): IgnoreEntry {
  const { rule, subject, tensors, items, severity } = finding;
  const named = {
    ...{ rule, path: literal(checkpoint), subject },
    ...(severity === 'warning' && { severity }),
    ...(items && items.length <= MAX_ITEMS && { items: items.toSorted() }),
  };
  const globs = nameRanges(tensors.map(literal), Infinity).flatMap(withFewRuns);
  const entry = { ...named, tensor: globs.length > 1 ? globs : globs[0], reason: BASELINE_REASON };
  const isExact = globs.length && globs.length <= MAX_GLOBS && coversAll(entry, finding, checkpoint);
  return isExact ? entry : { ...named, reason: BASELINE_REASON };
}

/** Splits a long list of runs, since a glob may have only so many. */
function withFewRuns(glob: string): string[] {
  const long = glob.match(/(?<!\\)\{[\d.,]+\}/g)?.find((runs) => runs.split(',').length > MAX_RUNS);
  if (!long) return [glob];
  const runs = long.slice(1, -1).split(',');
  const halves = [runs.slice(0, runs.length / 2), runs.slice(runs.length / 2)];
  return halves.flatMap((half) => withFewRuns(glob.replace(long, `{${half}}`)));
}

/** A name can be too long or too odd for a glob. */
function coversAll(entry: IgnoreEntry, finding: Finding, checkpoint: string): boolean {
  try {
    return readIgnores([entry]).covers(finding, [checkpoint]);
  } catch (error) {
    return unlessUnreadable(error) ?? false;
  }
}
