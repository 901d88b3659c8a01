import type { LoaderId } from '../data/releases.js';
import type { VersionRange } from '../util/versions.js';
import { count, digits } from '../util/words.js';
import type { JsonFile, SomeFacts } from './checkpoint.js';
import { weightFiles } from './weight-files.js';

/** Advice that the command, the hook and the Action each word in their own way. */
export type Remedy =
  | { readonly code: 'fetch'; readonly what: 'index' | 'headers' }
  | { readonly code: 'kept-elsewhere' }
  | { readonly code: 'base-model' };

/** Why a fact, or a part of one, could not be had. The engine words the skip. */
export interface Unread<Part = undefined> {
  readonly unread: string;
  /** What goes unchecked. Default: the `what` of the check. */
  readonly what?: string;
  readonly remedy?: Remedy;
  /** The data does not cover this class, method or scheme, so no target can be said to load it. */
  readonly isUnlearnt?: boolean;
  /** It holds for these releases alone, and is a skip only where one of them is a target. */
  readonly releases?: readonly (VersionRange & { readonly loader: LoaderId })[];
  /** The part that was read, on which a check still runs. */
  readonly known?: Part;
}

export const isUnread = (answer: unknown): answer is Unread<unknown> =>
  typeof (answer as Partial<Unread> | undefined)?.unread === 'string';

export const WITHHELD = 'is linked from outside the linted tree';
export const SHOW_LINKED = 'name a folder that holds both the link and its target';

/** Only a pointer is at hand, or the file is withheld. */
export const isUnfetched = (file?: JsonFile): boolean => Boolean(file?.isWithheld || (file?.standIn && !file.json));

/** There is an index, and its text could not be had. */
export const isIndexUnread = ({ indexFile }: SomeFacts): boolean => Boolean(indexFile && !indexFile.json);

function whyNoContent({ name, state, standIn, json, isWithheld, fault }: JsonFile): Unread {
  if (isWithheld) return { unread: `${name} ${WITHHELD}; ${SHOW_LINKED}` };
  if (state === 'absent') return { unread: `there is no ${name}` };
  if (!standIn || json || fault) return { unread: `${name} cannot be read` };
  return standIn === 'Git LFS'
    ? { unread: `${name} is an LFS pointer`, remedy: { code: 'fetch', what: 'index' } }
    : { unread: `${name} is a ${standIn} pointer; fetch its content` };
}

/** Why the content of a small file could not be had. */
export const unreadFile = (file: JsonFile, what?: string): Unread => ({ ...whyNoContent(file), ...(what && { what }) });

/** Why some or all shard headers were not read, and how to have them. */
export function unreadHeaders({ files, headers = [] }: Pick<SomeFacts, 'files' | 'headers'>): Unread | undefined {
  const shards = files ? weightFiles(files) : [];
  const unread = shards.filter(({ header }) => !header);
  const [first] = unread;
  if (!first) return undefined;
  const what = headers.length
    ? `the headers of ${digits(unread.length)} of ${count(shards.length, 'shard')}`
    : 'shard headers';
  const withheld = unread.find(({ isWithheld }) => isWithheld);
  if (withheld) return unreadFile(withheld, what);
  const wasRead = first.isLocked || (first.state === 'file' && first.size);
  if (!/\.(safetensors|bin|gguf)$/.test(first.name) || (wasRead && !first.cause))
    return { what, unread: 'their format or their kind of tensor is not one that shard-lint reads', isUnlearnt: true };
  const system = unread.find((shard) => shard.standIn && !shard.cause && !shard.fault)?.standIn;
  if (system === 'Git LFS')
    return { what, unread: 'LFS pointers stand in for the weights', remedy: { code: 'fetch', what: 'headers' } };
  return {
    what,
    unread: system ? `${system} stands in for the weights; fetch their content` : 'the files are absent or damaged',
  };
}
