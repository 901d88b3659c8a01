import { isUtf8 } from 'node:buffer';
import { entryOf } from '../../base/collections.js';
import { count, digits, shapeText, shorten } from '../../base/words.js';
import { decode, isObject, type JsonObject } from '../json/json.js';
import { countContainers, exceededLimit } from '../json/limits.js';
import { isWebPage } from '../json/syntax.js';
import { isOverlong, LIMITS, NAME_LIMIT } from '../limits.js';

export interface Layout {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly bytes: number;
}

export interface Header {
  readonly names: readonly string[];
  /** In the order of `names`. Equal layouts are one object. */
  readonly layouts: readonly Layout[];
  readonly metadata?: Readonly<Record<string, string>>;
  readonly tensorBytes: number;
  readonly unknownDtypes: readonly string[];
}

/** `damage` continues a sentence that starts with the file's name. A file of the wrong length still has a header. */
interface HeaderReading {
  readonly header?: Header;
  readonly damage?: string;
}

const DTYPES_BY_BITS = {
  4: 'F4',
  6: 'F6_E2M3 F6_E3M2',
  8: 'BOOL U8 I8 F8_E5M2 F8_E4M3 F8_E8M0 F8_E4M3FNUZ F8_E5M2FNUZ',
  16: 'I16 U16 F16 BF16',
  32: 'I32 U32 F32',
  64: 'I64 U64 F64 C64',
};

export const DTYPE_BITS: ReadonlyMap<string, number> = new Map(
  Object.entries(DTYPES_BY_BITS).flatMap(([bits, names]) => names.split(' ').map((name) => [name, Number(bits)])),
);

