import { product, sumOf } from '../../../util/collections.js';
import { isOverlong, LIMITS } from '../../limits.js';
import { type Damage, Refusal } from '../damage.js';
import { type Layout, layoutSharer, type Place, type Table } from '../format.js';
import { ELEMENT_TYPES, type ElementType, refusedGlobals } from './globals.js';
import { asBuilt, type Built, isTuple, type Pickle, type Pickled } from './pickle.js';

export interface Storage extends ElementType {
  readonly key: string;
  readonly bytes: number;
}

/** A tensor is a view of a storage. */
interface View {
  readonly name: string;
  readonly layout: Layout;
  readonly storage: Storage;
  /** In bytes, within the storage. */
  readonly start: number;
  readonly end: number;
}

const NO_TENSOR: Layout = { dtype: 'OBJECT', shape: [], bytes: 0 };

const isCount = (value?: Pickled): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

const isSizes = (value?: Pickled): value is number[] =>
  isTuple(value) && value.length <= LIMITS.rank && value.every(isCount);

function storageOf(record?: Built): Storage {
  const [tag, type, key, _device, count] = record?.args ?? [];
  const element = ELEMENT_TYPES.get(asBuilt(type)?.name ?? '');
  const isKey = typeof key === 'string' && key.length <= LIMITS.nameLength;
  if (tag !== 'storage' || !element || !isKey || !isCount(count)) throw new Refusal({ code: 'bad-storage' });
  return { ...element, key, bytes: count * element.width };
}

/** Every storage that loading reads, by key, whether or not it belongs to a weight. */
export const storagesOf = ({ storages }: Pickle): Map<string, Storage> =>
  new Map(storages.map(storageOf).map((storage) => [storage.key, storage]));

function entriesOf(value?: Pickled): Map<Pickled, Pickled> | undefined {
  const { name, args, items = [] } = asBuilt(value) ?? {};
  if (name !== 'dict' && name !== 'collections.OrderedDict') return undefined;
  const entries = new Map<Pickled, Pickled>();
  // Python 2 passed the entries to the constructor, as a list of pairs.
  for (const pair of asBuilt(args?.[0])?.items ?? []) {
    const [key = null, item = null] = isTuple(pair) ? pair : (asBuilt(pair)?.items ?? []);
    entries.set(key, item);
  }
  for (let i = 0; i < items.length; i += 2) entries.set(items[i] ?? null, items[i + 1] ?? null);
  return entries;
}

/** The call that makes a tensor, without the Parameter or the attributes around it. */
function tensorCall(value?: Pickled): Built | undefined {
  let call = asBuilt(value);
  if (call?.name.startsWith('torch._utils._rebuild_parameter')) call = asBuilt(call.args?.[0]);
  if (call?.name === 'torch._tensor._rebuild_from_type_v2') {
    const [rebuild, _type, args] = call.args ?? [];
    call = { name: asBuilt(rebuild)?.name ?? '', args: isTuple(args) ? args : [], items: [] };
  }
  return call?.name.startsWith('torch._utils._rebuild_') ? call : undefined;
}

/** Undefined for a tensor that is not an array of plain values: sparse, quantized by torch, or a subclass. */
function viewOf(name: string, call: Built, share: (layout: Layout) => Layout): View | undefined {
  if (isOverlong(name)) throw new Refusal({ code: 'long-name' });
  if (call.name.endsWith('_meta_tensor_no_storage')) throw new Refusal({ code: 'meta-tensor', tensor: name });
  if (!/_rebuild_tensor(_v[23])?$/.test(call.name)) return undefined;
  const [record, offset, shape, strides, _grad, _hooks, dtype] = call.args ?? [];
  const storage = storageOf(asBuilt(record));
  const element = call.name.endsWith('v3') ? ELEMENT_TYPES.get(asBuilt(dtype)?.name ?? '') : storage;
  if (!element) return undefined;
  if (!isCount(offset) || !isSizes(shape) || !isSizes(strides) || shape.length !== strides.length)
    throw new Refusal({ code: 'bad-view', tensor: name });
  const bytes = product(shape) * element.width;
  if (!Number.isSafeInteger(bytes)) throw new Refusal({ code: 'huge-shape', tensor: name });
  const span = bytes && shape.reduce((sum, size, axis) => sum + (size - 1) * (strides[axis] as number), 1);
  const [start, end] = [offset * element.width, (offset + span) * element.width];
  if (bytes && end > storage.bytes) throw new Refusal({ code: 'bad-view', tensor: name });
  return { name, layout: share({ dtype: element.dtype, shape, bytes }), storage, start, end };
}

/** A training checkpoint keeps the weights one level down, beside the epoch and the optimiser. */
function nestingKey(entries: ReadonlyMap<Pickled, Pickled>, tensorsAtTop: number): string | undefined {
  // Only the first few are searched, since a pickle can name one huge dictionary any number of times.
  const dictionaries = [...entries].filter(([, value]) => asBuilt(value)?.items.length && !tensorCall(value));
  for (const [key, value] of dictionaries.slice(0, 16)) {
    const inner = [...(entriesOf(value)?.values() ?? [])];
    if (typeof key === 'string' && inner.filter(tensorCall).length > tensorsAtTop) return key;
  }
  return undefined;
}

/** The tensors of a pickled state dict. `startOf` finds a storage's first byte in the file. */
export function tableOf(pickle: Pickle, startOf: (storage: Storage) => Promise<number>): Table {
  const globals = refusedGlobals(pickle.globals);
  const damage: Damage | undefined = globals.length ? { code: 'refused-global', globals } : undefined;
  const entries = entriesOf(pickle.value);
  if (!entries) return { damage: damage ?? { code: 'no-state-dict' } };
  if (entries.size > LIMITS.tensors) throw new Refusal({ code: 'too-many', things: 'tensors', limit: LIMITS.tensors });
  const share = layoutSharer();
  const tensors = [...entries].flatMap(([name, value]) => {
    const call = tensorCall(value);
    return call && typeof name === 'string' ? [{ name, view: viewOf(name, call, share) }] : [];
  });
  const key = nestingKey(entries, tensors.length);
  if (key !== undefined) return { damage: damage ?? { code: 'nested', key } };
  const views = tensors.flatMap(({ view }) => view ?? []);
  if (views.length < tensors.length) return { damage };
  const storages = new Map(views.map(({ storage }) => [storage.key, storage]));
  // A module may save values that are no tensors, as bitsandbytes did its weight_format, and an index lists these too.
  const others = [...entries].flatMap(([name, value]) =>
    typeof name === 'string' && name.includes('.') && !isOverlong(name) && !tensorCall(value) ? [name] : [],
  );
  const header = {
    names: [...views.map(({ name }) => name), ...others],
    layouts: [...views.map(({ layout }) => layout), ...others.map(() => NO_TENSOR)],
    tensorBytes: sumOf(storages.values(), ({ bytes }) => bytes),
    unknownDtypes: [],
  };
  async function places(): Promise<Place[]> {
    const found: Place[] = [];
    for (const { name, layout, storage, start, end } of views)
      if (end - start === layout.bytes) found.push({ name, layout, start: start + (await startOf(storage)) });
    return found;
  }
  return { header, damage, places };
}
