import { folderOf, nameOf } from '../util/paths.js';
import type { Entry, Source } from './source.js';

/** A file as a fix leaves it: `head`, and then the bytes of its origin from `keptFrom` on. */
export interface NewFile {
  /** The path that it has now, unless it is new. */
  readonly origin?: string;
  readonly head: Uint8Array;
  readonly keptFrom?: number;
}

/** By path. Null is a file that has moved away. */
export type Overlay = ReadonlyMap<string, NewFile | null>;

export const isOnlyMoved = ({ head, keptFrom }: NewFile): boolean => !head.length && keptFrom === 0;

async function entryOf(source: Source, file: NewFile): Promise<Entry> {
  const { origin, head, keptFrom } = file;
  if (origin === undefined || keptFrom === undefined)
    return { kind: 'file', size: head.length, read: async (start, length) => head.subarray(start, start + length) };
  const old = await source.open(origin);
  if (old.kind !== 'file' || isOnlyMoved(file)) return old;
  async function read(start: number, length: number): Promise<Uint8Array> {
    const fresh = head.subarray(start, start + length);
    if (fresh.length === length || old.kind !== 'file') return fresh;
    const offset = (keptFrom ?? 0) + start + fresh.length - head.length;
    return Buffer.concat([fresh, await old.read(offset, length - fresh.length)]);
  }
  return { kind: 'file', size: head.length + old.size - keptFrom, read };
}

/** A source as it would be after some changes. */
export function openOverlay(source: Source, overlay: Overlay): Source {
  return {
    ...source,
    unrestricted: undefined,
    async list(folder) {
      const listing = await source.list(folder);
      const files = new Set(listing.files);
      for (const [path, file] of overlay) if (folderOf(path) === folder) files[file ? 'add' : 'delete'](nameOf(path));
      return { ...listing, files: [...files] };
    },
    async open(path) {
      const file = overlay.get(path);
      if (file === undefined) return source.open(path);
      return file ? entryOf(source, file) : { kind: 'absent' };
    },
  };
}
