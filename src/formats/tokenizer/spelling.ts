import { visit } from 'jsonc-parser';
import { shorten } from '../../util/words.js';
import type { VocabularyError } from './vocabulary.js';

// JavaScript reads 5.0 as 5, and the `tokenizers` library refuses it where it wants a whole number.

/** The fields that hold a whole number, by their path with dots. */
const WHOLE =
  /^model\.vocab\.|^added_tokens\.\d+\.id$|\.(ids\.\d+|(cls|sep)\.1|(unk|pad|type|pad_type)_id|(max_)?length|stride|Fixed|pad_to_multiple_of|max_input_chars_per_word|start|stop)$/;
/** The point of a whole number. It passes over a Unigram's scores, which follow a comma and are not above 0. */
const POINT = /(?<=(?:(?<!"dropout)"\s?:|\[|,(?!\s{0,40}0))\s{0,40}\d{1,20})\.0+\s*[,}\]]/y;

/** A search that costs little, since sound files must not pay for a second parse. */
function mayHaveOne(text: string): boolean {
  for (let at = text.indexOf('.0'); at >= 0; at = text.indexOf('.0', at + 2)) {
    POINT.lastIndex = at;
    if (POINT.test(text)) return true;
  }
  return false;
}

/** The first id or size with a decimal point. `isVocabulary` is for a file that holds only ids by token. */
export function decimalPointError(text: string, isVocabulary = false): VocabularyError | undefined {
  if (!mayHaveOne(text)) return undefined;
  let fault: VocabularyError | undefined;
  visit(text, {
    onLiteralValue(value, offset, length, _line, _column, pathOf) {
      if (fault || !Number.isInteger(value)) return;
      const spelling = text.slice(offset, offset + length);
      const key = spelling.includes('.') ? pathOf() : undefined;
      const isScore = key?.[1] === 'vocab' && typeof key[2] === 'number';
      if (!key || isScore || !(isVocabulary || WHOLE.test(key.join('.')))) return;
      const cause = `has ${shorten(spelling, 40)} for ${shorten(key.join('.'), 60)}, where a whole number belongs`;
      fault = { cause, help: 'write every id and size with no decimal point', offset };
    },
  });
  return fault;
}
