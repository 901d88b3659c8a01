import type { Diff } from '../engine/diff-types.js';
import { skipText } from '../engine/remedies.js';
import { unreadTensors } from '../facts/basic.js';
import { type Context, openMain } from '../facts/context.js';
import { isGguf, mainOf } from '../facts/discover.js';
import { partFolders } from '../facts/parts.js';
import type { ReadOptions } from '../settings/options.js';
import { unique } from '../util/collections.js';
import { CannotRun } from '../util/errors.js';
import { list } from '../util/words.js';
import { diffOf } from './review/diff.js';
import { examine, isPipeline, unusedIndex } from './review/open.js';
import { requireJobs, type Workspace, withWorkspace } from './select/workspace.js';

/** Of several formats in one folder, the one that a loader takes by default. */
async function oneCheckpoint(workspace: Workspace, path: string, options: ReadOptions): Promise<Context> {
  const jobs = await requireJobs(workspace, path, isPipeline);
  const top = jobs.filter(({ ref }) => ref.folder === jobs[0]?.ref.folder);
  const isAtTop = top[0]?.ref.folder === (await workspace.rootOf(path)).path;
  // No GGUF file is taken by default, unless it is the only one.
  const main = top.length === 1 ? top[0]?.ref : mainOf(top.map(({ ref }) => ref));
  const chosen = isAtTop || top.length === jobs.length ? top.find(({ ref }) => ref === main) : undefined;
  if (!chosen)
    throw new CannotRun(`${path} holds several checkpoints; name one of ${list(jobs.map(({ ref }) => ref.path))}`);
  return examine(chosen, options, !isGguf(chosen.ref));
}

async function partIn({ folder }: Context, name: string): Promise<Context | undefined> {
  const part = await openMain(await folder.at(name));
  return part?.ref.isWeightless ? undefined : part;
}

/** The changes in the models among the parts, each under its part's name. */
async function partDiffs(before: Context, after: Context): Promise<Pick<Diff, 'changes' | 'skipped'>[]> {
  const diffs = [];
  for (const name of unique([...(await after.ask(partFolders)), ...(await before.ask(partFolders))])) {
    const [old, fresh] = [await partIn(before, name), await partIn(after, name)];
    if (!old && !fresh) continue;
    const whole = { kind: 'storage' as const, summary: old ? 'weights removed' : 'weights added' };
    const { changes, skipped } = old && fresh ? await diffOf(old, fresh) : { changes: [whole], skipped: [] };
    diffs.push({
      skipped,
      changes: changes.map((change) => ({ ...change, part: name, summary: `${name}: ${change.summary}` })),
    });
  }
  return diffs;
}

/** Compares the structure of two checkpoints, and the rest of their folders. */
export const diff = (before: string, after: string, options: ReadOptions = {}): Promise<Diff> =>
  withWorkspace(options, async (workspace) => {
    const sides = [
      await oneCheckpoint(workspace, before, options),
      await oneCheckpoint(workspace, after, options),
    ] as const;
    const pipelines = sides.filter(({ ref }) => ref.isWeightless).length;
    if (pipelines === 1) throw new CannotRun('a pipeline can be compared only with another; name one of its parts');
    const unread = sides.map(({ facts }) => facts).find(({ tensors }) => !tensors);
    // Behind pointers a single file has no names to compare, but its size, its config and its folder remain.
    if (unread?.indexFile)
      throw new CannotRun(`cannot compare ${unread.checkpoint.path} without ${skipText(unreadTensors(unread))}`);
    const whole = await diffOf(...sides);
    const all = [whole, ...(await partDiffs(...sides))];
    return {
      ...whole,
      changes: all.flatMap(({ changes }) => changes),
      skipped: unique([...sides.flatMap(({ facts }) => unusedIndex(facts)), ...all.flatMap(({ skipped }) => skipped)]),
    };
  });
