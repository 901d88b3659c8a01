// What one journal covers: a model's folder with those of its parts.
import { type CheckpointRef, checkpointsAt, checkpointsIn } from '../../facts/discover.js';
import { readIndexName, sameNaming } from '../../facts/file-names.js';
import { hasParts } from '../../facts/roles.js';
import { ADAPTER_CONFIG } from '../../loaders/peft.js';
import type { Settings } from '../../settings/types.js';
import { foldersAbove } from '../../sources/listings.js';
import type { Source } from '../../sources/source.js';
import { groupBy } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { folderOf, nameOf } from '../../util/paths.js';
import { jobsAt, noCheckpoint, type Workspace } from '../select/workspace.js';

export interface Model {
  readonly folder: string;
  /** The folder that the user named. A link below it is not the user's. */
  readonly top: string;
  readonly isAdapter: boolean;
  readonly hasParts?: boolean;
  isExcluded(path: string): boolean;
  /** Its checkpoints, in the tree as the fixes so far leave it. */
  find(source: Source): Promise<CheckpointRef[]>;
}

const refsAt = async (source: Source, path: string, isExcluded?: (path: string) => boolean) =>
  (await jobsAt({ source, path }, isExcluded))?.map(({ ref }) => ref).filter(({ unsearched }) => !unsearched);

const refsIn = async (source: Source, folder: string) =>
  checkpointsAt(source, folder, (await source.list(folder)).files);

/** An index that is still to be written stands for its shards. */
async function unindexed(source: Source, path: string): Promise<CheckpointRef[]> {
  const naming = readIndexName(nameOf(path));
  const beside = checkpointsIn(folderOf(path), (await source.list(folderOf(path))).files);
  return beside.filter((ref) => naming && ref.naming && sameNaming(ref.naming, naming));
}

async function modelOfFile(disk: Source, path: string): Promise<Model> {
  const folder = folderOf(path);
  const named = async (source: Source) => (await refsAt(source, path)) ?? unindexed(source, path);
  const [first] = await named(disk);
  if (!first) throw noCheckpoint({ source: disk, path }, (await disk.open(path)).kind !== 'absent');
  async function find(source: Source): Promise<CheckpointRef[]> {
    const refs = await named(source);
    // A fix may have renamed it.
    return refs.length ? refs : refsIn(source, folder);
  }
  return { folder, top: folder, isAdapter: first.names.includes(ADAPTER_CONFIG), isExcluded: () => false, find };
}

/** A search leaves out what the settings exclude, unless they exclude the very path that is named. */
export async function modelsAt(workspace: Workspace, given: string, settings: Settings): Promise<Model[]> {
  const { disk } = workspace;
  const root = await workspace.rootOf(given);
  const top = root.path;
  if ((await disk.open(top)).kind !== 'folder') return [await modelOfFile(disk, top)];
  const isExcluded = settings.isExcluded(top) ? () => false : settings.isExcluded;
  const refs = (await refsAt(disk, top, isExcluded)) ?? [];
  if (!refs.length && (await refsAt(disk, top))?.length)
    throw new CannotRun(`the settings exclude every checkpoint under ${top}; name one to fix it`);
  if (!refs.length) throw noCheckpoint(root, true);
  const wholes = new Set(refs.filter(({ names }) => hasParts(names)).map(({ folder }) => folder));
  const ownerOf = ({ path, folder }: CheckpointRef): string =>
    foldersAbove(path).findLast((above) => wholes.has(above)) ?? folder;
  return [...groupBy(refs, ownerOf)].map(([folder, [first]]) => ({
    folder,
    top,
    isAdapter: first.names.includes(ADAPTER_CONFIG),
    hasParts: wholes.has(folder),
    isExcluded,
    find: async (source) =>
      ((await refsAt(source, folder, isExcluded)) ?? []).filter((ref) => wholes.has(folder) || ref.folder === folder),
  }));
}

/** One folder that several paths lead to. */
export const merged = (alike: readonly [Model, ...Model[]]): Model => ({
  ...alike[0],
  async find(source) {
    const refs = (await Promise.all(alike.map((model) => model.find(source)))).flat();
    return [...new Map(refs.map((ref) => [ref.path, ref])).values()];
  },
});
