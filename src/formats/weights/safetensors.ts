import { getOrInsert } from '../../util/collections.js';
import { isObject, type JsonObject } from '../json/json.js';
import { isOverlong, LIMITS } from '../limits.js';
import { readStart } from './cursor.js';
import { type Damage, Refusal } from './damage.js';
import { type Header, type Layout, sameShape, type WeightFormat } from './format.js';
import { parseHeaderJson } from './safetensors-json.js';
import { magicOf, wrongFormatOf } from './wrong-format.js';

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

/** Makes the checks of the reference reader, in its order. */
export const safetensors: WeightFormat = {
  async readTable(file) {
    const { size, read } = file;
    const first = await readStart(file);
    const end = 8 + headerLength(first, size);
    const start = end > first.length ? Buffer.concat([first, await read(first.length, end - first.length)]) : first;
    const { header, extents } = parseHeader(start.subarray(8, end));
    const places = async () =>
      header.names.map((name, i) => ({
        name,
        layout: header.layouts[i] as Layout,
        start: end + (extents[i] as Extent)[0],
      }));
    return { header, places, damage: lengthDamage(size - end - header.tensorBytes) };
  },
};

function lengthDamage(surplus: number): Damage | undefined {
  if (surplus < 0) return { code: 'cut', bytes: -surplus };
  return surplus ? { code: 'trailing', bytes: surplus } : undefined;
}

function headerLength(start: Uint8Array, size: number): number {
  if (start.length < 8) throw new Refusal({ code: 'tiny', size });
  const length = new DataView(start.buffer, start.byteOffset).getBigUint64(0, true);
  if (length > LIMITS.headerBytes) {
    const wrongFormat = magicOf(start) === 'safetensors' ? undefined : wrongFormatOf(start, 'safetensors');
    throw new Refusal(wrongFormat ?? { code: 'huge-header', length: String(length), limit: LIMITS.headerBytes });
  }
  if (length === 0n) throw new Refusal({ code: 'zeros' });
  if (8 + Number(length) > size) throw new Refusal({ code: 'cut-header', size, needed: 8 + Number(length) });
  return Number(length);
}

function isSizes(value: unknown): value is number[] {
  if (!Array.isArray(value)) return false;
  for (const size of value) if (!Number.isInteger(size) || size < 0 || size > 2 ** 64) return false;
  return true;
}

function parseHeader(bytes: Uint8Array): { header: Header; extents: Extent[] } {
  const { json, names } = parseHeaderJson(bytes);
  const metadata = json.__metadata__ ?? undefined;
  if (metadata !== undefined && !(isObject(metadata) && Object.values(metadata).every((v) => typeof v === 'string'))) {
    throw new Refusal({ code: 'bad-metadata' });
  }
  const extents: Extent[] = [];
  const known = new Map<number, Layout[]>();
  const layouts = names.map((name) => {
    if (isOverlong(name)) throw new Refusal({ code: 'long-name' });
    const { dtype, shape, data_offsets: offsets } = isObject(json[name]) ? json[name] : ({} as JsonObject);
    if (typeof dtype !== 'string' || !isSizes(shape) || !isSizes(offsets) || offsets.length !== 2) {
      throw new Refusal({ code: 'bad-entry', tensor: name });
    }
    const extent = offsets as Extent;
    extents.push(extent);
    return sharedLayout(known, name, { dtype, shape, bytes: extent[1] - extent[0] });
  });
  const dtypes = new Set([...known.values()].flat().map(({ dtype }) => dtype));
  const header = {
    names,
    layouts,
    metadata: metadata as Header['metadata'],
    tensorBytes: endOfData(extents, names),
    unknownDtypes: [...dtypes].filter((dtype) => !DTYPE_BITS.has(dtype)),
  };
  return { header, extents };
}

type Extent = [begin: number, end: number];

/** A model has few distinct layouts, so each is checked and kept once. */
function sharedLayout(known: Map<number, Layout[]>, name: string, layout: Layout): Layout {
  const sameSize = getOrInsert(known, layout.bytes, () => []);
  const last = sameSize.length - 1;
  // A bounded search, since a hostile header may have a million layouts of one size.
  for (let i = last; i >= 0 && i > last - 8; i--) {
    const shared = sameSize[i] as Layout;
    if (shared.dtype === layout.dtype && sameShape(shared.shape, layout.shape)) return shared;
  }
  const { dtype, shape, bytes } = layout;
  if (bytes < 0) throw new Refusal({ code: 'backwards', tensor: name });
  const bits = DTYPE_BITS.get(dtype);
  let needed = 1;
  for (const size of [...shape, bits ?? 1]) {
    needed *= size;
    if (needed >= 2 ** 64) throw new Refusal({ code: 'huge-shape', tensor: name });
  }
  if (bits && needed !== bytes * 8)
    throw new Refusal({ code: 'wrong-bytes', tensor: name, layout, needed: needed / 8 });
  sameSize.push(layout);
  return layout;
}

/** The tensors must tile the data with no gap or overlap. */
function endOfData(extents: readonly Extent[], names: readonly string[]): number {
  let end = 0;
  for (const extent of extents.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    if (extent[0] !== end) {
      const tensor = names[extents.indexOf(extent)] as string;
      throw new Refusal({ code: extent[0] < end ? 'overlap' : 'gap', tensor });
    }
    end = extent[1];
  }
  return end;
}
