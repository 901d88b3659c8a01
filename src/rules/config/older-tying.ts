// transformers 5 ties the head by the flag at the top, and 4 by that of the language model's section.
import { typeDifferences } from '../../data/libraries.js';
import { defineCheck, loadsWrong, safeFix, setKey } from '../../engine/check.js';
import { tensors } from '../../facts/basic.js';
import type { Fact } from '../../facts/context.js';
import { builtInConfig } from '../../facts/model-config.js';
import { type Config, isSavedBy5, textSection } from '../../formats/config.js';
import { intersection, type VersionRange } from '../../util/versions.js';
import { advised } from '../edits.js';
import { AFTER_TYPE, BEFORE_5, havingType, impactIn, joined, olderCheck } from '../older.js';
import { hasLanguageHead, hasStoredHead } from './older-mismatch.js';

interface Misreading {
  /** As the newest release reads it. */
  readonly isTied: boolean;
  readonly ranges: readonly VersionRange[];
}

/** The releases of 4 in which the language model's flag, or its default, is not the wanted one. */
function againstText(config: Config, wanted: boolean): VersionRange[] {
  const { model_type: type, tie_word_embeddings: flag } = textSection(config).value;
  if (typeof flag === 'boolean') return flag === wanted ? [] : havingType(type, [BEFORE_5]);
  const untied = typeDifferences(type, 'isUntied');
  return wanted ? [...untied] : untied.length ? [] : havingType(type, [BEFORE_5]);
}

function misreadingOf(config: Config): Misreading {
  const { model_type: type, tie_word_embeddings: top } = config.value;
  const flags = `[${top ?? null}, ${textSection(config).value.tie_word_embeddings ?? null}]`;
  // Later releases of 5 take the section's flag again, for some types.
  const in5 = typeDifferences(type, 'untiedBy')
    .filter(({ value }) => value.includes(flags))
    .flatMap((range) => intersection(range, { since: '5.0' }) ?? []);
  if (in5.length) return { isTied: true, ranges: in5 };
  const isTied = top === true;
  // 4 wrote false at the top of tied models too, and some tools store a copy of the head.
  const isMeant = isTied || (top === false && isSavedBy5(config));
  return { isTied, ranges: isMeant ? havingType(type, againstText(config, isTied)) : [] };
}

const misreading: Fact<Misreading | undefined> = async ({ ask }) => {
  const config = await ask(builtInConfig);
  const found = config && hasLanguageHead(config) && textSection(config).key.length ? misreadingOf(config) : undefined;
  return found?.ranges.length ? found : undefined;
};

export const olderTying = defineCheck({
  ...olderCheck,
  what: 'the tying of the head',
  needs: { config: builtInConfig, misreading, tensors },
  *run({ config, misreading: { isTied, ranges }, tensors }) {
    if (isTied === hasStoredHead(tensors)) return;
    const { key, value } = textSection(config);
    const isAtTop = config.value.tie_word_embeddings === isTied;
    const places = ['at the top', `in ${key.join('.')}`];
    const [stated, read] = isAtTop ? places : places.toReversed();
    const does = isTied ? 'leaves the head random' : 'puts the embedding in place of the stored head';
    yield {
      ...AFTER_TYPE,
      subject: 'tie_word_embeddings',
      impacts: joined(ranges.map((range) => impactIn(range, does, loadsWrong))),
      message:
        isAtTop || value.tie_word_embeddings === isTied
          ? `tie_word_embeddings is ${isTied} ${stated} but not ${read}, where some releases read it`
          : 'tie_word_embeddings is not true at the top, and only newer releases tie this model by default',
      ...advised(
        safeFix(
          `set tie_word_embeddings to ${isTied} ${read}`,
          setKey(config, [...(isAtTop ? key : []), 'tie_word_embeddings'], isTied),
        ),
      ),
      at: { file: config.path, key: [...(isAtTop ? [] : key), 'tie_word_embeddings'] },
    };
  },
});
