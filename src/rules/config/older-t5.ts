// In transformers 4, T5 scales the decoder's output where the head is tied. 5 always ties, and has a field for the scale.
import { memberOf } from '../../data/entry.js';
import { typeDifferences } from '../../data/libraries.js';
import { loadsWrong } from '../../engine/check.js';
import { isSavedBy5 } from '../../formats/config.js';
import type { VersionRange } from '../../util/versions.js';
import { BEFORE_5, impactIn } from './older.js';
import { hasLanguageHead, type Mismatch, type Place } from './older-mismatch.js';

const SCALE = 'scale_decoder_outputs';
const UNTIE = 'set tie_word_embeddings to false, with lm_head.weight stored';

/** The releases that scale though the file says that the head is untied. */
const ALWAYS_SCALED: Readonly<Record<string, { range: VersionRange; help: string }>> = {
  t5: { range: { since: '5.0', before: '5.1' }, help: `add "${SCALE}": false` },
  umt5: { range: { since: '5.3', before: '5.24' }, help: 'require transformers 5.24 or newer' },
};

export function* outputScale({ value, config }: Place): Iterable<Mismatch> {
  if (!hasLanguageHead(config)) return;
  const { model_type: type, tie_word_embeddings: isTied } = value;
  const scaling = (ranges: readonly VersionRange[]) =>
    ranges.map((range) => impactIn(range, 'scales the output wrongly', loadsWrong));
  if (value[SCALE] === false && isTied !== false) {
    yield {
      field: [SCALE],
      message: `older releases do not read ${SCALE}`,
      impacts: scaling(typeDifferences(type, 'unread').filter((range) => range.value.includes(SCALE))),
      help: UNTIE,
    };
  }
  if (type === 'mt5' && isTied === true && isSavedBy5(config)) {
    const message = 'transformers 5 saves every mt5 as tied';
    yield { field: ['tie_word_embeddings'], message, impacts: scaling([BEFORE_5]), help: UNTIE };
  }
  const row = memberOf(ALWAYS_SCALED, String(type));
  if (row && isTied === false && !(type === 't5' && value[SCALE] === false)) {
    const message = `some releases take an untied ${type} as tied`;
    yield { field: ['tie_word_embeddings'], message, impacts: scaling([row.range]), help: row.help };
  }
}
