import { LIMITS } from '../limits.js';
import { asBuffer } from '../text.js';
import { Refusal } from './damage.js';
import type { Ranges } from './format.js';

/** Holds most headers whole, so that one request to a server is usually enough. */
const FIRST_READ = 100_000;
/** Each read goes this far beyond what is known of the header, which bounds both the reads and the waste. */
const GROWTH = 1.35;

export const readBuffer = async (file: Ranges, start: number, length: number): Promise<Buffer> =>
  asBuffer(length ? await file.read(start, length) : new Uint8Array());

export const readStart = (file: Ranges): Promise<Buffer> => readBuffer(file, 0, Math.min(file.size, FIRST_READ));

/** Inexact past 2^53, which is past every limit and every file. */
export const u64At = (bytes: Buffer, at: number): number =>
  bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;

/** The bytes at hand ran out. From their start, at least `needed` must be there, and `likely` probably are. */
export class Shortfall extends Error {
  constructor(
    readonly needed: number,
    readonly likely = needed,
  ) {
    super('out of bytes');
  }
}

/** Reads little-endian values in turn, and throws `Shortfall` at the end of its bytes. */
export class Cursor {
  at = 0;

  constructor(readonly bytes: Buffer) {}

  /** Says that at least this many bytes must follow, before anything is allocated for them. */
  expect(length: number): void {
    if (this.at + length > this.bytes.length) throw new Shortfall(this.at + length);
  }

  /** Steps over some bytes, and gives the place of the first. */
  skip(length: number): number {
    this.expect(length);
    this.at += length;
    return this.at - length;
  }

  uint(width: 1 | 2 | 4): number {
    return this.bytes.readUIntLE(this.skip(width), width);
  }

  u64(): number {
    return u64At(this.bytes, this.skip(8));
  }

  text(length: number): string {
    return this.bytes.toString('utf8', this.skip(length), this.at);
  }
}

/** Parses a header whose length no field gives: again with more of the file, each time that the bytes run out. */
export async function parseGrowing<Value>(
  file: Ranges,
  start: Buffer,
  parse: (cursor: Cursor) => Value,
): Promise<Value> {
  const limit = LIMITS.headerBytes;
  for (let bytes = start; ; ) {
    try {
      return parse(new Cursor(bytes));
    } catch (error) {
      if (!(error instanceof Shortfall)) throw error;
      const { needed, likely } = error;
      if (needed > limit) throw new Refusal({ code: 'huge-header', length: `at least ${BigInt(needed)}`, limit });
      if (needed > file.size) throw new Refusal({ code: 'cut-header', size: file.size, needed });
      const end = Math.min(Math.floor(Math.max(needed, likely) * GROWTH), file.size, limit);
      const more = await readBuffer(file, bytes.length, end - bytes.length);
      // A file that shrinks while it is read would otherwise be asked for ever.
      if (!more.length) throw new Refusal({ code: 'cut-header', size: bytes.length, needed });
      bytes = Buffer.concat([bytes, more]);
    }
  }
}
