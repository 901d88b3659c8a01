import { readFileSync, type Stats, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** The commit, the ETag and the time. Only a file in LFS or Xet has a SHA-256 as its ETag. */
const METADATA = /^\w*\r?\n([0-9a-f]{64})\r?\n(\d+(?:\.\d+)?)\s*$/;
const MAX_METADATA_BYTES = 1000;
/** huggingface_hub allows as much for a file system's coarse clock. */
const CLOCK_SLACK_MS = 1000;
/** The metadata is written right after the file's last byte. */
const MAX_WRITE_DELAY_MS = 60_000;

/** The file was written later, or an older one was moved into its place and kept its time. */
function isReplaced({ mtimeMs, ctimeMs }: Stats, recordedMs: number): boolean {
  const latest = recordedMs + CLOCK_SLACK_MS;
  return mtimeMs > latest || (ctimeMs > latest && mtimeMs < recordedMs - MAX_WRITE_DELAY_MS);
}

function readMetadata(path: string, file: string) {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_METADATA_BYTES) return undefined;
    const [, sha256, seconds] = METADATA.exec(readFileSync(path, 'utf8')) ?? [];
    return sha256 ? { sha256, isStale: isReplaced(statSync(file), Number(seconds) * 1000) } : undefined;
  } catch {
    // No loader needs the metadata, so it is no error if it cannot be read.
    return undefined;
  }
}

/** The SHA-256 that `hf download --local-dir` recorded for a file, in its folder or one above. */
export function downloadedHash(file: string): { sha256: string; isStale: boolean } | undefined {
  for (let folder = dirname(file); ; folder = dirname(folder)) {
    const found = readMetadata(join(folder, '.cache/huggingface/download', `${relative(folder, file)}.metadata`), file);
    if (found || folder === dirname(folder)) return found;
  }
}
