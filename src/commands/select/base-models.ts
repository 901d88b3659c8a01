// The places outside an adapter's own tree where its base model may be. Only a path that the user named uses the network.
import { resolve } from 'node:path';
import { openBaseModel } from '../../facts/base-model.js';
import type { BaseModel, BaseModels } from '../../facts/context.js';
import { type HubModel, isRepository, snapshotAt } from '../../formats/hub-names.js';
import { openDisk } from '../../sources/disk.js';
import { CannotRun } from '../../util/errors.js';
import { folderOf, isHubPath, leavesFolder, nameOf, rebase } from '../../util/paths.js';
import type { Job, Root, Workspace } from './workspace.js';

async function openNamed(given: string, workspace: Workspace): Promise<BaseModel> {
  const { source, path } = await workspace.rootOf(given);
  // A base model is seldom committed with its adapters.
  const sources = isHubPath(path) ? [source] : leavesFolder(path) ? [workspace.disk] : [source, workspace.disk];
  for (const one of new Set(sources)) {
    const folder = (await one.open(path)).kind === 'file' ? folderOf(path) : path;
    const found = await openBaseModel(one, folder, 'named');
    if (found) return found;
  }
  throw new CannotRun(`the base model ${path} is not a folder with the config.json of a full model`);
}

const hubModelOf = (name: string, revision?: string): HubModel | undefined =>
  isRepository(name) ? { repository: name, revision } : snapshotAt(name);

/** Whether a folder is called as a copy of that model would be. */
function isCalled(folder: string, name: string, revision?: string): boolean {
  const wanted = hubModelOf(name, revision);
  const [, repository, at] = /^hf:\/\/([^/]+\/[^/@]+)(?:@(.+))?$/.exec(folder) ?? [];
  const known = repository ? { repository, revision: at } : snapshotAt(folder);
  if (known && wanted)
    return known.repository === wanted.repository && (!wanted.revision || wanted.revision === known.revision);
  // A path that climbs has said where it leads.
  if (leavesFolder(name)) return false;
  const path = wanted?.repository ?? name.replaceAll('\\', '/').replace(/\/+$/, '');
  return [nameOf(path), path.replace('/', '--'), path.replace('/', '_')].includes(nameOf(folder));
}

const holds = (top: string, path: string): boolean =>
  top === '.' ? !leavesFolder(path) && !isHubPath(path) : `${path}/`.startsWith(`${top}/`);

interface Linted {
  readonly paths?: readonly string[];
  readonly jobs?: readonly Job[];
}

export async function baseModelsOf(
  workspace: Workspace,
  named: string | undefined,
  { paths = [], jobs = [] }: Linted = {},
): Promise<BaseModels> {
  const { cwd } = workspace;
  const roots = await Promise.all((paths.length ? paths : ['.']).map(workspace.rootOf));
  const models = new Map(jobs.map(({ source, ref }): [string, Root] => [ref.folder, { source, path: ref.folder }]));
  const absolute = (path: string): string => (isHubPath(path) ? path : resolve(cwd, path).replaceAll('\\', '/'));

  /** A folder that was named itself or found beside the adapter. Between two of one name there is no telling. */
  async function amongLinted(name: string, revision: string | undefined, adapter: string) {
    const isNear = (path: string): boolean =>
      roots.some((root) => root.path === path || (holds(root.path, path) && holds(root.path, adapter)));
    const found: BaseModel[] = [];
    for (const { source, path } of models.values()) {
      if (path === adapter || !isCalled(absolute(path), name, revision) || !isNear(path)) continue;
      const base = await openBaseModel(source, path, 'linted');
      if (base && found.push(base) > 1) return undefined;
    }
    return found[0];
  }

  async function inCache(model?: HubModel) {
    const snapshot = model && (await import('../../sources/hub/cache.js')).cachedSnapshot(model);
    if (!snapshot) return undefined;
    // With no LFS server behind it.
    const base = await openBaseModel(openDisk(cwd, workspace.linted), rebase(snapshot.folder, cwd, cwd), 'cache');
    return base && { ...base, path: `${model.repository}@${snapshot.commit.slice(0, 7)}` };
  }

  return {
    named: named === undefined ? undefined : await openNamed(named, workspace),
    isInTree: (place, adapter) =>
      isHubPath(place) ||
      !leavesFolder(place) ||
      workspace.linted.surrounds(resolve(cwd, adapter), resolve(cwd, place)),
    elsewhere: async (name, revision, adapter) =>
      (await amongLinted(name, revision, adapter)) ?? inCache(hubModelOf(name, revision)),
  };
}
