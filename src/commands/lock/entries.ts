import type { FolderLock } from '../../facts/folder-lock.js';
import type { Lockable } from '../../facts/lockable.js';
import { LIMITS } from '../../formats/limits.js';
import { isOfLaterRelease, type LockEntry, REVISIONS, type Recorded } from '../../formats/lock/lock.js';
import { entryOf } from '../../formats/lock/write.js';
import { readOnnx } from '../../formats/onnx/onnx.js';
import { readWeights } from '../../formats/weights/read.js';
import { damageOfSaved } from '../../formats/weights/torch/saved-state.js';
import type { Content } from '../../sources/source.js';

/** Undefined for a graph that would take a request for each tensor: half an entry would differ from a whole one. */
async function recordGraph(content: Content, isRemote: boolean): Promise<Recorded | undefined> {
  if (content.size > LIMITS.onnxBytes) return {};
  // Git gives a blob only from its start.
  const blob = content.diskPath || isRemote ? undefined : await content.read(0, content.size);
  const file: Content = blob ? { ...content, read: async (at, length) => blob.subarray(at, at + length) } : content;
  const { damage, ...onnx } = await readOnnx(file, { isCostly: isRemote });
  return isRemote && onnx.unfinished ? undefined : { damage, onnx };
}

/** A file's entry: from its bytes where they are on this machine, else from an old lock, else from the LFS server. */
export async function entryFor(one: Lockable, locks: readonly FolderLock[]): Promise<LockEntry | undefined> {
  const { file, content, sha256, reader } = one;
  const { name, size, oid } = file;
  if (!sha256 || !size) {
    // Nothing shows that the file changed, as behind a link that is not followed.
    const own = locks.flatMap(({ entries }) => entries).find((entry) => entry.name === name);
    return own?.size === (size ?? own?.size) ? own : undefined;
  }
  const isRemote = Boolean(oid) && !content?.diskPath;
  const old = locks.map((lock) => lock.entryFor(one, reader)).find(Boolean);
  // Two releases in one team must not undo each other's work.
  if (old && isOfLaterRelease(old)) return { ...old, name };
  const kept = (!content || isRemote) && old?.recorded() ? { ...old, name } : undefined;
  if (!content || kept?.revision === REVISIONS[reader]) return kept;
  const recorded =
    reader === 'onnx'
      ? await recordGraph(content, isRemote)
      : reader === 'state'
        ? { damage: await damageOfSaved(content) }
        : await readWeights(name, content);
  return recorded ? entryOf({ name, sha256, size }, reader, recorded) : kept;
}
