import { dirname } from 'node:path';
import { CHECKSUMS_NAME, readChecksums } from '../../formats/checksums.js';
import { POINTER_BYTES, readPointer } from '../../formats/pointer.js';
import { decode } from '../../formats/text.js';
import { type GitTree, openGitTree } from '../../sources/git/tree.js';
import { downloadedHash } from '../../sources/hub/download-metadata.js';
import { repositoryRoot } from '../../sources/work-tree.js';
import { getOrInsert, groupBy } from '../../util/collections.js';
import { CannotRun, messageOf } from '../../util/errors.js';
import { folderOf, joinPath, nameOf, rebase } from '../../util/paths.js';
import type { StoredFile } from '../checkpoint.js';
import type { ModelFolder } from '../model-folder.js';
import type { Opened } from '../stored-files.js';
import type { ExpectedHash, ExpectedHashTrouble } from './deep.js';

/** The entries of a folder's SHA256SUMS that start with `prefix`, by the rest of their names. */
async function listedIn(folder: ModelFolder, prefix: string, troubles: ExpectedHashTrouble[]) {
  const { text, ...file } = await folder.text(CHECKSUMS_NAME);
  if (text === undefined && file.state !== 'absent') troubles.push({ code: 'unread', file });
  const { checksums, unreadLines } = readChecksums(text ?? '');
  if (unreadLines.length && !prefix) troubles.push({ code: 'lines', file, offsets: unreadLines });
  else if (text !== undefined && !checksums.length && !prefix) troubles.push({ code: 'empty', file });
  return checksums
    .filter(({ name }) => name.startsWith(prefix) && name !== CHECKSUMS_NAME)
    .map(({ name, sha256, offset }) => ({
      name: name.slice(prefix.length),
      expectedHash: { by: 'checksums', sha256, file: file.path, offset } as const,
    }));
}

/** By file name. A part of a pipeline may be listed in the folder above. */
export async function listedHashes(
  folder: ModelFolder,
  troubles: ExpectedHashTrouble[],
): Promise<Map<string, ExpectedHash[]>> {
  const { source, path } = folder;
  const entries = await listedIn(folder, '', troubles);
  const isInside = !/^\.\.?$/.test(nameOf(path));
  if (isInside && (await source.open(joinPath(folderOf(path), CHECKSUMS_NAME))).kind === 'file')
    entries.push(...(await listedIn(await folder.at('..'), `${nameOf(path)}/`, troubles)));
  const byName = groupBy(entries, ({ name }) => name);
  return new Map([...byName].map(([name, same]) => [name, same.map(({ expectedHash }) => expectedHash)]));
}

/** For files that `hf download --local-dir` wrote, and that nobody has written since. */
export function downloadHashes(files: readonly Opened[], troubles: ExpectedHashTrouble[]): Map<Opened, ExpectedHash> {
  const hashes = new Map<Opened, ExpectedHash>();
  const stale: StoredFile[] = [];
  for (const opened of files) {
    const { file, content } = opened;
    const recorded = !file.oid && content?.diskPath ? downloadedHash(content.diskPath) : undefined;
    if (recorded?.isStale) stale.push(file);
    else if (recorded) hashes.set(opened, { by: 'download', sha256: recorded.sha256 });
  }
  if (stale.length) troubles.push({ code: 'stale', files: stale });
  return hashes;
}

/** For files in a work tree, the LFS pointers that the git index has for them. */
export async function stagedHashes(files: readonly Opened[], troubles: ExpectedHashTrouble[]) {
  const expectedHashes = new Map<Opened, ExpectedHash>();
  const trees = new Map<string, GitTree>();
  try {
    for (const opened of files) {
      // With an oid, the content is from the store and not from the work tree.
      const diskPath = opened.file.oid ? undefined : opened.content?.diskPath;
      const root = diskPath && repositoryRoot(dirname(diskPath));
      if (!root) continue;
      const entry = await getOrInsert(trees, root, () => openGitTree({ root }, root, () => false)).open(
        rebase(diskPath, root, root),
      );
      if (entry.kind !== 'file' || entry.size >= POINTER_BYTES) continue;
      const { oid, size } = readPointer(decode(await entry.read(0, entry.size))) ?? {};
      if (oid) expectedHashes.set(opened, { by: 'pointer', sha256: oid, size });
    }
  } catch (error) {
    // A folder on disk can be linted where git is absent, or refuses the repository.
    if (!(error instanceof CannotRun)) throw error;
    troubles.push({ code: 'git', cause: messageOf(error) });
  } finally {
    for (const tree of trees.values()) tree.close?.();
  }
  return expectedHashes;
}
