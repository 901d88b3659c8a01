import { LIMITS } from '../../limits.js';
import { Cursor, Shortfall } from '../cursor.js';
import { Refusal } from '../damage.js';
import type { Scalar } from '../format.js';
import type { StoredValue } from './summary.js';

interface ValueType {
  readonly name: string;
  /** For a string, of its length alone. */
  readonly width: number;
  read(cursor: Cursor): Scalar;
}

export const readString = (cursor: Cursor): string => cursor.text(cursor.u64());

const fixed = (name: string, width: number, read: (bytes: Buffer, at: number) => Scalar): ValueType => ({
  name,
  width,
  read: (cursor) => read(cursor.bytes, cursor.skip(width)),
});

const ARRAY = 9;

/** By id. An array of arrays is in the specification, but llama.cpp refuses it. */
const VALUE_TYPES: readonly (ValueType | undefined)[] = [
  fixed('u8', 1, (bytes, at) => bytes.readUInt8(at)),
  fixed('i8', 1, (bytes, at) => bytes.readInt8(at)),
  fixed('u16', 2, (bytes, at) => bytes.readUInt16LE(at)),
  fixed('i16', 2, (bytes, at) => bytes.readInt16LE(at)),
  fixed('u32', 4, (bytes, at) => bytes.readUInt32LE(at)),
  fixed('i32', 4, (bytes, at) => bytes.readInt32LE(at)),
  fixed('f32', 4, (bytes, at) => bytes.readFloatLE(at)),
  fixed('bool', 1, (bytes, at) => bytes[at] !== 0),
  { name: 'string', width: 8, read: readString },
  undefined,
  fixed('u64', 8, (bytes, at) => Number(bytes.readBigUInt64LE(at))),
  fixed('i64', 8, (bytes, at) => Number(bytes.readBigInt64LE(at))),
  fixed('f64', 8, (bytes, at) => bytes.readDoubleLE(at)),
];

/** If the bytes run out, the strings so far tell how long the rest will be. */
function skipStrings(cursor: Cursor, length: number): void {
  const start = cursor.at;
  let done = 0;
  try {
    for (; done < length; done++) cursor.skip(cursor.u64());
  } catch (error) {
    if (!(error instanceof Shortfall)) throw error;
    const needed = error.needed + (length - done - 1) * 8;
    const likely = start + ((cursor.at - start) / (done + 1)) * length;
    throw new Shortfall(needed, Math.min(likely, 2 * needed));
  }
}

/** Steps over the items, which are decoded only if someone asks: most of a header is its tokens and merges. */
function readArray(cursor: Cursor, type: ValueType): StoredValue {
  const length = cursor.u64();
  if (length > LIMITS.values) throw new Refusal({ code: 'too-many', things: 'items in a list', limit: LIMITS.values });
  const start = cursor.at;
  if (type.name === 'string') skipStrings(cursor, length);
  else cursor.skip(length * type.width);
  const bytes = cursor.bytes.subarray(start, cursor.at);
  const items = (): Scalar[] => {
    const itemCursor = new Cursor(bytes);
    return Array.from({ length }, () => type.read(itemCursor));
  };
  return { type: `${type.name}[]`, list: { length, bytes, items } };
}

export function readKeys(cursor: Cursor, count: number): Map<string, StoredValue> {
  const keys = new Map<string, StoredValue>();
  while (keys.size < count) {
    const key = readString(cursor);
    if (keys.has(key)) throw new Refusal({ code: 'repeated-field', field: key || 'the empty key' });
    const id = cursor.uint(4);
    const type = VALUE_TYPES[id === ARRAY ? cursor.uint(4) : id];
    if (!type) throw new Refusal({ code: 'bad-key-type', key });
    keys.set(key, id === ARRAY ? readArray(cursor, type) : { type: type.name, value: type.read(cursor) });
  }
  return keys;
}
