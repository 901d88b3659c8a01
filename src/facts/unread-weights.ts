import { joinPath } from '../util/paths.js';
import type { Fact } from './context.js';
import { checkpointsIn, listedPaths } from './discover.js';
import { readWeightName } from './file-names.js';
import { roleOf } from './roles.js';
import { MLX_SNAPSHOT, standaloneIn } from './standalone.js';

/** Numbered files that no checkpoint uses are a finding, and an adapter's file is read with its config. */
function mayBeUnread(name: string): boolean {
  const role = roleOf(name);
  if (role === 'otherWeights') return !name.endsWith('.onnx');
  const naming = readWeightName(name);
  if (role !== 'weights' || !naming || MLX_SNAPSHOT.test(name)) return false;
  return naming.total === undefined && naming.stem !== 'adapter_model';
}

/** The files of weights in a folder that belong to none of its checkpoints. One checkpoint answers for them. */
export const unreadWeights: Fact<readonly string[] | undefined> = async ({ folder, ref, facts }) => {
  if (ref.standalone) return ref.leftUnread;
  // Where the folder has no other weights, they are a finding or a skip already.
  if (!facts.checkpoint.isMain || (ref.isWeightless && facts.configFiles)) return undefined;
  const { source, path, names } = folder;
  const { shards, substitutes } = facts.files;
  const claimed = new Set([...shards, ...substitutes].map((shard) => shard.path));
  const isLeft = (name: string): boolean => mayBeUnread(name) && !claimed.has(joinPath(path, name));
  if (!names.some(isLeft)) return undefined;
  const others = checkpointsIn(path, names).filter((other) => other.path !== ref.path);
  for (const other of [...others, ...(await standaloneIn(source, path, names, { beside: [ref] }))])
    for (const taken of [other.path, ...(await listedPaths(source, other))]) claimed.add(taken);
  return names.filter((name) => isLeft(name) && name !== ref.otherWeights);
};
