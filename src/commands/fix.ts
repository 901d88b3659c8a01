import { resolve } from 'node:path';
import { checkpointsIn } from '../facts/discover.js';
import { readIndexName, sameNaming } from '../facts/file-names.js';
import { type GatheredFacts, gather } from '../facts/gather.js';
import { openFolder } from '../facts/model-folder.js';
import { indexText } from '../rules/weights/repair/index-text.js';
import { lostFields } from '../rules/weights/repair/lost-fields.js';
import { planRepair, type Rebuild } from '../rules/weights/repair/plan.js';
import { loadSettings } from '../settings/settings.js';
import { CannotRun, messageOf } from '../util/errors.js';
import { folderOf, isHubAddress, isHubPath, nameOf } from '../util/paths.js';
import { isInHubCache, leftoversOf, removeLeftovers, replaceFile } from './replace-file.js';
import { type Job, requireJobs, type Workspace, withWorkspace } from './select/workspace.js';

export interface Repair {
  readonly path: string;
  readonly outcome: 'unchanged' | 'previewed' | 'written' | 'refused';
  /** The changes, or the reason for refusing. */
  readonly details: readonly string[];
}

/** The run stopped at one checkpoint, after `repairs` to those before it. */
export class FixStopped extends CannotRun {
  constructor(
    cause: unknown,
    readonly repairs: readonly Repair[],
  ) {
    super(messageOf(cause));
  }
}

const newText = (plan: Rebuild, { indexFile, index }: GatheredFacts): string =>
  indexText(plan, indexFile?.json?.text ?? '', index?.mapKey.length === 0);

/** The fields of an index that is valid JSON are copied as they stand, but for a `metadata` that is no object. */
function lossIn(plan: Rebuild, facts: GatheredFacts): string | undefined {
  const old = facts.indexFile?.json;
  return old && (old.problems.length || !facts.index?.metadata)
    ? lostFields(old.text, newText(plan, facts))
    : undefined;
}

/** What `fix` would do to one checkpoint, with the new index if it would write one. */
function preview(facts: GatheredFacts, cwd: string): Repair & { plan?: Rebuild } {
  const { checkpoint } = facts;
  const needsNone = checkpoint.form === 'single' || (checkpoint.form === 'unindexed' && checkpoint.loader === 'other');
  if (needsNone) return { path: checkpoint.path, outcome: 'unchanged', details: ['these weights need no index'] };
  const plan = planRepair(facts);
  const { path } = plan;
  if ('refusal' in plan) return { path, outcome: 'refused', details: [plan.refusal] };
  if (!plan.changes.length) return { path, outcome: 'unchanged', details: ['it agrees with the shards'] };
  if (isInHubCache(resolve(cwd, path))) {
    const details = ['it lies in the Hub cache; download the model into a folder of its own first'];
    return { path, outcome: 'refused', details };
  }
  const loss = lossIn(plan, facts);
  if (loss) return { path, outcome: 'refused', details: [loss] };
  return { path, outcome: 'previewed', details: plan.changes, plan };
}

export const isRepairable = (facts: GatheredFacts, cwd: string): boolean =>
  !isHubPath(facts.checkpoint.path) && preview(facts, cwd).plan !== undefined;

async function repair(facts: GatheredFacts, cwd: string, write: boolean): Promise<Repair> {
  const { plan, path, outcome, details } = preview(facts, cwd);
  const file = resolve(cwd, path);
  const leftovers = isInHubCache(file) ? [] : leftoversOf(file);
  if (write && leftovers.length) removeLeftovers(cwd, path);
  if (write && plan) await replaceFile(cwd, path, newText(plan, facts));
  const notes = leftovers.map((name) => `${write ? 'removed' : '--write removes'} ${name}, left by an interrupted run`);
  return { path, outcome: write && plan ? 'written' : outcome, details: [...details, ...notes] };
}

/** A search leaves out what the settings exclude; an index that is still to be written stands for its folder. */
async function jobsToFix(workspace: Workspace, path: string): Promise<Job[]> {
  const { cwd, disk } = workspace;
  const root = await workspace.rootOf(path);
  const naming = (await disk.open(root.path)).kind === 'absent' ? readIndexName(nameOf(root.path)) : undefined;
  const beside = naming && checkpointsIn(folderOf(root.path), (await disk.list(folderOf(root.path))).files);
  const unindexed = beside?.find((ref) => naming && ref.naming && sameNaming(ref.naming, naming));
  if (unindexed) return [{ source: disk, ref: unindexed }];
  const { isExcluded } = await loadSettings(disk, cwd, undefined);
  const all = await requireJobs(workspace, path);
  const kept = isExcluded(root.path) ? all : all.filter(({ ref }) => !isExcluded(ref.path));
  if (!kept.length) throw new CannotRun(`the settings exclude every checkpoint under ${root.path}; name one to fix it`);
  return kept;
}

/** Rebuilds each index under a path from its shards' headers. Nothing is written without `write`. */
export async function fix(
  path: string,
  { write = false, ...options }: { cwd?: string; write?: boolean } = {},
): Promise<Repair[]> {
  if (isHubAddress(path)) throw new CannotRun('fix works on a folder on disk; download the model first');
  return withWorkspace(options, async (workspace) => {
    const all = await jobsToFix(workspace, path);
    const isSafetensors = ({ ref }: Job): boolean => (ref.naming?.extension ?? 'safetensors') === 'safetensors';
    const repairs: Repair[] = [];
    const hasSafetensors = all.some(isSafetensors);
    for (const job of all) {
      try {
        const facts = await gather(await openFolder(job.source, job.ref.folder), job.ref, {
          require: 'weights',
        });
        // A copy in another format is often not downloaded, and that is no reason to fail the safetensors beside it.
        const isSpare = hasSafetensors && !isSafetensors(job) && (!facts.headers || facts.checkpoint.format === 'gguf');
        if (!isSpare) repairs.push(await repair(facts, workspace.cwd, write));
      } catch (error) {
        throw repairs.length ? new FixStopped(error, repairs) : error;
      }
    }
    return repairs;
  });
}
