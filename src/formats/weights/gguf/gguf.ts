import { namesOf, product, sumOf, unique } from '../../../util/collections.js';
import { isOverlong, LIMITS } from '../../limits.js';
import { type Cursor, parseGrowing, readStart } from '../cursor.js';
import { Refusal } from '../damage.js';
import { layoutSharer, type Place, type WeightFormat } from '../format.js';
import { magicOf, wrongFormatOf } from '../wrong-format.js';
import { GGML_TYPES } from './ggml-types.js';
import { readKeys, readString } from './keys.js';
import { type StoredValue, summarize } from './summary.js';

const DEFAULT_ALIGNMENT = 32;
/** A name's length, a rank, a type and an offset. */
const MIN_TENSOR_BYTES = 24;

interface TensorInfo {
  readonly name: string;
  /** In torch's order, which is the reverse of the file's. */
  readonly shape: readonly number[];
  readonly typeId: number;
  readonly offset: number;
}

/** Makes the checks of ggml's reader, and llama.cpp's that the data lies within the file. */
export const gguf: WeightFormat = {
  async readTable(file) {
    const start = await readStart(file);
    if (magicOf(start) !== 'gguf')
      throw new Refusal(wrongFormatOf(start, 'GGUF') ?? { code: 'unknown-format', expected: 'GGUF' });
    const { keys, infos, alignment, headerEnd } = await parseGrowing(file, start, parseHeader);
    const places = placesOf(infos, headerEnd, alignment);
    const header = {
      names: namesOf(places),
      layouts: places.map(({ layout }) => layout),
      tensorBytes: sumOf(places, ({ layout }) => layout.bytes),
      unknownDtypes: unique(infos.map(({ typeId }) => typeId).filter((id) => !GGML_TYPES.has(id))).map(unknownName),
      keys: summarize(keys),
    };
    const last = places.at(-1);
    const bytes = last ? last.start + last.layout.bytes - file.size : 0;
    return { header, places: async () => places, damage: bytes > 0 ? { code: 'cut', bytes } : undefined };
  },
};

const unknownName = (id: number): string => `type ${id}`;

function parseHeader(cursor: Cursor) {
  cursor.skip(4);
  const version = cursor.uint(4);
  if (version === 2 << 24 || version === 3 << 24) throw new Refusal({ code: 'big-endian' });
  if (version !== 2 && version !== 3) throw new Refusal({ code: 'gguf-version', version });
  const [tensorCount, keyCount] = [cursor.u64(), cursor.u64()];
  if (tensorCount > LIMITS.tensors) throw new Refusal({ code: 'too-many', things: 'tensors', limit: LIMITS.tensors });
  if (keyCount > LIMITS.keys) throw new Refusal({ code: 'too-many', things: 'keys', limit: LIMITS.keys });
  const keys = readKeys(cursor, keyCount);
  const alignment = alignmentOf(keys.get('general.alignment'));
  cursor.expect(tensorCount * MIN_TENSOR_BYTES);
  const infos = new Map<string, TensorInfo>();
  while (infos.size < tensorCount) {
    const info = readInfo(cursor);
    if (infos.has(info.name)) throw new Refusal({ code: 'repeated-tensor', tensor: info.name });
    infos.set(info.name, info);
  }
  return { keys, infos: [...infos.values()], alignment, headerEnd: cursor.at };
}

function alignmentOf(given?: StoredValue): number {
  if (!given) return DEFAULT_ALIGNMENT;
  const { type, value } = given;
  if (type === 'u32' && Number.isInteger(Math.log2(Number(value)))) return Number(value);
  throw new Refusal({ code: 'bad-alignment', given: type === 'u32' ? String(value) : `type ${type}` });
}

function readInfo(cursor: Cursor): TensorInfo {
  const name = readString(cursor);
  if (isOverlong(name)) throw new Refusal({ code: 'long-name' });
  const rank = cursor.uint(4);
  if (rank > LIMITS.rank) throw new Refusal({ code: 'huge-shape', tensor: name });
  const shape = Array.from({ length: rank }, () => cursor.u64()).reverse();
  if (!Number.isSafeInteger(product(shape.map((size) => size || 1))))
    throw new Refusal({ code: 'huge-shape', tensor: name });
  return { name, shape, typeId: cursor.uint(4), offset: cursor.u64() };
}

/** Each tensor starts at the padded end of the one before it. */
function placesOf(infos: readonly TensorInfo[], headerEnd: number, alignment: number): Place[] {
  const padded = (offset: number): number => Math.ceil(offset / alignment) * alignment;
  const share = layoutSharer();
  let expected = 0;
  return infos.map(({ name, shape, typeId, offset }, i) => {
    if (offset !== expected) throw new Refusal({ code: 'wrong-offset', tensor: name, offset, expected });
    const type = GGML_TYPES.get(typeId);
    const row = shape.at(-1) ?? 1;
    if (type && row % type.block)
      throw new Refusal({ code: 'partial-block', tensor: name, row, dtype: type.name, block: type.block });
    // A type of unknown size is taken to reach the next tensor.
    const bytes = type ? (product(shape) / type.block) * type.bytes : Math.max((infos[i + 1]?.offset ?? 0) - offset, 0);
    expected = padded(offset + bytes);
    const layout = share({ dtype: type?.name ?? unknownName(typeId), shape, bytes });
    return { name, layout, start: padded(headerEnd) + offset };
  });
}
