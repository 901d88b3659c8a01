// Protocol buffers, walked by ranges: a value that nobody asks for is stepped over, and not fetched.
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { LIMITS } from '../limits.js';
import { readBuffer } from '../weights/cursor.js';
import { Refusal } from '../weights/damage.js';
import type { Ranges } from '../weights/format.js';

/** The bytes from `start` up to `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Its span is that of its value. */
export interface Field extends Span {
  readonly number: number;
  /** Only for an integer. Text, bytes and messages have none. */
  readonly integer?: number;
  readonly isSized: boolean;
}

/** The walk was given up, which says nothing about the file. */
export class Unfinished extends Error {}

/** A tag and a varint. */
const MAX_FIELD_START = 15;
const FIRST_READ = 100_000;
/** Holds the name and shape that come before the next tensor's values. */
const READ_AFTER_JUMP = 8192;
const MAX_READ = 4_000_000;
const FIXED_BYTES = new Map([
  [WireType.Bit32, 4],
  [WireType.Bit64, 8],
]);

export class Wire {
  /** How often a read has started well past the one before, and how much all have fetched. */
  jumps = 0;
  fetched = 0;
  private window: Buffer = Buffer.alloc(0);
  private windowStart = 0;
  private fields = 0;

  constructor(private readonly file: Ranges) {}

  /** Reads grow while they follow each other, as through the nodes, and are small again after a tensor's values. */
  async bytes({ start, end }: Span): Promise<Buffer> {
    const windowEnd = this.windowStart + this.window.length;
    if (start < this.windowStart || end > windowEnd) {
      const isJump = start > windowEnd + READ_AFTER_JUMP;
      const wanted = isJump ? READ_AFTER_JUMP : Math.min(2 * this.window.length || FIRST_READ, MAX_READ);
      const length = Math.min(Math.max(wanted, end - start), this.file.size - start);
      this.window = await readBuffer(this.file, start, length);
      this.windowStart = start;
      this.jumps += Number(isJump);
      this.fetched += length;
    }
    return this.window.subarray(start - this.windowStart, end - this.windowStart);
  }

  private async short(span: Span): Promise<Buffer> {
    if (span.end - span.start > LIMITS.onnxTextBytes) throw new Unfinished('it has a name or a shape past the limit');
    return this.bytes(span);
  }

  async text(span: Span): Promise<string> {
    return (await this.short(span)).toString();
  }

  /** A repeated integer comes one to a field, or packed. */
  async integers(field: Field): Promise<number[]> {
    if (field.integer !== undefined) return [field.integer];
    const reader = new BinaryReader(await this.short(field));
    const integers: number[] = [];
    try {
      while (reader.pos < reader.len) integers.push(Number(reader.int64()));
    } catch {
      throw new Refusal({ code: 'bad-protobuf', offset: field.start });
    }
    return integers;
  }

  private async fieldAt(offset: number): Promise<Field> {
    if (++this.fields > LIMITS.values) throw new Unfinished('it has more fields than the limit');
    const start = await this.bytes({ start: offset, end: Math.min(offset + MAX_FIELD_START, this.file.size) });
    const reader = new BinaryReader(start);
    try {
      const [number, type] = reader.tag();
      const integer = type === WireType.Varint ? Number(reader.int64()) : undefined;
      const isSized = type === WireType.LengthDelimited;
      const length = isSized ? Number(reader.uint64()) : integer === undefined ? FIXED_BYTES.get(type) : 0;
      // ONNX has no groups, which are the other types.
      if (length !== undefined)
        return { number, integer, isSized, start: offset + reader.pos, end: offset + reader.pos + length };
    } catch (error) {
      if ((error as Error).name === 'RangeError') throw new Refusal({ code: 'cut-protobuf' });
    }
    throw new Refusal({ code: 'bad-protobuf', offset });
  }

  /** The fields of a message. One that overruns the file was cut; one that overruns only its message is damaged. */
  async *fieldsOf(message: Span): AsyncIterable<Field> {
    for (let at = message.start; at < message.end; ) {
      const field = await this.fieldAt(at);
      if (field.end > message.end) {
        const isCut = message.start === 0 && field.end <= LIMITS.onnxBytes;
        throw new Refusal(
          isCut ? { code: 'cut', bytes: field.end - message.end } : { code: 'bad-protobuf', offset: at },
        );
      }
      yield field;
      at = field.end;
    }
  }
}
