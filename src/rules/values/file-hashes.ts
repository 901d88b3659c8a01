import { defineCheck, loadsWrong, POLICY, type Problem } from '../../engine/check.js';
import { deepReading } from '../../facts/deep/deep.js';
import type { DeepFile, ExpectedHash } from '../../facts/deep/types.js';
import { roleOf } from '../../facts/roles.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { agree } from '../../util/words.js';
import { unreadFiles } from './facts.js';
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

const holdsWeights = ({ isShard, name }: DeepFile): boolean =>
  isShard || ['weights', 'otherWeights'].includes(roleOf(nameOf(name)) ?? '');

const isResized = ({ size }: DeepFile, expectedHash: ExpectedHash): boolean =>
  expectedHash.by === 'pointer' && expectedHash.size !== size;

/** The first expected hash that a file does not have, so that the file gets one finding. */
function mismatchOf(file: DeepFile): Mismatch[] {
  const sha256 = file.scan?.sha256;
  const failed = file.expectedHashes.filter((expectedHash) =>
    sha256 ? expectedHash.sha256 !== sha256 : !file.obstacle && isResized(file, expectedHash),
  );
  // A pointer's oid can be compared with a list without the object.
  const unlike =
    sha256 || !file.oid ? [] : file.expectedHashes.filter((expectedHash) => expectedHash.sha256 !== file.oid);
  const all = [...failed, ...unlike];
  const expectedHash = all.find((one) => !isResized(file, one)) ?? all[0];
  // People edit small files, and a sound file of another size was saved anew.
  return expectedHash ? [{ file, expectedHash, isCertain: holdsWeights(file) && !isResized(file, expectedHash) }] : [];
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
    impacts: files.some(holdsWeights) ? undefined : [POLICY],
    unproven: !isCertain,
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

export const fileHashes = defineCheck({
  rule: hashMismatch,
  what: 'the hashes of the files',
  impacts: [loadsWrong('any')],
  appliesTo: () => true,
  needs: { deep: deepReading },
  *run({ deep: { files, skips } }) {
    const groups = groupBy(
      files.flatMap(mismatchOf),
      ({ expectedHash, isCertain }) => `${expectedHash.by} ${isCertain}`,
    );
    for (const alike of groups.values()) yield problemOf(alike);
    yield* skips;
    yield* unreadFiles(
      'hashes',
      files.filter(({ expectedHashes, oid }) => expectedHashes.length || oid),
    );
  },
});
