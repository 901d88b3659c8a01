// Fixes that give tensors or files the names that their loader looks for.
import type { FileEdit, Fix, Fixing } from '../engine/check.js';
import type { Facts, JsonFile, SomeFacts } from '../facts/checkpoint.js';
import { weightFiles } from '../facts/weight-files.js';
import { joinPath } from '../util/paths.js';
import { list, shorten } from '../util/words.js';

type Weights = Pick<SomeFacts, 'checkpoint' | 'index'> & Pick<Facts, 'files'>;

/** In each shard, and in the index. A pickle gets no fix, since its names lie among its data. */
export function renameTensors(
  { checkpoint, files, index }: Weights,
  fix: Omit<Fix, 'edits'>,
  nameOf: (tensor: string) => string,
): Fixing {
  if (checkpoint.format !== 'safetensors') return {};
  const refuse = (reason: string): Fixing => ({ refusal: `cannot ${fix.title}: ${reason}` });
  const shards = weightFiles(files);
  const unread = shards.find(({ state, header, cause }) => state !== 'file' || !header || cause);
  if (unread)
    return refuse(`${unread.name} is ${unread.standIn ? 'a pointer; fetch the weights first' : 'missing or damaged'}`);
  const oldNames = new Map<string, string>();
  const edits: FileEdit[] = [];
  for (const { path, header } of shards) {
    let isChanged = false;
    for (const name of header?.names ?? []) {
      const renamed = nameOf(name);
      const rival = oldNames.get(renamed) ?? name;
      if (rival !== name) return refuse(`${shorten(rival, 120)} and ${shorten(name, 120)} would get one name`);
      oldNames.set(renamed, name);
      isChanged ||= renamed !== name;
    }
    if (isChanged) edits.push({ op: 'rename-tensors', file: path, nameOf });
  }
  if (!edits.length) return {};
  if (index?.shards.size) edits.push({ op: 'rename-keys', file: checkpoint.path, key: index.mapKey, nameOf });
  return { fix: { ...fix, edits } };
}

/** For `renameTensors`, where only some are to be renamed. */
export function onlyAmong(tensors: readonly string[], nameOf: (tensor: string) => string): (tensor: string) => string {
  const chosen = new Set(tensors);
  return (name) => (chosen.has(name) ? nameOf(name) : name);
}

/** Each pair is a name from `folder`, and its new one. What is wrong within such a file shows only afterwards. */
export const renameFiles = (folder: string, ...pairs: readonly (readonly [string, string])[]): Fix => ({
  title: `rename ${list(
    pairs.map(([from, to]) => `${shorten(from, 120)} to ${shorten(to, 120)}`),
    2,
  )}`,
  safety: 'safe',
  edits: pairs.map(([from, to]) => ({ op: 'rename', file: joinPath(folder, from), to: joinPath(folder, to) })),
  uncovers: true,
});

/** The index with other names for its shards, in one pass however many entries it has. */
export function renameShardsIn({ path, json }: JsonFile, renamed: ReadonlyMap<string, string>): FileEdit {
  const rename = (token: string): string => {
    const name = renamed.get(JSON.parse(token));
    return name === undefined ? token : JSON.stringify(name);
  };
  return { op: 'write', file: path, text: () => json?.text.replace(/"(?:[^"\\]|\\.)*"/g, rename) ?? '' };
}
