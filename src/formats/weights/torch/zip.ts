import { LIMITS } from '../../limits.js';
import { readBuffer, u64At } from '../cursor.js';
import { Refusal } from '../damage.js';
import type { Ranges } from '../format.js';

export interface ZipEntry {
  readonly name: string;
  readonly isCompressed: boolean;
  readonly packedBytes: number;
  readonly bytes: number;
  /** Of its local header. */
  readonly offset: number;
}

const SIGNATURES = { local: 0x04034b50, entry: 0x02014b50, end64: 0x06064b50, locator: 0x07064b50 };
const LENGTHS = { local: 30, entry: 46, end: 22, end64: 56, locator: 20 };
/** The end record, with the longest comment after it and the zip64 records before it. */
const TAIL = LENGTHS.end64 + LENGTHS.locator + LENGTHS.end + 0xffff;
const SEE_ZIP64 = 0xffffffff;

const refuse = (): never => {
  throw new Refusal({ code: 'bad-zip' });
};

/** The same file, with a range that has been read served from memory. */
export const withRange = (file: Ranges, from: number, bytes: Buffer): Ranges => ({
  size: file.size,
  read: async (start, length) =>
    start >= from && start + length <= from + bytes.length
      ? bytes.subarray(start - from, start - from + length)
      : file.read(start, length),
});

const readWithin = (file: Ranges, start: number, length: number): Promise<Buffer> =>
  start + length > file.size ? refuse() : readBuffer(file, start, length);

/** The entries of the central directory, in its order. */
export async function readDirectory(whole: Ranges): Promise<ZipEntry[]> {
  const tailStart = Math.max(whole.size - TAIL, 0);
  const tail = await readBuffer(whole, tailStart, whole.size - tailStart);
  const file = withRange(whole, tailStart, tail);
  const end = tail.length < LENGTHS.end ? -1 : tail.lastIndexOf('PK\x05\x06', tail.length - LENGTHS.end);
  if (end < 0) throw new Refusal({ code: 'cut-zip' });
  let [length, start] = [tail.readUInt32LE(end + 12), tail.readUInt32LE(end + 16)];
  const locator = end - LENGTHS.locator;
  if (locator >= 0 && tail.readUInt32LE(locator) === SIGNATURES.locator) {
    const end64 = await readWithin(file, u64At(tail, locator + 8), LENGTHS.end64);
    if (end64.readUInt32LE(0) !== SIGNATURES.end64) refuse();
    [length, start] = [u64At(end64, 40), u64At(end64, 48)];
  }
  if (length > LIMITS.headerBytes)
    throw new Refusal({ code: 'huge-header', length: String(BigInt(length)), limit: LIMITS.headerBytes });
  const entries = parseEntries(await readWithin(file, start, length));
  return entries.some(({ offset, packedBytes }) => offset + LENGTHS.local + packedBytes > start) ? refuse() : entries;
}

function parseEntries(directory: Buffer): ZipEntry[] {
  const entries: ZipEntry[] = [];
  for (let at = 0; at < directory.length; ) {
    if (at + LENGTHS.entry > directory.length || directory.readUInt32LE(at) !== SIGNATURES.entry) refuse();
    const extraStart = at + LENGTHS.entry + directory.readUInt16LE(at + 28);
    const extraEnd = extraStart + directory.readUInt16LE(at + 30);
    const wide = zip64Fields(directory.subarray(extraStart, extraEnd));
    const [bytes = 0, packedBytes = 0, offset = 0] = [24, 20, 42]
      .map((field) => directory.readUInt32LE(at + field))
      .map((value) => (value === SEE_ZIP64 ? (wide.shift() ?? refuse()) : value));
    const name = directory.toString('utf8', at + LENGTHS.entry, extraStart);
    if (
      entries.push({ name, isCompressed: directory.readUInt16LE(at + 10) !== 0, packedBytes, bytes, offset }) >
      LIMITS.tensors
    )
      throw new Refusal({ code: 'too-many', things: 'zip entries', limit: LIMITS.tensors });
    at = extraEnd + directory.readUInt16LE(at + 32);
  }
  return entries;
}

/** Extra field 1 holds a u64 for each of the plain size, the packed size and the offset that overflowed. */
function zip64Fields(extra: Buffer): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue;
    const field = extra.subarray(at + 4, at + 4 + extra.readUInt16LE(at + 2));
    return [0, 8, 16].filter((start) => start + 8 <= field.length).map((start) => u64At(field, start));
  }
  return [];
}

/** Only the local header says how much padding comes before the data. */
export async function dataStart(file: Ranges, { offset, packedBytes }: ZipEntry): Promise<number> {
  const local = await readWithin(file, offset, LENGTHS.local);
  const start = offset + LENGTHS.local + local.readUInt16LE(26) + local.readUInt16LE(28);
  return local.readUInt32LE(0) === SIGNATURES.local && start + packedBytes <= file.size ? start : refuse();
}
