import type { FolderOutline } from '../../engine/diff-types.js';
import { count, list, shorten } from '../../util/words.js';

/** A token that is white space, or has some, shows only in quotes. */
export const tokenText = (text: string): string => shorten(/^\S+$/.test(text) ? text : JSON.stringify(text), 40);

export const stopText = (tokens: NonNullable<FolderOutline['stopTokens']>): string =>
  list(
    tokens.map(({ id, text }) => (text === undefined ? String(id) : `${tokenText(text)} (${id})`)),
    4,
  ) || 'none';

const specialText = (tokens: Readonly<Record<string, string>>): string =>
  ['bos', 'eos', 'pad', 'unk', 'cls', 'sep', 'mask']
    .flatMap((role) => {
      const text = tokens[`${role}_token`];
      return text === undefined ? [] : `${role} ${tokenText(text)}`;
    })
    .join(', ');

function adapterText({ method, rank, otherRanks, alpha }: NonNullable<FolderOutline['adapter']>): string {
  const others = otherRanks ? ` (${list(otherRanks.map(String))} for some modules)` : '';
  return [method, rank && `rank ${rank}${others}`, alpha && `alpha ${alpha}`].filter(Boolean).join(', ');
}

/** An embedder's folders are named after their classes. */
const partText = (part: { name: string; class: string }): string =>
  /^(\.$|\d+_)/.test(part.name) ? part.class : `${part.name} (${part.class})`;

/** The outline as labels and texts, for those that are known. */
export function folderFigures(outline: FolderOutline): [label: string, text: string][] {
  const { vocabulary, specialTokens, stopTokens, templates, adapter, pipeline, parts } = outline;
  const figures = {
    adapter: adapter && adapterText(adapter),
    targets: adapter?.targets && list(adapter.targets, 10),
    'base model': adapter?.base,
    pipeline,
    parts: parts && list(parts.map(partText), 12),
    vocabulary: vocabulary && count(vocabulary, 'token'),
    special: specialTokens && specialText(specialTokens),
    'stops at': stopTokens && stopText(stopTokens),
    'chat template': templates && list(templates),
  };
  return Object.entries(figures).flatMap(([label, text]) => (text ? [[label, shorten(text, 400)]] : []));
}
