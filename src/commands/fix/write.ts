import { renameSync, rmSync, type Stats, statfsSync, statSync, writeFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { DeepProgress } from '../../facts/deep/progress.js';
import { FIX_JOURNAL, temporaryName } from '../../facts/fix-files.js';
import { isOnlyMoved, type NewFile } from '../../sources/overlay.js';
import { sumOf } from '../../util/collections.js';
import { CannotRun, codeOf, messageOf } from '../../util/errors.js';
import { byteSize } from '../../util/words.js';
import { withSignalsDeferred } from '../signals.js';
import { fingerprintOf, finish, isBlocked, removeJournal, type Step, statsOf } from './journal.js';
import { outdatedLocks, refreshLocks } from './locks.js';

/** Its paths start at the model's folder. */
export interface Change extends NewFile {
  readonly path: string;
  /** Its origin when the change was planned. */
  readonly planned?: Stats;
}

const CHUNK_BYTES = 8 * 2 ** 20;

const sizeOf = ({ head, keptFrom, planned }: Change): number =>
  head.length + (planned && keptFrom !== undefined ? planned.size - keptFrom : 0);

function requireRoom(root: string, needed: number): void {
  const { bavail, bsize, blocks } = statfsSync(root);
  // Some network file systems give no figures.
  if (blocks && bavail * bsize < needed)
    throw new Error(`the new files need ${byteSize(needed)}, and the disk has ${byteSize(bavail * bsize)} free`);
}

function requireUnchanged(root: string, { path, origin, planned }: Change): void {
  if (statSync(dirname(join(root, path))).dev !== statSync(root).dev)
    throw new Error(`${path} is on another disk; fix its folder alone`);
  const now = origin === undefined ? undefined : statSync(join(root, origin));
  if (now?.size !== planned?.size || now?.mtimeMs !== planned?.mtimeMs) throw new Error(`${origin} changed meanwhile`);
}

async function copyRest(from: string, start: number, to: FileHandle, onCopied: (bytes: number) => void) {
  const [old, chunk] = [await open(from), Buffer.allocUnsafe(CHUNK_BYTES)];
  try {
    for (let at = start; ; ) {
      const { bytesRead } = await old.read(chunk, 0, chunk.length, at);
      if (!bytesRead) return;
      await to.writeFile(chunk.subarray(0, bytesRead));
      at += bytesRead;
      onCopied(bytesRead);
    }
  } finally {
    await old.close();
  }
}

/** A new file, so that no link, hard or symbolic, is written through. */
async function stage(root: string, name: string, change: Change, onCopied: (bytes: number) => void): Promise<void> {
  const { head, origin, keptFrom, planned } = change;
  const file = await open(join(root, name), 'wx', planned ? 0o600 : undefined);
  try {
    await file.writeFile(head);
    if (origin !== undefined && keptFrom !== undefined) await copyRest(join(root, origin), keptFrom, file, onCopied);
    const made = await file.stat();
    const isLink = origin !== undefined && statsOf(join(root, origin))?.isSymbolicLink();
    if (planned && !isLink && (made.uid !== planned.uid || made.gid !== planned.gid))
      await file.chown(planned.uid, planned.gid);
    // The file behind a link is often read-only for the sake of its store.
    if (planned) await file.chmod(isLink ? planned.mode | 0o200 : planned.mode);
    await file.sync();
  } finally {
    await file.close();
  }
}

function causeOf(error: unknown): string {
  const isOwnership = (error as NodeJS.ErrnoException).syscall === 'fchown';
  return isOwnership
    ? "a file's owner and group cannot be kept; run fix as its owner"
    : (codeOf(error) ?? messageOf(error));
}

/** Makes all the changes to one model or, if it throws before the journal is in place, none. Gives the locks that it refreshed. */
export async function writeChanges(
  cwd: string,
  shown: string,
  changes: readonly Change[],
  onProgress?: (progress: DeepProgress) => void,
): Promise<string[]> {
  const root = resolve(cwd, shown);
  const moves = changes.flatMap(({ path, origin = path }): Step | [] =>
    origin === path ? [] : { from: origin, to: path },
  );
  const written = changes.filter((change) => !isOnlyMoved(change));
  const totalBytes = sumOf(written, sizeOf);
  const journal = join(root, temporaryName(process.pid));

  async function prepare(stopIfSignalled: () => void): Promise<Step[]> {
    requireRoom(root, totalBytes);
    const steps = written.map(({ path, origin }, i) => ({
      from: temporaryName(process.pid, i),
      to: path,
      replaces: origin === undefined ? undefined : fingerprintOf(join(root, origin)),
    }));
    writeFileSync(journal, JSON.stringify([...moves, ...steps]), { flag: 'wx', flush: true });
    let doneBytes = 0;
    onProgress?.({ path: shown, doneBytes, totalBytes });
    for (const [i, change] of written.entries()) {
      await stage(root, temporaryName(process.pid, i), change, (bytes) => {
        stopIfSignalled();
        doneBytes += bytes;
        onProgress?.({ path: change.path, doneBytes, totalBytes });
      });
    }
    for (const change of changes) requireUnchanged(root, change);
    const fresh = steps.filter(({ to, replaces }) => !replaces && !moves.some(({ from }) => from === to));
    const blocked = [...moves, ...fresh].find((step) => isBlocked(root, step));
    if (blocked) throw new Error(`${blocked.to} is in the way`);
    renameSync(journal, join(root, FIX_JOURNAL));
    return [...moves, ...steps];
  }

  let outdated: string[] = [];
  await withSignalsDeferred(async (stopIfSignalled) => {
    const steps = await prepare(stopIfSignalled).catch((error: unknown) => {
      const own = [journal, ...written.map((_, i) => join(root, temporaryName(process.pid, i)))];
      for (const path of own) if (statsOf(path)?.isFile()) rmSync(path, { force: true });
      throw new CannotRun(`cannot write in ${shown} (${causeOf(error)}); it is as it was`);
    });
    try {
      const [changed] = finish(root, steps);
      if (changed) throw new Error(`${changed} changed meanwhile`);
      outdated = await outdatedLocks(cwd, shown, steps);
      if (!outdated.length) removeJournal(root);
    } catch (error) {
      throw new CannotRun(`cannot finish in ${shown} (${causeOf(error)}); nothing is lost, so run fix again`);
    }
  });
  // A signal may stop the hashing, and the journal then tells the next run to go on.
  const locks = await refreshLocks(cwd, outdated);
  if (outdated.length) removeJournal(root);
  return locks;
}
