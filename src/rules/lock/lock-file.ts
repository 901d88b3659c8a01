import { type Description, defineCheck, POLICY } from '../../engine/check.js';
import { fileFaultText } from '../../facts/faults.js';
import type { FolderLock } from '../../facts/folder-lock.js';
import { type Lockable, type LockedFolder, lockedFolder } from '../../facts/lockable.js';
import { isOfLaterRelease } from '../../formats/lock/lock.js';
import { isHubPath } from '../../util/paths.js';
import { LOCK_NAME } from '../../util/project.js';
import { nameList } from '../../util/ranges.js';
import { commandLine, pathArgument } from '../../util/shell.js';
import { invalidLock } from './rules.js';

export const lockAdvice = (folder: string): string =>
  `run \`${commandLine(['lock', pathArgument(isHubPath(folder) ? '.' : folder)])}\` where the weights are, and commit ${LOCK_NAME}`;

function whyUnusable({ file, text, fault }: FolderLock, help: string): Description | undefined {
  const at = { file: file.path, offset: fault?.offset };
  const unused = (cause: string): string => `${LOCK_NAME} ${cause}, so none of it is used`;
  if (fault) return { at, message: unused(fault.cause), help: fault.kind === 'newer' ? 'upgrade shard-lint' : help };
  if (file.fault) return { at, message: unused(fileFaultText(file.fault)), help };
  if (text !== undefined || !file.standIn) return undefined;
  return {
    at,
    message: unused(`is a ${file.standIn} pointer`),
    help: 'commit it as plain text, which reviewers can read',
  };
}

function staleAmong({ lock, files }: LockedFolder): Lockable[] {
  const byName = new Map(lock.entries.map((entry) => [entry.name, entry]));
  const used = new Set(files.flatMap((one) => [lock.entryFor(one), byName.get(one.file.name)]));
  const hasOrphan = lock.entries.some((entry) => !used.has(entry) && !isOfLaterRelease(entry));
  return files.filter((one) => {
    const { file, content, sha256, reader } = one;
    const own = byName.get(file.name);
    if (!sha256) return content && own && own.size !== file.size;
    // `lock` leaves out most files of other formats.
    if (reader === 'other' && !own) return false;
    // Expanding an entry is worth it only where it is needed.
    const isKnown = content ? lock.entryFor(one, reader) : lock.recordOf(one, reader);
    // A pointer that nobody could record is a skip, as with no lock.
    return !isKnown && (own || hasOrphan || content);
  });
}

export const lockFileCheck = defineCheck({
  rule: invalidLock,
  what: 'the lock',
  impacts: [POLICY],
  appliesTo: () => true,
  needs: { lockedFolder },
  *run({ checkpoint, lockedFolder }) {
    const { lock } = lockedFolder;
    const help = lockAdvice(checkpoint.folder);
    const unusable = whyUnusable(lock, help);
    // No loader opens the lock, so nothing about it is an error.
    if (unusable) return yield { ...unusable, subject: 'unusable', unproven: true };
    const stale = staleAmong(lockedFolder).map(({ file }) => file.name);
    if (!stale.length) return;
    yield {
      subject: 'stale',
      items: stale,
      unproven: true,
      message: `${LOCK_NAME} is out of date: no entry matches ${nameList(stale)}`,
      help,
      at: { file: lock.file.path, offset: lock.entries.find(({ name }) => name === stale[0])?.offset },
    };
  },
});
