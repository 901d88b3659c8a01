import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOrInsert, unique } from '../util/collections.js';
import type { Version } from '../util/versions.js';
import type { Entry } from './entry.js';
import { fromStore } from './store.js';

export type Library = 'transformers' | 'diffusers';

export interface Catalogue {
  /** The model types of transformers, or the classes of diffusers. */
  types(library?: Library): readonly string[];
  /** `type` may be any text: one that is not listed is never opened. */
  entry(type: string, library?: Library): Entry | undefined;
  /** The entries of transformers that hold each of some words. This reads every file, so it is for explaining a mismatch. */
  search(words: readonly string[]): Entry[];
  /** A plugin gave it, so it describes the model's code wherever that lives. */
  isSupplied(entry: Entry): boolean;
  /** Whether the older release has another form of any entry that was read so far. */
  differsInOlder(): boolean;
}

const folderOf = (library: Library): string => (library === 'diffusers' ? 'catalogue/diffusers' : 'catalogue');
const listings = new Map<string, string[]>();
const texts = new Map<string, string>();
const entries = new Map<string, Entry>();

const listing = (folder: string): string[] =>
  getOrInsert(listings, folder, () => fromStore((path) => readdirSync(path), folder));

const textOf = (file: string): string =>
  getOrInsert(texts, file, () => fromStore((path) => readFileSync(path, 'utf8'), file));

const shippedTypes = (library: Library): string[] =>
  listing(folderOf(library)).flatMap((name) => (name.endsWith('.json') ? [name.slice(0, -'.json'.length)] : []));

function shippedEntry(type: string, library: Library): Entry | undefined {
  if (!listing(folderOf(library)).includes(`${type}.json`)) return undefined;
  return getOrInsert(entries, join(folderOf(library), `${type}.json`), (file) => JSON.parse(textOf(file)));
}

/** A path into an entry, and the value there. Without one, nothing is there. */
type Patch = readonly (readonly [path: readonly string[], value?: unknown])[];

const OLDER = 'older-catalogue';

/** The release of transformers whose entries are kept beside the newest, as differences. */
export const olderCatalogueRelease = (): Version => listing(OLDER)[0] as Version;

function olderEntry(entry: Entry, release: Version): Entry {
  const [folder, name] = [join(OLDER, release), `${entry.type}.json`];
  if (!listing(folder).includes(name)) return entry;
  return getOrInsert(entries, join(folder, name), (file) => {
    const older = JSON.parse(JSON.stringify(entry));
    for (const [path, value] of JSON.parse(textOf(file)) as Patch) {
      const [holder, key = ''] = [path.slice(0, -1).reduce((inner, step) => inner[step], older), path.at(-1)];
      if (value === undefined) delete holder[key];
      else holder[key] = value;
    }
    return older;
  });
}

const libraryOf = ({ library }: Entry): Library => (library?.startsWith('diffusers') ? 'diffusers' : 'transformers');

/**
 * The entries that come with shard-lint, each read when it is first asked for, behind those that plugins supply.
 * They are those of the newest release, unless `release` is the older one.
 */
export function openCatalogue(supplied: readonly Entry[] = [], release?: Version): Catalogue {
  const read = new Set<string>();
  function shipped(type: string, library: Library): Entry | undefined {
    if (library === 'transformers') read.add(`${type}.json`);
    const entry = shippedEntry(type, library);
    return entry && release && library === 'transformers' ? olderEntry(entry, release) : entry;
  }
  const suppliedFor = (library: Library): Entry[] => supplied.filter((entry) => libraryOf(entry) === library);
  const holdsAll = (text: string, words: readonly string[]): boolean => words.every((word) => text.includes(word));
  return {
    types: (library = 'transformers') =>
      unique([...suppliedFor(library).map(({ type }) => type), ...shippedTypes(library)]),
    entry: (type, library = 'transformers') =>
      suppliedFor(library).findLast((entry) => entry.type === type) ?? shipped(type, library),
    search: (words) => [
      ...suppliedFor('transformers').filter((entry) => holdsAll(JSON.stringify(entry), words)),
      ...shippedTypes('transformers')
        .filter((type) => holdsAll(textOf(join(folderOf('transformers'), `${type}.json`)), words))
        .flatMap((type) => shipped(type, 'transformers') ?? []),
    ],
    isSupplied: (entry) => supplied.includes(entry),
    differsInOlder: () => listing(join(OLDER, olderCatalogueRelease())).some((name) => read.has(name)),
  };
}
