import type { Reader } from '../formats/lock/lock.js';
import { formatByName } from '../formats/weights/read.js';
import { getOrInsert } from '../util/collections.js';
import type { Fact } from './context.js';
import type { FolderLock } from './folder-lock.js';
import type { ModelFolder } from './model-folder.js';
import { roleOf } from './roles.js';
import { type Opened, openFiles } from './stored-files.js';
import { savedStatesAmong } from './training-state.js';
import { isOnnx } from './weightless.js';

/** A large file that a check reads a part of. */
export interface Lockable extends Opened {
  readonly reader: Reader;
}

/** The files of a folder that its lock is for. `shards` are those that an index names, which may be called anything. */
export async function lockablesIn(folder: ModelFolder, shards: readonly string[]): Promise<Lockable[]> {
  const readers = new Map<string, Reader>();
  for (const name of folder.names)
    if (isOnnx(name)) readers.set(name, 'onnx');
    else if (roleOf(name) === 'weights' && /\.(safetensors|gguf|bin)$/.test(name))
      readers.set(name, formatByName(name));
  for (const name of savedStatesAmong(folder.names)) readers.set(name, 'state');
  for (const name of shards) readers.set(name, formatByName(name));
  const opened = await openFiles(folder, [...readers.keys()].sort());
  return opened.flatMap((one) => (one.file.size === 0 ? [] : { ...one, reader: readers.get(one.file.name) as Reader }));
}

/** A folder of GGUF files or LoRAs has no main checkpoint, so the first to ask answers for the lock. */
const answering = new WeakMap<ModelFolder, string>();

export interface LockedFolder {
  readonly lock: FolderLock;
  readonly files: readonly Lockable[];
}

export const lockedFolder: Fact<LockedFolder | undefined> = async ({ folder, ref, facts }) => {
  const lock = await folder.lock();
  if (!lock || getOrInsert(answering, folder, () => ref.path) !== ref.path) return undefined;
  const { shards, unlisted, substitutes } = facts.files;
  const names = [...shards, ...unlisted, ...substitutes].map(({ name }) => name);
  return { lock, files: lock.entries.length && !lock.fault ? await lockablesIn(folder, names) : [] };
};
