import { inflateRawSync } from 'node:zlib';
import { getOrInsert } from '../../../util/collections.js';
import { LIMITS } from '../../limits.js';
import { Cursor, parseGrowing, readBuffer, readStart, Shortfall } from '../cursor.js';
import { Refusal } from '../damage.js';
import type { Ranges, Table, WeightFormat } from '../format.js';
import { magicOf, wrongFormatOf } from '../wrong-format.js';
import { UNTYPED_STORAGE } from './globals.js';
import { asBuilt, type Pickle, readPickle } from './pickle.js';
import { type Storage, storagesOf, tableOf } from './state-dict.js';
import { dataStart, readDirectory, withRange, type ZipEntry } from './zip.js';

/** The first pickle holds only this number. */
const LEGACY_MAGIC = Buffer.from('6cfc9c46f9206aa85019', 'hex');
const LEGACY_VERSION = 1001;

/** What `torch.save` writes: a zip archive or, before torch 1.6, five pickles and the data. */
export const torch: WeightFormat = {
  async readTable(file) {
    const start = await readStart(file);
    const magic = magicOf(start);
    if (magic === 'zip') return readArchive(withRange(file, 0, start));
    if (magic === 'pickle') return readLegacy(file, start);
    throw new Refusal(wrongFormatOf(start, 'a PyTorch file') ?? { code: 'unknown-format', expected: 'a PyTorch file' });
  },
};

async function readArchive(file: Ranges): Promise<Table> {
  const entries = await readDirectory(file);
  // The first entry gives the archive's folder, whose name is arbitrary.
  const folder = /^[^/]*\//.exec(entries[0]?.name ?? '')?.[0];
  if (folder === undefined) throw new Refusal({ code: 'absent-record', record: 'top folder' });
  const records = new Map(entries.map((entry) => [entry.name, entry]));
  const recordOf = (record: string): ZipEntry => {
    const entry = records.get(folder + record);
    if (!entry) throw new Refusal({ code: 'absent-record', record });
    return entry;
  };
  const pickleEntry = recordOf('data.pkl');
  if (!records.has(`${folder}.data/version`)) recordOf('version');
  if (records.has(`${folder}constants.pkl`)) throw new Refusal({ code: 'torchscript' });
  const pickle = await readPickleEntry(file, pickleEntry);
  for (const { key, bytes: needed } of storagesOf(pickle).values()) {
    const record = `data/${key}`;
    const { isCompressed, bytes } = recordOf(record);
    if (isCompressed && needed) throw new Refusal({ code: 'deflated' });
    if (bytes < needed) throw new Refusal({ code: 'short-record', record, bytes, needed });
  }
  const starts = new Map<string, Promise<number>>();
  return tableOf(pickle, ({ key }) => getOrInsert(starts, key, () => dataStart(file, recordOf(`data/${key}`))));
}

async function readPickleEntry(file: Ranges, entry: ZipEntry): Promise<Pickle> {
  const [length, limit] = [Math.max(entry.bytes, entry.packedBytes), LIMITS.headerBytes];
  if (length > limit) throw new Refusal({ code: 'huge-header', length: String(BigInt(length)), limit });
  const packed = await readBuffer(file, await dataStart(file, entry), entry.packedBytes);
  const bytes = entry.isCompressed ? inflate(packed) : packed;
  try {
    return readPickle(new Cursor(bytes));
  } catch (error) {
    throw error instanceof Shortfall ? new Refusal({ code: 'bad-pickle', offset: bytes.length }) : error;
  }
}

function inflate(packed: Buffer): Buffer {
  try {
    return inflateRawSync(packed, { maxOutputLength: LIMITS.headerBytes });
  } catch {
    throw new Refusal({ code: 'bad-zip' });
  }
}

async function readLegacy(file: Ranges, start: Buffer): Promise<Table> {
  const { pickle, keys, headerEnd } = await parseGrowing(file, start, (cursor) => {
    readPickle(cursor);
    if (!cursor.bytes.subarray(0, cursor.at).includes(LEGACY_MAGIC) || readPickle(cursor).value !== LEGACY_VERSION)
      throw new Refusal({ code: 'plain-pickle' });
    readPickle(cursor); // Describes the machine that wrote the file.
    return { pickle: readPickle(cursor), keys: asBuilt(readPickle(cursor).value)?.items ?? [], headerEnd: cursor.at };
  });
  if (pickle.globals.has(UNTYPED_STORAGE)) throw new Refusal({ code: 'untyped-legacy' });
  const storages = storagesOf(pickle);
  const starts = new Map<string, number>();
  let end = headerEnd;
  // Each storage follows its count of elements, an i64.
  for (const key of keys) {
    const storage = storages.get(key as string);
    if (!storage) throw new Refusal({ code: 'bad-storage' });
    starts.set(storage.key, end + 8);
    end += 8 + storage.bytes;
  }
  const absent = [...storages.keys()].find((key) => !starts.has(key));
  if (absent !== undefined) throw new Refusal({ code: 'absent-record', record: `storage ${absent}` });
  const table = tableOf(pickle, async ({ key }: Storage) => starts.get(key) as number);
  return end > file.size ? { ...table, damage: { code: 'cut', bytes: end - file.size } } : table;
}
