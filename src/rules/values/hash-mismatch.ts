import type { Outcome } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import { type DeepFile, deepReading, type ExpectedHash, type ExpectedHashTrouble } from '../../facts/deep/deep.js';
import { roleOf } from '../../facts/roles.js';
import { unreadFile } from '../../facts/unread.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { agree, count } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { unreadFiles } from './reading.js';
import { hashMismatch } from './rules.js';

interface Mismatch {
  readonly file: DeepFile;
  readonly expectedHash: ExpectedHash;
  readonly isCertain: boolean;
}

const DOWNLOAD_AGAIN = 'download again, with the option --force-download';

const HASH_SOURCES: Readonly<Record<ExpectedHash['by'], { readonly source: string; readonly help: string }>> = {
  'lfs-store': {
    source: 'the name in the LFS store',
    help: 'run `git lfs fsck`, which sets damaged objects aside, and then `git lfs pull`',
  },
  'hub-cache': { source: 'the name in the Hub’s cache', help: DOWNLOAD_AGAIN },
  download: {
    source: 'the one that `hf download` recorded',
    help: DOWNLOAD_AGAIN,
  },
  pointer: {
    source: 'the LFS pointer in git',
    help: 'if the change is meant, stage the file; otherwise restore it from git',
  },
  checksums: { source: 'SHA256SUMS', help: 'download or copy again; if the change is meant, write SHA256SUMS again' },
};

const isResized = ({ size }: DeepFile, expectedHash: ExpectedHash): boolean =>
  expectedHash.by === 'pointer' && expectedHash.size !== size;

/** The first voucher that a file fails: one cause, however many vouch for it. */
function mismatchOf(file: DeepFile): Mismatch[] {
  const sha256 = file.scan?.sha256;
  const failed = file.expectedHashes.filter((expectedHash) =>
    sha256 ? expectedHash.sha256 !== sha256 : !file.obstacle && isResized(file, expectedHash),
  );
  // A pointer's oid can be held against a list without the object.
  const unlike =
    sha256 || !file.oid ? [] : file.expectedHashes.filter((expectedHash) => expectedHash.sha256 !== file.oid);
  const all = [...failed, ...unlike];
  const expectedHash = all.find((one) => !isResized(file, one)) ?? all[0];
  const holdsWeights = file.isShard || ['weights', 'otherWeights'].includes(roleOf(nameOf(file.name)) ?? '');
  // People edit small files, and a sound file of another size was saved anew.
  return expectedHash ? [{ file, expectedHash, isCertain: holdsWeights && !isResized(file, expectedHash) }] : [];
}

function problemOf(mismatches: readonly [Mismatch, ...Mismatch[]]): Problem {
  const [{ file, expectedHash, isCertain }] = mismatches;
  const files = mismatches.map((mismatch) => mismatch.file);
  const found = file.scan?.sha256 ?? file.oid;
  const digests =
    files.length === 1 && found ? ` (${found.slice(0, 12)}…, not ${expectedHash.sha256.slice(0, 12)}…)` : '';
  const { source, help } = HASH_SOURCES[expectedHash.by];
  const tensors = files.flatMap(({ scan }) => namesOf(scan?.tensors ?? []));
  const isStored = ['lfs-store', 'hub-cache', 'download'].includes(expectedHash.by);
  return {
    subject: `${expectedHash.by}: ${namesOf(files)}`,
    severity: isCertain ? undefined : 'warning',
    message: `the SHA-256 of ${nameList(namesOf(files), 2)} differs from ${source}${digests}, so ${agree(files.length, 'it was', 'they were')} damaged or changed since; no loader notices`,
    help,
    at:
      expectedHash.by === 'checksums'
        ? { file: expectedHash.file, offset: expectedHash.offset, length: 64 }
        : { file: file.path },
    // Elsewhere the change may be meant, and what is wrong with the new values still matters.
    explains: isStored ? [{ about: 'values', tensors }] : undefined,
  };
}

function troubleOutcome(trouble: ExpectedHashTrouble): Outcome {
  if (trouble.code === 'git') return { unread: `hashes against the LFS pointers in git: ${trouble.cause}` };
  if (trouble.code === 'stale')
    return {
      unread: `the hashes that \`hf download\` recorded for ${nameList(namesOf(trouble.files), 2)}: written since the download`,
    };
  if (trouble.code === 'empty') return { unread: `the listed hashes: ${trouble.file.name} lists no file` };
  if (trouble.code !== 'lines') return unreadFile(trouble.file, 'the listed hashes');
  const { file, offsets } = trouble;
  return {
    subject: 'unread lines',
    severity: 'warning',
    message: `${count(offsets.length, 'line')} of ${file.name} ${agree(offsets.length, 'is not a SHA-256 and a name, so it vouches', 'are not a SHA-256 and a name, so they vouch')} for nothing`,
    help: 'write the file with sha256sum, as UTF-8',
    at: { file: file.path, offset: offsets[0] },
  };
}

export const hashMismatchCheck = legacyCheck({
  rule: hashMismatch,
  needs: [],
  asks: { deep: deepReading },
  appliesTo: () => true,
  *check({ deep }) {
    if (!deep) return;
    const mismatches = deep.files.flatMap(mismatchOf);
    for (const alike of groupBy(
      mismatches,
      ({ expectedHash, isCertain }) => `${expectedHash.by} ${isCertain}`,
    ).values())
      yield problemOf(alike);
    yield* deep.troubles.map(troubleOutcome);
    yield* unreadFiles(
      'hashes',
      deep.files.filter(({ expectedHashes, oid }) => expectedHashes.length || oid),
    );
  },
});