/** Holds most headers whole, so that one request to a server is usually enough. */
const FIRST_READ = 100_000;
// JSON.parse reads 1.0 and 1e3 as integers; the reference reader does not.
const NOT_AN_INTEGER = /"(?:shape|data_offsets)"\s*:\s*\[[\d\s,]*[-.eE]/;

class Damage extends Error {}

/** Reads the header alone, and makes the checks of the reference reader, in its order. */
export async function readHeader(
  size: number,
  read: (start: number, length: number) => Promise<Uint8Array>,
): Promise<HeaderReading> {
  try {
    const first = await read(0, Math.min(size, FIRST_READ));
    const end = 8 + headerLength(first, size);
    const start = end > first.length ? Buffer.concat([first, await read(first.length, end - first.length)]) : first;
    const header = parseHeader(start.subarray(8, end));
    const surplus = size - end - header.tensorBytes;
    if (surplus < 0) return { header, damage: `is cut short by ${count(-surplus, 'byte')}` };
    return surplus ? { header, damage: `has ${count(surplus, 'trailing byte')} after its last tensor` } : { header };
  } catch (error) {
    if (error instanceof Damage) return { damage: error.message };
    throw error;
  }
}

function headerLength(start: Uint8Array, size: number): number {
  if (start.length < 8) throw new Damage(`is only ${count(size, 'byte')} long, too short for a header`);
  const length = new DataView(start.buffer, start.byteOffset).getBigUint64(0, true);
  if (length > LIMITS.headerBytes) {
    const limit = `the limit is ${digits(LIMITS.headerBytes)}`;
    throw new Damage(otherFormat(start) ?? `declares a header of ${length} bytes, and ${limit}`);
  }
  if (length === 0n) throw new Damage('starts with zeros where its header should be');
  if (8 + Number(length) > size) {
    throw new Damage(
      `is cut short inside its header: ${digits(size)} of at least ${count(8 + Number(length), 'byte')}`,
    );
  }
  return Number(length);
}

/** What a file is, when it is plainly text where weights should be. */
export function textInPlaceOfWeights(start: Uint8Array): string | undefined {
  const text = decode(start.subarray(0, 1024));
  if (isWebPage(text)) return 'is an HTML page, not weights';
  if (text.includes('git-lfs.github.com/spec')) return 'is a damaged Git LFS pointer';
  return /^[ -~\s]+$/.test(text) ? `is text, not weights: "${shorten(text.trim(), 40)}"` : undefined;
}

function otherFormat(start: Uint8Array): string | undefined {
  const magic = decode(start.subarray(0, 4));
  if (magic === 'PK\x03\x04') return 'is a zip archive, as torch.save writes, not safetensors';
  return magic === 'GGUF' ? 'is a GGUF file, not safetensors' : textInPlaceOfWeights(start);
}

function parseJson(bytes: Uint8Array): { json: JsonObject; names: string[] } {
  if (!isUtf8(bytes)) throw new Damage('has a header that is not UTF-8');
  const text = decode(bytes);
  const containers = countContainers(text, LIMITS.values);
  if (text.length > LIMITS.values) refuseOverLimit(text);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {}
  if (!isObject(json)) throw new Damage('has a header that is not a JSON object');
  const names = Object.keys(json).filter((name) => name !== '__metadata__');
  // An entry is one object and two arrays, so an ordinary header needs no search for deep nesting.
  if (containers > 3 * names.length + 2) refuseOverLimit(text);
  if (NOT_AN_INTEGER.test(text)) throw new Damage('has a shape or offset that is not a whole number');
  return { json, names };
}

function refuseOverLimit(text: string): void {
  const limit = exceededLimit(text);
  if (limit) throw new Damage(`has a header that ${limit.cause}`);
}

function isSizes(value: unknown): value is number[] {
  if (!Array.isArray(value)) return false;
  for (const size of value) if (!Number.isInteger(size) || size < 0 || size > 2 ** 64) return false;
  return true;
}

function parseHeader(bytes: Uint8Array): Header {
  const { json, names } = parseJson(bytes);
  const metadata = json.__metadata__ ?? undefined;
  if (metadata !== undefined && !(isObject(metadata) && Object.values(metadata).every((v) => typeof v === 'string'))) {
    throw new Damage('has a __metadata__ value that is not a string');
  }
  const spans: Extent[] = [];
  const known = new Map<number, Layout[]>();
  const layouts = names.map((name) => {
    if (isOverlong(name)) throw new Damage(`has a tensor name past ${NAME_LIMIT}`);
    const { dtype, shape, data_offsets: offsets } = isObject(json[name]) ? json[name] : ({} as JsonObject);
    if (typeof dtype !== 'string' || !isSizes(shape) || !isSizes(offsets) || offsets.length !== 2) {
      throw new Damage(`has no valid dtype, shape and data_offsets for ${name}`);
    }
    const extent = offsets as Extent;
    spans.push(extent);
    return sharedLayout(known, name, { dtype, shape, bytes: extent[1] - extent[0] });
  });
  const dtypes = new Set([...known.values()].flat().map(({ dtype }) => dtype));
  return {
    names,
    layouts,
    metadata: metadata as Header['metadata'],
    tensorBytes: endOfData(spans, names),
    unknownDtypes: [...dtypes].filter((dtype) => !DTYPE_BITS.has(dtype)),
  };
}

type Extent = [begin: number, end: number];

/** A model has few distinct layouts, so each is checked and kept once. */
function sharedLayout(known: Map<number, Layout[]>, name: string, layout: Layout): Layout {
  const sameSize = entryOf(known, layout.bytes, () => []);
  const last = sameSize.length - 1;
  // A bounded search, since a hostile header may have a million layouts of one size.
  for (let i = last; i >= 0 && i > last - 8; i--) {
    const shared = sameSize[i] as Layout;
    if (shared.dtype === layout.dtype && sameShape(shared.shape, layout.shape)) return shared;
  }
  const { dtype, shape, bytes } = layout;
  if (bytes < 0) throw new Damage(`has data_offsets that run backwards for ${name}`);
  const bits = DTYPE_BITS.get(dtype);
  let needed = 1;
  for (const size of [...shape, bits ?? 1]) {
    needed *= size;
    if (needed >= 2 ** 64) throw new Damage(`has a shape too large to count for ${name}`);
  }
  if (bits && needed !== bytes * 8) {
    const needs = `${dtype} ${shapeText(shape)} needs ${digits(needed / 8)}`;
    throw new Damage(`gives ${name} ${count(bytes, 'byte')}, but ${needs}`);
  }
  sameSize.push(layout);
  return layout;
}

export const sameShape = (a: readonly number[], b: readonly number[]): boolean =>
  a === b || (a.length === b.length && a.every((size, axis) => size === b[axis]));

/** The tensors must tile the data with no gap or overlap. */
function endOfData(extents: readonly Extent[], names: readonly string[]): number {
  let end = 0;
  for (const extent of extents.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    if (extent[0] !== end) {
      const fault = extent[0] < end ? 'overlaps the tensor before it' : 'starts after a gap';
      throw new Damage(`has wrong data_offsets: ${names[extents.indexOf(extent)]} ${fault}`);
    }
    end = extent[1];
  }
  return end;
}
