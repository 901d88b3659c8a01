import { decode } from './text.js';
/** What a version control system keeps in place of a large file. */
export interface Pointer {
  readonly system: 'Git LFS' | 'git-annex' | 'DVC' | 'Xet';
  /** Of the real file, where the pointer gives it. */
  readonly size?: number;
  /** The SHA-256 of the real file, for Git LFS. */
  readonly oid?: string;
  /** The same from a key of git-annex, which no LFS store or server knows. */
  readonly annexHash?: string;
}

/** No pointer is longer. */
export const POINTER_BYTES = 1024;

const LFS_VERSION = String.raw`https://(?:git-lfs|hawser)\.github\.com/spec/v1|http://git-media\.io/v/2`;
/** The three lines, after the extensions are taken out. git-lfs reads the size as a signed integer. */
const LFS_POINTER = new RegExp(String.raw`^version (?:${LFS_VERSION})\noid sha256:([0-9a-f]{64})\nsize (\+?\d+|-0+)$`);
const EXTENSION_KEY = /^ext-\d-\w[^ ]*(?= )/;
/** Go's white space, unlike JavaScript's, has U+0085 and no byte-order mark. */
const OUTER_SPACE = /^(?:[^\S\ufeff]|\x85)+|(?:[^\S\ufeff]|\x85)+$/g;

const sizeIn = (text: string, pattern: RegExp): number | undefined => {
  const size = pattern.exec(text)?.[1];
  return size === undefined ? undefined : Number(size);
};

/** Accepts just what `git lfs pointer --check` does. Whatever else git-lfs is given, it checks out as it stands. */
function readLfsPointer(content: string): Pointer | undefined {
  const lines = content.replace(OUTER_SPACE, '').split(/\r?\n/).filter(Boolean);
  // An extension may stand anywhere but last. Of two with one key, the later counts.
  const extensions = new Map<string, string>();
  const others = lines.filter((line, i) => {
    const key = i < lines.length - 1 ? EXTENSION_KEY.exec(line)?.[0] : undefined;
    if (key) extensions.set(key, line.slice(key.length + 1));
    return !key;
  });
  const [, oid, size] = LFS_POINTER.exec(others.join('\n')) ?? [];
  if (!oid || !size || BigInt(size) >= 2n ** 63n) return undefined;
  if (!extensions.size) return { system: 'Git LFS', oid, size: Math.abs(Number(size)) };
  const priorities = new Set([...extensions.keys()].map((key) => key.split('-')[1]));
  const areSound = [...extensions.values()].every((value) => /^sha256:[0-9a-f]{64}$/.test(value));
  // An extension transforms the bytes, so the object is not the file.
  return areSound && priorities.size === extensions.size ? { system: 'Git LFS' } : undefined;
}

/** Recognises a pointer by its content. */
export function readPointer(content: string): Pointer | undefined {
  const lfs = content.includes('sha256:') ? readLfsPointer(content) : undefined;
  if (lfs) return lfs;
  const text = content.trim().replaceAll('\r\n', '\n');
  if (text.startsWith('# xet version')) return { system: 'Xet', size: sizeIn(text, /^filesize = (\d+)$/m) };
  return text.startsWith('/annex/objects/') ? readAnnexLink(text) : undefined;
}

export function readAnnexLink(target: string): Pointer | undefined {
  if (!target.includes('/annex/objects/')) return undefined;
  const annexHash = /\/SHA256E?-s\d+--([0-9a-f]{64})(?:\.[^/]*)?$/.exec(target)?.[1];
  const size = sizeIn(target, /\/[A-Z0-9_]+-s(\d+)-[^/]*$/);
  return { system: 'git-annex', size, ...(annexHash && { annexHash }) };
}

/** Reads a `.dvc` file. A size counts only when the file tracks one output, and that is not a folder. */
export function readDvcEntry(text: string): Pointer | undefined {
  if (!/^outs:/m.test(text)) return undefined;
  const isOneFile = text.match(/^[ -]+path:/gm)?.length === 1 && !/nfiles:|\.dir\b/.test(text);
  return { system: 'DVC', size: isOneFile ? sizeIn(text, /^[ -]+size: (\d+)\s*$/m) : undefined };
}

/** The pointer that a file holds, if it is small enough to be one. */
export const pointerIn = async (file: { size: number; read(start: number, length: number): Promise<Uint8Array> }) =>
  file.size < POINTER_BYTES ? readPointer(decode(await file.read(0, file.size))) : undefined;
