// One entry of a lock. Anyone who can commit can write it, so no value reaches a check before its type is known.
import { groupBy, sumOf, unique } from '../../util/collections.js';
import { digits } from '../../util/words.js';
import { isObject } from '../json/json.js';
import { isOverlong, LIMITS, NAME_LIMIT } from '../limits.js';
import type { ExternalTensor } from '../onnx/onnx.js';
import { type Damage, isDamage } from '../weights/damage.js';
import { type Header, type KeyValue, type Layout, layoutSharer } from '../weights/format.js';
import { DTYPE_BITS } from '../weights/safetensors.js';
import { checksumOf, impliedBytes, parseValue, type Recorded, type StoredEntry, unescapeWord } from './lock.js';
import { inFull, type Pattern, readPattern } from './patterns.js';

export interface Line {
  readonly text: string;
  readonly offset: number;
}

export class BadLine extends Error {
  constructor(
    readonly line: Line,
    cause = 'has a line that is not valid',
  ) {
    super(cause);
  }
}

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === 'string';
const isSize: Test = (value) => Number.isInteger(value) && (value as number) >= 0;
const isScalar: Test = (value) => ['string', 'number', 'boolean'].includes(typeof value);
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const pairOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && isText(value[0]) && test(value[1]);
/** Any further field passes as it is. */
const having =
  (tests: Record<string, Test>): Test =>
  (value) =>
    isObject(value) && Object.entries(tests).every(([key, test]) => test(value[key]));

const isKeyValue = (): Test => {
  const tokens = having({
    texts: (texts) => isObject(texts) && Object.values(texts).every(isText),
    byteTokens: optional(isSize),
    repeated: optional(listOf(isSize)),
  });
  const length: Test = (value) => isSize(value) && (value as number) <= LIMITS.values;
  const list = having({ length, items: optional(listOf(isScalar)), hash: optional(isText), tokens: optional(tokens) });
  return having({ type: isText, value: optional(isScalar), list: optional(list) });
};

const isExternal = (): Test => {
  const text = optional(isText);
  return having({ name: isText, location: text, offset: text, length: text, bytes: optional(isSize) });
};

const nameIn = ({ text }: Line): string => text.split(' ', 1)[0] as string;

function valueIn<Value>(line: Line, test: Test): Value {
  try {
    const value = parseValue(line.text.slice(nameIn(line).length));
    if (test(value)) return value as Value;
  } catch {
    // It is no JSON, or nested past the stack.
  }
  throw new BadLine(line);
}

interface Row extends Pattern {
  readonly text: string;
  readonly layout: Layout;
}

function rowIn(line: Line, above: Row | undefined, share: (layout: Layout) => Layout): Row {
  if (line.text.length > LIMITS.lockRowLength) throw new BadLine(line, 'has a pattern past the limit of its length');
  const [, written, type = '', sizes, stated] = /^ {2}(\S*) (\S*) \[([\d,]*)\](?: (\d{1,20}))?$/.exec(line.text) ?? [];
  const text = written && inFull(written, above?.text);
  const pattern = text === undefined ? undefined : readPattern(text);
  const [dtype, shape] = [unescapeWord(type), sizes ? sizes.split(',').map((size) => Number(size || '?')) : []];
  const bytes = stated ? Number(stated) : impliedBytes(dtype, shape);
  if (text === undefined || !pattern || !shape.every(isSize) || !isSize(bytes)) throw new BadLine(line);
  if (pattern.longest > LIMITS.nameLength) throw new BadLine(line, `has a tensor name past ${NAME_LIMIT}`);
  return { ...pattern, text, layout: share({ dtype, shape, bytes }) };
}

/** Which dtypes are known is this release's to say. */
function isUnknown(dtype: string, reader: string): boolean {
  return reader === 'safetensors' ? !DTYPE_BITS.has(dtype) : reader === 'gguf' && dtype.startsWith('type ');
}

