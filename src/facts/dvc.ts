import { basename, dirname, join, resolve } from 'node:path';
import type { StageOutput } from '../formats/dvc-lock.js';
import { type Pointer, readDvcEntry } from '../formats/pointer.js';
import { decode } from '../formats/text.js';
import type { Source } from '../sources/source.js';
import { getOrInsert } from '../util/collections.js';
import { folderOf, isHubPath, joinPath, rebase } from '../util/paths.js';

// DVC leaves a file absent. It records it, or a folder above it, in a `.dvc` file beside that or in a dvc.lock.

const MAX_ENTRY_BYTES = 100_000;
/** @limit Bytes of a `dvc.lock` that is read. */
const MAX_LOCK_BYTES = 4_000_000;

/** By absolute path. */
type Outputs = ReadonlyMap<string, StageOutput>;

/** The shards of a checkpoint share their folders, which are looked up once. */
interface Known {
  readonly entries: Map<string, Promise<Pointer | undefined>>;
  readonly locks: Map<string, Promise<Outputs[]>>;
  readonly fileCounts: Map<string, Promise<number>>;
}

const known = new WeakMap<Source, Known>();

const knownOf = (source: Source): Known =>
  getOrInsert(known, source, () => ({
    entries: new Map(),
    locks: new Map(),
    fileCounts: new Map(),
  }));

/** A source that does not say where its paths start is searched no higher than that. */
const cwdOf = ({ cwd }: Source): string => cwd ?? resolve('/');

async function textAt(source: Source, path: string, maxBytes: number): Promise<string | undefined> {
  const entry = await source.open(path);
  return entry.kind === 'file' && entry.size < maxBytes ? decode(await entry.read(0, entry.size)) : undefined;
}

async function entryBeside(source: Source, path: string): Promise<Pointer | undefined> {
  if (path === '.' || path.endsWith('..')) return undefined;
  const text = await textAt(source, `${path}.dvc`, MAX_ENTRY_BYTES);
  if (text !== undefined) return readDvcEntry(text);
  return getOrInsert(knownOf(source).entries, folderOf(path), (folder) => entryBeside(source, folder));
}

/** Every model of a project reads the same lock file. */
let lastLock: { key: string; outputs: Outputs } | undefined;

async function lockIn(source: Source, folder: string): Promise<Outputs[]> {
  const cwd = cwdOf(source);
  const read = (name: string) => textAt(source, rebase(join(folder, name), cwd, cwd), MAX_LOCK_BYTES);
  const lock = await read('dvc.lock');
  if (lock === undefined) return [];
  const pipeline = (await read('dvc.yaml')) ?? '';
  const { readStageOutputs } = await import('../formats/dvc-lock.js');
  const key = [folder, lock, pipeline].join('\0');
  if (lastLock?.key !== key)
    lastLock = {
      key,
      outputs: new Map(readStageOutputs(lock, pipeline).map((one) => [resolve(folder, one.path), one])),
    };
  return [lastLock.outputs];
}

/** The lock files in an absolute folder and above it. */
const locksOver = (source: Source, folder: string): Promise<Outputs[]> =>
  getOrInsert(knownOf(source).locks, folder, async () => [
    ...(await lockIn(source, folder)),
    ...(dirname(folder) === folder ? [] : await locksOver(source, dirname(folder))),
  ]);

const filesUnder = (source: Source, folder: string): Promise<number> =>
  getOrInsert(knownOf(source).fileCounts, folder, async () => {
    const { files, folders, links } = await source.list(folder);
    let total = files.length;
    for (const name of folders) if (!links?.includes(name)) total += await filesUnder(source, joinPath(folder, name));
    return total;
  });

async function stageOutput(source: Source, path: string): Promise<Pointer | undefined> {
  const cwd = cwdOf(source);
  const file = resolve(cwd, path);
  for (const outputs of await locksOver(source, dirname(file))) {
    const own = outputs.get(file);
    if (own && !own.isFolder) return { system: 'DVC', size: own.size };
    for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
      const { isFolder, fileCount = Number.POSITIVE_INFINITY } = outputs.get(folder) ?? {};
      // A folder with all of its files has been pulled, so the stage never wrote what it lacks.
      if (isFolder && (await filesUnder(source, rebase(folder, cwd, cwd))) < fileCount) return { system: 'DVC' };
    }
  }
  return undefined;
}

/** What DVC keeps of a file that is absent. */
export const dvcEntryFor = async (source: Source, path: string): Promise<Pointer | undefined> =>
  isHubPath(path) ? undefined : ((await entryBeside(source, path)) ?? stageOutput(source, path));

/** The names of the files that stages wrote into a folder. */
export async function stageOutputsIn(source: Source, path: string): Promise<string[]> {
  if (isHubPath(path)) return [];
  const folder = resolve(cwdOf(source), path);
  return (await locksOver(source, folder))
    .flatMap((outputs) => [...outputs])
    .flatMap(([file, { isFolder }]) => (!isFolder && dirname(file) === folder ? basename(file) : []));
}
