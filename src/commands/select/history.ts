import { checkpointsAt, isGguf, type Located } from '../../facts/discover.js';
import { readJsonFile } from '../../facts/stored-files.js';
import { LIMITS } from '../../formats/limits.js';
import type { Source } from '../../sources/source.js';
import { sha256 } from '../../util/hash.js';
import { joinPath, nameOf } from '../../util/paths.js';
import type { Target } from './workspace.js';

// How a checkpoint relates to those of the tree before a change.

/** The same checkpoint in the base; or, after a change of format, the one that stood in its folder. */
export async function inBase(base: Source, located: Located): Promise<Located | undefined> {
  const { path, folder, form, naming } = located;
  const names = (await base.list(folder)).files;
  if (form === 'indexed' && (await base.open(path)).kind !== 'absent') return { ...located, names };
  const candidates = await checkpointsAt(base, folder, names);
  const isForerunner = (old: Located): boolean =>
    !old.isWeightless &&
    old.naming?.variant === (naming?.variant ?? '') &&
    // Each quantisation is a model of its own, which may only be split anew.
    (isGguf(located) ? isGguf(old) && old.naming.stem === naming?.stem : !isGguf(old));
  return candidates.find((old) => old.path === path) ?? candidates.find(isForerunner);
}

/** Equal for a checkpoint and what it becomes when its folder is moved. */
async function moveKey(source: Source, { path, folder, form }: Located): Promise<string> {
  const file = form === 'indexed' ? path : joinPath(folder, 'config.json');
  const { json, oid } = await readJsonFile(source, file, LIMITS.indexBytes);
  const content = json ? sha256(json.text) : (oid ?? path);
  return `${nameOf(path)} ${content}`;
}

/** What became of the checkpoints of `previous` that a search of `source` no longer finds in their folders. */
export async function fatesOf(unfound: readonly Located[], previous: Source, source: Source, found: readonly Target[]) {
  const gone: { old: Located; key: string }[] = [];
  for (const old of unfound) {
    // Numbered shards may have gone to an index above.
    const isThere = (await source.list(old.folder)).files.includes(nameOf(old.path));
    if (!isThere) gone.push({ old, key: found.length ? await moveKey(previous, old) : '' });
  }
  const targets: Target[] = [];
  for (const target of found) {
    const key = gone.length && !(await inBase(previous, target.located)) && (await moveKey(source, target.located));
    const at = gone.findIndex((lost) => lost.key === key);
    targets.push({ ...target, movedFrom: at < 0 ? undefined : gone.splice(at, 1)[0]?.old });
  }
  return { targets, removed: gone.map(({ old }) => old.path) };
}
