import { EMPTY_LISTING, listingsOf } from './listings.js';
import type { Source } from './source.js';

/** A file that starts with `head`, and is zeros from there to `size`. */
export interface SparseFile {
  readonly head: Uint8Array;
  readonly size: number;
}

export function openMemory(files: ReadonlyMap<string, SparseFile>): Source {
  const listings = listingsOf(files.keys());
  return {
    list: async (folder) => listings.get(folder) ?? EMPTY_LISTING,
    async open(path) {
      const file = files.get(path);
      if (!file) return { kind: listings.has(path) ? 'folder' : 'absent' };
      async function read(start: number, length: number): Promise<Uint8Array> {
        const bytes = Buffer.alloc(length);
        bytes.set(file?.head.subarray(start, start + length) ?? []);
        return bytes;
      }
      return { kind: 'file', size: file.size, read };
    },
  };
}
