import { INDEX_ENTRY } from '../../../formats/shard-index.js';
import { unique } from '../../../util/collections.js';
import { list, shorten } from '../../../util/words.js';

/** What a new index replaces on purpose: entries of the map, the total, comments and conflict markers. */
const REPLACED = [
  INDEX_ENTRY,
  /"total_size"\s*:\s*(?:"[^"\n]*"|[\w.+-]+)|"metadata"\s*:\s*null/g,
  /(?<![^\s{,])(?:\/\/.*|\/\*[^*]*\*\/)|^[<>|]{7} .*/gm,
];

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

const BY_HAND = 'by hand, then run fix again';

const withoutReplaced = (text: string): string => REPLACED.reduce((left, pattern) => left.replace(pattern, ' '), text);

/** What stands from the key `metadata` up to the map or the last braces, but for blanks and commas. */
const metadataIn = (text: string): string =>
  /"?\bmetadata\b.*?(?=weight_map|$)/s
    .exec(text)?.[0]
    .replace(/[\s,]/g, '')
    .replace(/(?<!\})\}+$/, '') ?? '';

/**
 * Why the new text must not replace the old, if it may lack something of it. No parser can be trusted with a broken
 * file, so this compares the texts.
 */
export function lostFields(old: string, text: string): string | undefined {
  const kept = new Set(wordsIn(text));
  // A file that is cut short may end in half a word.
  const rest = withoutReplaced(old).replace(/(?<!\w)\w+\s*$/, '');
  const lost = unique(wordsIn(rest))
    .filter((word) => !kept.has(word))
    .map((word) => `"${shorten(word, 40)}"`);
  if (lost.length)
    return `part of the old index cannot be carried over (${list(lost)}); correct or remove it ${BY_HAND}`;
  const metadata = metadataIn(rest);
  const mayHaveMoved = wordsIn(metadata).length > 1 && metadata !== metadataIn(withoutReplaced(text));
  return mayHaveMoved ? `the metadata is broken, so its fields may be misread; correct it ${BY_HAND}` : undefined;
}
