import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cacheFolderOf, type HubModel } from '../../formats/hub-names.js';
import { hubCacheFolder } from './account.js';

const COMMIT = /^[0-9a-f]{7,64}$/;
/** It comes from a model's files, so no part of it may climb. */
const REF = /^\w[\w.-]*(\/\w[\w.-]*)*$/;
const MAX_REF_BYTES = 200;

function commitOf(stored: string, revision: string): string | undefined {
  if (revision.length > MAX_REF_BYTES || !REF.test(revision)) return undefined;
  const ref = join(stored, 'refs', revision);
  try {
    const stats = statSync(ref);
    return stats.isFile() && stats.size <= MAX_REF_BYTES ? readFileSync(ref, 'utf8').trim() : undefined;
  } catch {
    // A commit has no ref.
    return revision;
  }
}

/** Where huggingface_hub keeps a revision of a model, if it has downloaded any of it. */
export function cachedSnapshot({ repository, revision }: HubModel): { folder: string; commit: string } | undefined {
  const stored = resolve(hubCacheFolder(), cacheFolderOf(repository));
  const commit = commitOf(stored, revision || 'main') ?? '';
  return COMMIT.test(commit) ? { folder: join(stored, 'snapshots', commit), commit } : undefined;
}