function tensorsOf(rows: readonly Row[], reader: string): Omit<Header, 'tensorBytes'> | undefined {
  const [names, layouts]: [string[], Layout[]] = [[], []];
  for (const row of rows) {
    for (const name of row.names()) {
      names.push(name);
      layouts.push(row.layout);
    }
  }
  if (new Set(names).size < names.length || names.some(isOverlong)) return undefined;
  const unknownDtypes = unique(rows.map(({ layout }) => layout.dtype)).filter((dtype) => isUnknown(dtype, reader));
  return { names, layouts, unknownDtypes };
}

/** Throws `BadLine`. A field that this release does not know is passed over. */
export function readEntry(lines: readonly [Line, ...Line[]]): StoredEntry & { readonly characters: number } {
  const [first, hashLine = first, checkLine = first, sizeLine = first, readerLine = first] = lines;
  const match = (line: Line, pattern: RegExp): string[] => {
    const found = pattern.exec(line.text);
    if (!found)
      throw new BadLine(line, 'has an entry that does not start with its file, sha256, check, size and reader');
    return found.slice(1);
  };
  const name = valueIn<string>(first, isText);
  const [sha256 = ''] = match(hashLine, /^sha256 ([\da-f]{64})$/);
  const [check] = match(checkLine, /^check ([\da-f]{8})$/);
  const size = Number(match(sizeLine, /^size (\d{1,19})$/)[0]);
  const [reader = '', revision] = match(readerLine, /^reader ([\w-]{1,40}) (\d{1,9})$/);
  const body = lines
    .slice(4)
    .map(({ text }) => text)
    .join('\n');
  if (checksumOf({ size, body }) !== check) throw new BadLine(first, 'has an entry that was edited or badly merged');
  const fields = groupBy(lines.slice(5), nameIn);
  const all = <Value>(field: string, test: Test) => fields.get(field)?.map((line) => valueIn<Value>(line, test)) ?? [];

  const share = layoutSharer();
  const rows: Row[] = [];
  for (const line of fields.get('') ?? []) rows.push(rowIn(line, rows.at(-1), share));
  const [[stated], [statedBytes]] = [all<number>('tensors', isSize), all<number>('tensor-bytes', isSize)];
  const tensorCount = sumOf(rows, ({ count }) => count);
  if (tensorCount !== (stated ?? 0))
    throw new BadLine(
      fields.get('tensors')?.[0] ?? first,
      'has an entry whose patterns do not give its number of tensors',
    );

  if (sumOf(rows, ({ stackedCount }) => stackedCount) > LIMITS.lockEntryTensors)
    throw new BadLine(
      first,
      `has an entry past the limit of ${digits(LIMITS.lockEntryTensors)} tensors beside experts`,
    );

  const [damage] = all<Damage>('damage', having({ code: isText }));
  const pairs = all<[string, string | null]>(
    'metadata',
    pairOf((value) => value === null || isText(value)),
  );
  const hasMetadata = pairs.length > 0 || fields.has('metadata-keys');
  const metadata = hasMetadata ? Object.fromEntries(pairs.map(([key, value]) => [key, value ?? ''])) : undefined;
  const keys = reader === 'gguf' ? new Map(all<[string, KeyValue]>('key', pairOf(isKeyValue()))) : undefined;
  const external = all<ExternalTensor>('external', isExternal());
  const unfinished = fields.has('unfinished') ? 'the graph could not be read to its end' : undefined;

  function recorded(): Recorded | undefined {
    if (damage && !isDamage(damage)) return undefined;
    if (reader === 'onnx') return { damage, onnx: { external, unfinished } };
    // Only a pickle can be sound and still hold tensors that are not read.
    if (stated === undefined) return damage || !['safetensors', 'gguf'].includes(reader) ? { damage } : undefined;
    const tensors = tensorsOf(rows, reader);
    const tensorBytes = statedBytes ?? sumOf(rows, ({ count, layout }) => count * layout.bytes);
    return tensors && { damage, header: { ...tensors, tensorBytes, metadata, ...(keys && { keys }) } };
  }
  return {
    ...{ name, sha256, size, reader, revision: Number(revision), body, offset: first.offset },
    tensorCount,
    characters: sumOf(rows, ({ count, longest }) => count * longest),
    recorded,
  };
}
