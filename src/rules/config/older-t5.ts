// In transformers 4, T5 scales the decoder's output where the head is tied. 5 always ties, and has a field for the scale.
import { memberOf } from '../../data/entry.js';
import { typeDifferences } from '../../data/libraries.js';
import { loadsWrong, safeFix } from '../../engine/check.js';
import { isSavedBy5 } from '../../formats/config.js';
import type { VersionRange } from '../../util/versions.js';
import { addBeside, advised, setAll } from '../edits.js';
import { BEFORE_5, impactIn } from '../older.js';
import { type Editable, hasLanguageHead, type Mismatch, requireAfter } from './older-mismatch.js';

const SCALE = 'scale_decoder_outputs';

/** The releases that scale though the file says that the head is untied. */
const ALWAYS_SCALED: Readonly<Record<string, VersionRange>> = {
  t5: { since: '5.0', before: '5.1' },
  umt5: { since: '5.3', before: '5.24' },
};

export function* outputScale({ value, key, config, hasStoredHead }: Editable): Iterable<Mismatch> {
  if (!hasLanguageHead(config)) return;
  const { model_type: type, tie_word_embeddings: isTied } = value;
  const untie = hasStoredHead
    ? advised(setAll(safeFix, config, key, { tie_word_embeddings: false }))
    : { help: 'set tie_word_embeddings to false, with lm_head.weight stored' };
  const scaling = (ranges: readonly VersionRange[]) =>
    ranges.map((range) => impactIn(range, 'scales the output wrongly', loadsWrong));
  if (value[SCALE] === false && isTied !== false) {
    yield {
      field: [SCALE],
      message: `older releases do not read ${SCALE}`,
      impacts: scaling(typeDifferences(type, 'unread').filter((range) => range.value.includes(SCALE))),
      ...untie,
    };
  }
  if (type === 'mt5' && isTied === true && isSavedBy5(config)) {
    const message = 'transformers 5 saves every mt5 as tied';
    yield { field: ['tie_word_embeddings'], message, impacts: scaling([BEFORE_5]), ...untie };
  }
  const range = memberOf(ALWAYS_SCALED, String(type));
  if (range && isTied === false && !(type === 't5' && value[SCALE] === false)) {
    const message = `some releases take an untied ${type} as tied`;
    const advice =
      type === 't5' ? advised(addBeside(safeFix, config, key, { [SCALE]: false })) : { help: requireAfter([range]) };
    yield { field: ['tie_word_embeddings'], message, impacts: scaling([range]), ...advice };
  }
}
