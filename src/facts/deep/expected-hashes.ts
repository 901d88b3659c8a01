import { CHECKSUMS_NAME, readChecksums } from '../../formats/checksums.js';
import { downloadedHash } from '../../sources/hub/download-metadata.js';
import { objectsInGit } from '../../sources/lfs/in-git.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { folderOf, joinPath, nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import type { StoredFile } from '../checkpoint.js';
import type { ModelFolder } from '../model-folder.js';
import type { Opened } from '../stored-files.js';
import { type Unread, unreadFile } from '../unread.js';
import type { ExpectedHash } from './types.js';

/** The entries of a folder's SHA256SUMS that start with `prefix`, by the rest of their names. */
async function listedIn(folder: ModelFolder, prefix: string, skips: Unread[]) {
  const { text, ...file } = await folder.text(CHECKSUMS_NAME);
  const what = 'the listed hashes';
  if (text === undefined && file.state !== 'absent') skips.push(unreadFile(file, what));
  const { checksums, unreadLines: offsets } = readChecksums(text ?? '');
  if (text !== undefined && !checksums.length && !offsets.length && !prefix)
    skips.push({ what, unread: `${file.name} lists no file` });
  const entries = checksums
    .filter(({ name }) => name.startsWith(prefix) && name !== CHECKSUMS_NAME)
    .map(({ name, sha256, offset }) => ({
      name: name.slice(prefix.length),
      expectedHash: { by: 'checksums', sha256, file: file.path, offset } as const,
    }));
  return { entries, malformed: offsets.length ? { file, offsets } : undefined };
}

/** By file name. A part of a pipeline may be listed in the folder above. */
export async function listedHashes(folder: ModelFolder, skips: Unread[]) {
  const { source, path } = folder;
  const { entries, malformed } = await listedIn(folder, '', skips);
  const isInside = !/^\.\.?$/.test(nameOf(path));
  if (isInside && (await source.open(joinPath(folderOf(path), CHECKSUMS_NAME))).kind === 'file')
    entries.push(...(await listedIn(await folder.at('..'), `${nameOf(path)}/`, skips)).entries);
  const byName = groupBy(entries, ({ name }) => name);
  const listed = new Map([...byName].map(([name, same]) => [name, same.map(({ expectedHash }) => expectedHash)]));
  return { listed, malformed };
}

/** For files that `hf download --local-dir` wrote, and that nobody has written since. */
export function downloadHashes(files: readonly Opened[], skips: Unread[]): Map<Opened, ExpectedHash> {
  const hashes = new Map<Opened, ExpectedHash>();
  const stale: StoredFile[] = [];
  for (const opened of files) {
    const { file, content } = opened;
    const recorded = !file.oid && content?.diskPath ? downloadedHash(content.diskPath) : undefined;
    if (recorded?.isStale) stale.push(file);
    else if (recorded) hashes.set(opened, { by: 'download', sha256: recorded.sha256 });
  }
  const what = `the hashes that \`hf download\` recorded for ${nameList(namesOf(stale), 2)}`;
  if (stale.length) skips.push({ what, unread: 'written since the download' });
  return hashes;
}

/** For files in a work tree, the LFS pointers that the git index has for them. */
export async function stagedHashes(files: readonly Opened[], skips: Unread[]): Promise<Map<Opened, ExpectedHash>> {
  // With an oid, the content is from the store and not from the work tree.
  const pathOf = ({ file, content }: Opened) => (file.oid ? undefined : content?.diskPath);
  const { objects, failure } = await objectsInGit(files.flatMap((opened) => pathOf(opened) ?? []));
  if (failure) skips.push({ what: 'hashes against the LFS pointers in git', unread: failure });
  const hashes = new Map<Opened, ExpectedHash>();
  for (const opened of files) {
    const object = objects.get(pathOf(opened) ?? '');
    if (object) hashes.set(opened, { by: 'pointer', sha256: object.oid, size: object.size });
  }
  return hashes;
}
