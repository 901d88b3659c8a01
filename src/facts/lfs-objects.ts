import { resolve } from 'node:path';
import { byRepository } from '../sources/lfs/owner.js';
import type { LfsObject, Presence } from '../sources/source.js';
import { folderOf, isHubPath, joinPath } from '../util/paths.js';
import type { Shard, StoredFile } from './checkpoint.js';
import type { Context, Fact } from './context.js';
import { checkpointsAt } from './discover.js';
import type { ModelFolder } from './model-folder.js';
import { hasParts, mayMatter, roleOf } from './roles.js';
import type { Unread } from './unread.js';

/** The files of a checkpoint whose objects the LFS server lacks. */
export interface MissingObjects {
  readonly shards: readonly StoredFile[];
  readonly others: readonly StoredFile[];
}

/** Files of a model that have no role: BPE codes. */
const COMPANION = /\.codes$/;
const MODEL_SUBFOLDER = /^(onnx|openvino|coreml|additional_chat_templates|.+\.(mlpackage|mlmodelc))$/;
/** Core ML keeps its weights furthest down. */
const MAX_DEPTH = 6;

const isModelFile = (name: string): boolean => mayMatter(name) || COMPANION.test(name);

/** The model's files in a folder and below, but for those that a checkpoint there answers for. */
async function filesBelow(folder: ModelFolder, path: string, depth = 1): Promise<string[]> {
  const part = await folder.at(path);
  if (depth > MAX_DEPTH || (await checkpointsAt(part.source, part.path, part.names)).length) return [];
  const paths = part.names.filter(isModelFile).map((name) => joinPath(path, name));
  for (const name of part.folders) paths.push(...(await filesBelow(folder, joinPath(path, name), depth + 1)));
  return paths;
}

/** What a folder's main checkpoint answers for. Any other checkpoint answers for its own weights. */
async function folderFiles({ folder, ref }: Context): Promise<string[]> {
  const isAlone = (await checkpointsAt(folder.source, folder.path, folder.names)).length < 2;
  const names = folder.names.filter(
    (name) => isModelFile(name) && (isAlone || !['weights', 'index'].includes(roleOf(name) ?? '')),
  );
  const isPart = (name: string): boolean =>
    hasParts(folder.names) || MODEL_SUBFOLDER.test(name) || name === folderOf(ref.otherWeights ?? '');
  for (const name of folder.folders)
    if (!name.startsWith('.') && isPart(name)) names.push(...(await filesBelow(folder, name)));
  return names;
}

/** A real file on disk may have come from the local store, so it stands for the committed object of its size. */
async function objectsOf(files: readonly StoredFile[], { folder, runContext }: Context) {
  const objects = new Map<StoredFile, LfsObject>();
  const onDisk = new Map<string, StoredFile>();
  for (const file of files) {
    const { oid, size, state, path } = file;
    // git-lfs never uploads an empty file.
    if (oid && size) objects.set(file, { oid, size });
    else if (state === 'file' && !folder.source.isVersioned) onDisk.set(resolve(runContext.cwd ?? '', path), file);
  }
  if (!onDisk.size) return objects;
  const { objectsInGit } = await import('../sources/lfs/in-git.js');
  // With no commit, or no git, nothing was pushed.
  const committed = await objectsInGit([...onDisk.keys()], 'HEAD');
  for (const [path, object] of committed.objects) {
    const file = onDisk.get(path);
    if (object.size && file?.size === object.size) objects.set(file, object);
  }
  return objects;
}

/** Undefined unless the caller lets the server be asked. An object in the local store is asked about too. */
export const missingObjects: Fact<MissingObjects | Unread<MissingObjects> | undefined> = async (context) => {
  const { folder, facts, runContext } = context;
  if (!runContext.findObjects || isHubPath(folder.path)) return undefined;
  const { files, indexFile, checkpoint } = facts;
  const shards = [...files.shards, ...files.substitutes];
  const others: StoredFile[] = [...files.unlisted, ...(indexFile ? [indexFile] : [])];
  const taken = new Set([...shards, ...others].map(({ path }) => path));
  for (const name of checkpoint.isMain ? await folderFiles(context) : [])
    if (!taken.has(joinPath(folder.path, name))) others.push(await folder.file(name));
  const objects = await objectsOf([...shards, ...others], context);
  if (!objects.size) return undefined;
  const answers = new Map<StoredFile, Presence | undefined>();
  for (const [owner, owned] of await byRepository(folder.source, folder.path, [...objects.keys()])) {
    const found = await runContext.findObjects(
      owner,
      owned.flatMap((file) => objects.get(file) ?? []),
    );
    for (const file of owned) answers.set(file, found.get(objects.get(file)?.oid ?? ''));
  }
  const answerFor = (file: StoredFile) => answers.get(file);
  const isMissing = (file: StoredFile): boolean => answerFor(file) === 'missing';
  const doubt = [...objects.keys()].map(answerFor).find((answer) => typeof answer === 'object');
  const known = { shards: shards.filter(isMissing), others: others.filter(isMissing) };
  return doubt ? { unread: doubt.unknown, known } : known;
};

/** The shards whose object the server lacks, found by asking it or by trying to read them. */
export const unpushedShards: Fact<Shard[]> = async ({ facts: { files }, ask }) => {
  const missing = new Set((await ask(missingObjects))?.shards);
  return [...files.shards, ...files.substitutes].filter((shard) => shard.fault?.code === 'lost' || missing.has(shard));
};
