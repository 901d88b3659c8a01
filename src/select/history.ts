import { createHash } from 'node:crypto';
import { joinPath, nameOf } from '../base/paths.js';
import { checkpointsIn, type Located } from '../folder/discover.js';
import { readJsonFile } from '../folder/stored-files.js';
import { LIMITS } from '../formats/limits.js';
import type { Source } from '../sources/source.js';
import type { Target } from './workspace.js';

// How a checkpoint relates to those of the tree before a change.

const OTHER_FORMAT = /(?<!training_args)\.(bin|ckpt|pdparams|pth?|gguf|onnx|npz|h5|msgpack|dvc)$/;

/** The same checkpoint in the base; or, after a change of format, the one that stood in its folder. */
export async function inBase(base: Source, located: Located): Promise<Located | undefined> {
  const { path, folder, form, naming } = located;
  const names = (await base.list(folder)).files;
  if (form === 'indexed' && (await base.open(path)).kind !== 'absent') return { ...located, names };
  const candidates = checkpointsIn(folder, names);
  return (
    candidates.find((own) => own.path === path) ?? candidates.find((own) => own.naming?.variant === naming?.variant)
  );
}

/** A config that has lost its weights is judged as the single file that a loader would look for first. */
function bareConfig({ folder, naming }: Located, names: string[], found: readonly Target[]): Located | undefined {
  const isBelow = ({ located }: Target): boolean => folder === '.' || located.folder.startsWith(`${folder}/`);
  const hasWeights = found.some(isBelow) || names.some((name) => OTHER_FORMAT.test(name));
  if (!naming || hasWeights || !names.includes('config.json')) return undefined;
  return { path: joinPath(folder, `${naming.stem}.${naming.extension}`), folder, form: 'single', naming, names };
}

/** Equal for a checkpoint and what it becomes when its folder is moved. */
async function moveKey(source: Source, { path, folder, form }: Located): Promise<string> {
  const file = form === 'indexed' ? path : joinPath(folder, 'config.json');
  const { json, oid } = await readJsonFile(source, file, LIMITS.indexBytes);
  const content = json ? createHash('sha256').update(json.text).digest('hex') : (oid ?? path);
  return `${nameOf(path)} ${content}`;
}

/** What became of the checkpoints of `previous` that a search of `source` no longer finds in their folders. */
export async function fatesOf(unfound: readonly Located[], previous: Source, source: Source, found: readonly Target[]) {
  const left: Target[] = [];
  const gone: { old: Located; key: string }[] = [];
  for (const old of unfound) {
    const names = (await source.list(old.folder)).files.toSorted();
    if (names.includes(nameOf(old.path))) {
      // A single file is found only beside its config. Numbered shards have gone to an index above.
      if (old.form === 'single' && !names.includes('config.json')) left.push({ source, located: { ...old, names } });
      continue;
    }
    const located = bareConfig(old, names, found);
    if (located) left.push({ source, located, needsNoDiff: true });
    else gone.push({ old, key: found.length ? await moveKey(previous, old) : '' });
  }
  const targets: Target[] = [];
  for (const target of found) {
    const key = gone.length && !(await inBase(previous, target.located)) && (await moveKey(source, target.located));
    const at = gone.findIndex((own) => own.key === key);
    targets.push({ ...target, movedFrom: at < 0 ? undefined : gone.splice(at, 1)[0]?.old });
  }
  return { targets: [...targets, ...left], removed: gone.map(({ old }) => old.path) };
}
