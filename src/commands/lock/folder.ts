import { existsSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import pMap from 'p-map';
import { checkpointsAt, listedPaths } from '../../facts/discover.js';
import type { FolderLock } from '../../facts/folder-lock.js';
import { type Lockable, lockablesIn } from '../../facts/lockable.js';
import { type ModelFolder, openFolder } from '../../facts/model-folder.js';
import { maxBytesOf } from '../../facts/roles.js';
import { WITHHELD } from '../../facts/unread.js';
import { isOfLaterRelease, type LockEntry } from '../../formats/lock/lock.js';
import { newerVersionIn, readLock } from '../../formats/lock/read.js';
import { lockText } from '../../formats/lock/write.js';
import { decode } from '../../formats/text.js';
import { formatByName } from '../../formats/weights/read.js';
import { magicOf } from '../../formats/weights/wrong-format.js';
import { ignoredAmong } from '../../sources/git/history.js';
import { isInHubCache } from '../../sources/linted-tree.js';
import { repositoryRoot } from '../../sources/work-tree.js';
import { namesOf } from '../../util/collections.js';
import { CannotRun, codeOf, unlessUnreadable } from '../../util/errors.js';
import { joinPath, rebase } from '../../util/paths.js';
import { LOCK_NAME } from '../../util/project.js';
import { replaceFile } from '../replace-file.js';
import type { Workspace } from '../select/workspace.js';
import { entryFor } from './entries.js';
import type { Hasher } from './hashes.js';

const CONCURRENT_READS = 8;

export interface LockResult {
  readonly path: string;
  /** `stale` is only for a check. `unstaged`: the disk is right, and the git index is not. */
  readonly outcome: 'unchanged' | 'written' | 'removed' | 'stale' | 'unstaged';
  readonly entries: number;
  /** Files that belong in the lock, whose content could not be had. */
  readonly unrecorded: readonly Lockable[];
  /** The names that git ignores: the lock's own, or those of files that were left out for it. */
  readonly ignored: readonly string[];
}

/** Throws for a lock that may be sound, and that writing would destroy. */
async function oldLockIn(folder: ModelFolder): Promise<FolderLock | undefined> {
  const lock = await folder.lock();
  if (!lock) return undefined;
  const { path, standIn, isWithheld, fault } = lock.file;
  const entry = fault?.code === 'too-large' && !standIn ? await folder.source.open(path) : undefined;
  const { kind, cause } =
    (entry?.kind === 'file' ? newerVersionIn(decode(await entry.read(0, 1024))) : lock.fault) ?? {};
  if (kind === 'newer') throw new CannotRun(`${path} ${cause}; upgrade shard-lint`);
  if (isWithheld) throw new CannotRun(`${path} ${WITHHELD}; delete the link first`);
  if (standIn && lock.text === undefined)
    throw new CannotRun(`${path} is a ${standIn} pointer; fetch or delete it first`);
  return lock;
}

/** What git ignores is in no clone, so its entry would look stale there. */
function ignoredIn(folder: string, names: readonly string[]): string[] {
  const root = repositoryRoot(folder);
  if (!root) return [];
  const paths = [LOCK_NAME, ...names].map((name) => rebase(name, folder, root));
  try {
    const ignored = ignoredAmong({ root }, paths).map((path) => rebase(path, root, folder));
    return ignored.includes(LOCK_NAME) ? [LOCK_NAME] : ignored;
  } catch (error) {
    return unlessUnreadable(error) ?? [];
  }
}

/** PyTorch may have written any `.bin`. Of OpenVINO's and others' nothing is read, so they are not worth hashing. */
const isArchive = async ({ content }: Lockable): Promise<boolean> =>
  content !== undefined && magicOf(await content.read(0, Math.min(content.size, 9))) === 'zip';

async function filesToLock(folder: ModelFolder, old?: FolderLock): Promise<Lockable[]> {
  const { source, path, names } = folder;
  const listed: string[] = [];
  for (const ref of await checkpointsAt(source, path, names)) {
    const shards = await listedPaths(source, ref);
    for (const shard of shards) listed.push(shard.slice(joinPath(path, '').length));
    if (ref.form !== 'indexed' || shards.length) continue;
    // The index is a pointer or damaged, so the old lock must say where its shards are.
    for (const { name, reader } of old?.entries ?? []) if (reader === formatByName(name)) listed.push(name);
  }
  const [files, shards]: [Lockable[], Set<string>] = [[], new Set(listed)];
  for (const one of await lockablesIn(folder, listed)) {
    const { name, state, isWithheld } = one.file;
    if (state !== 'file' && state !== 'stand-in' && !isWithheld) continue;
    if (one.reader !== 'other' || shards.has(name) || old?.entryFor(one) || (await isArchive(one))) files.push(one);
  }
  return files;
}

/** The text of a lock, or undefined if it would hold nothing. */
function textOf(entries: readonly LockEntry[], path: string): string | undefined {
  if (!entries.length) return undefined;
  const text = lockText(entries);
  const cause = text.length > maxBytesOf(LOCK_NAME) ? 'is past the limit of its size' : readLock(text).fault?.cause;
  if (cause) throw new CannotRun(`${path} was not written, since the new one ${cause}`);
  return text;
}

/** By its entries, since git may check a lock out with CRLF, and an editor or a hook may touch its white space. */
const holds = (lock: FolderLock | undefined, text: string | undefined): boolean =>
  text === undefined ? !lock : lock !== undefined && !lock.fault && lockText(lock.entries) === text;

async function write(cwd: string, path: string, text: string | undefined): Promise<void> {
  const file = resolve(cwd, path);
  if (isInHubCache(file))
    throw new CannotRun(`${path} would lie in the Hub cache; download the model into a folder first`);
  if (!existsSync(resolve(file, '..')))
    throw new CannotRun(`cannot write ${path}, since its folder is not checked out`);
  if (text !== undefined) return replaceFile(cwd, path, text);
  try {
    rmSync(file);
  } catch (error) {
    throw new CannotRun(`cannot remove ${path} (${codeOf(error)})`);
  }
}

/** Brings the lock of one folder up to date with the disk or the git index, or with `check` says whether it is. */
export async function lockFolder(
  { cwd, disk, local }: Workspace,
  folderPath: string,
  { hasher, check }: { hasher: Hasher; check?: boolean },
): Promise<LockResult> {
  const path = joinPath(folderPath, LOCK_NAME);
  const folder = await openFolder(local, folderPath);
  const stored = await oldLockIn(folder);
  const onDisk = local === disk ? stored : await oldLockIn(await openFolder(disk, folderPath));
  const locks = [stored, onDisk].filter((lock) => lock !== undefined);
  const found = await filesToLock(folder, stored);
  const ignored = ignoredIn(resolve(cwd, folderPath), namesOf(found.map(({ file }) => file)));
  const files = await hasher.withHashes(found.filter(({ file }) => !ignored.includes(file.name)));
  const made = await pMap(files, (one) => entryFor(one, locks), { concurrency: CONCURRENT_READS });
  const names = new Set(files.map(({ file }) => file.name));
  // A later release may record files that this one does not read.
  const foreign = (stored?.fault ? [] : (stored?.entries ?? [])).filter(
    (entry) => isOfLaterRelease(entry) && !names.has(entry.name) && folder.names.includes(entry.name),
  );
  const entries = [...made.filter((entry) => entry !== undefined), ...foreign];
  const text = textOf(entries, path);
  const unrecorded = files.filter((_, i) => !made[i]);
  const result = { path, entries: entries.length, unrecorded, ignored };
  if (holds(stored, text)) return { ...result, outcome: 'unchanged' };
  if (check) return { ...result, outcome: 'stale' };
  if (holds(onDisk, text)) return { ...result, outcome: 'unstaged' };
  await write(cwd, path, text);
  return { ...result, outcome: text === undefined ? 'removed' : 'written' };
}
