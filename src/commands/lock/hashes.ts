import { dirname } from 'node:path';
import type { DeepProgress } from '../../facts/deep/progress.js';
import type { Opened } from '../../facts/stored-files.js';
import { pointerIn } from '../../formats/pointer.js';
import { unchangedOnDisk } from '../../sources/git/history.js';
import { type GitTree, openGitTree } from '../../sources/git/tree.js';
import { scanFiles } from '../../sources/scan/scan.js';
import type { Content } from '../../sources/source.js';
import { repositoryRoot } from '../../sources/work-tree.js';
import { getOrInsert } from '../../util/collections.js';
import { unlessUnreadable } from '../../util/errors.js';
import { sha256 } from '../../util/hash.js';
import { folderOf, rebase } from '../../util/paths.js';

/** Below this, starting threads costs more than hashing. */
const MIN_THREADED_BYTES = 16_000_000;

export interface Hasher {
  /** The same files of one folder, each with its SHA-256 if it has content. */
  withHashes<File extends Opened>(files: readonly File[]): Promise<File[]>;
  close(): void;
}

export function openHasher(onProgress?: (progress: DeepProgress) => void): Hasher {
  const indexes = new Map<string, { tree: GitTree; unchanged: ReadonlySet<string> }>();

  /** git-lfs hashed the file when it was added, and git knows whether it was written since. */
  async function stagedHash({ diskPath, size }: Content): Promise<string | undefined> {
    const root = diskPath && repositoryRoot(dirname(diskPath));
    if (!root) return undefined;
    const { tree, unchanged } = getOrInsert(indexes, root, () => ({
      unchanged: unchangedOnDisk({ root }),
      tree: openGitTree({ root }, root, () => false),
    }));
    const path = rebase(diskPath, root, root);
    const entry = unchanged.has(path) ? await tree.open(path) : undefined;
    const pointer = entry?.kind === 'file' ? await pointerIn(entry) : undefined;
    return pointer?.size === size ? (pointer.oid ?? pointer.annexHash) : undefined;
  }

  return {
    async withHashes(files) {
      const hashes = new Map<Opened, string | undefined>();
      const large: { one: Opened; path: string; content: Content; wantsHash: true }[] = [];
      for (const one of files) {
        const { file, content } = one;
        if (one.sha256 || !content) continue;
        if (content.size < MIN_THREADED_BYTES) hashes.set(one, sha256(await content.read(0, content.size)));
        // A folder can be locked where git is absent, or refuses the repository.
        else hashes.set(one, await stagedHash(content).catch(unlessUnreadable));
        if (!hashes.get(one)) large.push({ one, path: file.path, content, wantsHash: true });
      }
      const path = folderOf(large[0]?.path ?? '');
      const scans = await scanFiles(large, {
        onProgress: (doneBytes, totalBytes) => onProgress?.({ path, doneBytes, totalBytes }),
      });
      for (const [i, { one }] of large.entries()) hashes.set(one, scans[i]?.sha256);
      return files.map((one) => ({ ...one, sha256: one.sha256 ?? hashes.get(one) }));
    },
    close() {
      for (const { tree } of indexes.values()) tree.close?.();
    },
  };
}
