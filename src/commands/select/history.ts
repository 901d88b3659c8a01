import { type CheckpointRef, checkpointsAt, isGguf } from '../../facts/discover.js';
import { readJsonFile } from '../../facts/stored-files.js';
import { LIMITS } from '../../formats/limits.js';
import type { Source } from '../../sources/source.js';
import { sha256 } from '../../util/hash.js';
import { joinPath, nameOf } from '../../util/paths.js';
import type { Job } from './workspace.js';

// How a checkpoint relates to those of the tree before a change.

/** The same checkpoint in the base; or, after a change of format, the one that stood in its folder. */
export async function inBaseRevision(base: Source, ref: CheckpointRef): Promise<CheckpointRef | undefined> {
  const { path, folder, form, naming } = ref;
  const names = (await base.list(folder)).files;
  if (form === 'indexed' && (await base.open(path)).kind !== 'absent') return { ...ref, names };
  if (ref.standalone) return names.includes(nameOf(path)) ? { ...ref, names } : undefined;
  const candidates = await checkpointsAt(base, folder, names);
  const isPredecessor = (old: CheckpointRef): boolean =>
    !old.isWeightless &&
    old.naming?.variant === (naming?.variant ?? '') &&
    // Each quantization is a model of its own, which may only be split anew.
    (isGguf(ref) ? isGguf(old) && old.naming.stem === naming?.stem : !isGguf(old));
  return candidates.find((old) => old.path === path) ?? candidates.find(isPredecessor);
}

/** Equal for a checkpoint and what it becomes when its folder is moved. */
async function moveKey(source: Source, { path, folder, form }: CheckpointRef): Promise<string> {
  const file = form === 'indexed' ? path : joinPath(folder, 'config.json');
  const { json, oid } = await readJsonFile(source, file, LIMITS.indexBytes);
  const content = json ? sha256(json.text) : (oid ?? path);
  return `${nameOf(path)} ${content}`;
}

/** What became of the checkpoints of `previous` that a search of `source` no longer finds in their folders. */
export async function fatesOf(
  unfound: readonly CheckpointRef[],
  previous: Source,
  source: Source,
  found: readonly Job[],
) {
  const gone: { old: CheckpointRef; key: string }[] = [];
  for (const old of unfound) {
    // Numbered shards may have gone to an index above.
    const isThere = (await source.list(old.folder)).files.includes(nameOf(old.path));
    if (!isThere) gone.push({ old, key: found.length ? await moveKey(previous, old) : '' });
  }
  const jobs: Job[] = [];
  for (const job of found) {
    const key = gone.length && !(await inBaseRevision(previous, job.ref)) && (await moveKey(source, job.ref));
    const at = gone.findIndex((one) => one.key === key);
    jobs.push({ ...job, movedFrom: at < 0 ? undefined : gone.splice(at, 1)[0]?.old });
  }
  return { jobs, removed: gone.map(({ old }) => old.path) };
}
