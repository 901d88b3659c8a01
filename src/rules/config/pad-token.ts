import { memberOf } from '../../data/entry.js';
import { breaksSomeUses, defineCheck, unsafeFix, valueAt } from '../../engine/check.js';
import { generation } from '../../facts/generation.js';
import { builtInConfig } from '../../facts/model-config.js';
import { padIdOf, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { architectureOf, textSection } from '../../formats/config.js';
import type { JsonPath } from '../../formats/json/json.js';
import { type File, setTo } from '../edits.js';
import { isMainOfTransformers } from './accepted.js';
import { invalidConfig } from './rules.js';
import { configSections } from './sections.js';

const SET_IT = 'set pad_token_id to the id of the tokenizer’s pad token';

/** One input alone works with any pad id, so the fault shows only in a batch. */
export const padToken = defineCheck({
  rule: invalidConfig,
  what: 'the pad token',
  impacts: [breaksSomeUses('transformers')],
  appliesTo: isMainOfTransformers,
  needs: { config: builtInConfig, sections: configSections },
  optional: { generation, tokenizer },
  *run({ config, sections: [whole], generation, tokenizer }) {
    const own = whole.setting([...textSection(config).key, 'pad_token_id'].join('.'));
    const { key, value: id } = own.value === null ? whole.setting('pad_token_id') : own;
    const architecture = architectureOf(config) ?? '';
    const head = memberOf(whole.entry?.classes, architecture)?.tensors ?? [];
    const padId = padIdOf(tokenizer);
    // A pad token that was added without a row would turn this into a failure to load.
    const rows = whole.setting([...textSection(config).key, 'vocab_size'].join('.')).value;
    const fixIn = (file: File, place: JsonPath) =>
      padId !== undefined && padId < Number(rows) ? setTo(unsafeFix, file, place, padId) : undefined;
    // A decoder classifies by its last token, and an encoder by its first.
    if (architecture.endsWith('ForSequenceClassification') && head.some(({ name }) => name === 'score.weight')) {
      // With no tokenizer here, whoever brings one also sets its pad id.
      if (!tokenizer) return;
      if (id !== null && !(typeof id === 'number' && id < 0)) return;
      const effect =
        id === null
          ? 'a batch of more than one input fails with "Cannot handle batch sizes > 1 if no padding token is defined"'
          : 'it scores the padding of the shorter inputs in a batch';
      const message = `the classifier finds the last token of an input by pad_token_id, which is ${id ?? 'not set'}, so ${effect}`;
      return yield {
        subject: 'pad_token_id of a classifier',
        message,
        help: SET_IT,
        at: { file: config.path, key },
        fix: fixIn(config, key),
      };
    }
    if (!generation?.isCausal) return;
    const { settings } = generation;
    const used = settings ? settings.pad_token_id : id;
    if (typeof used !== 'number' || used >= 0) return;
    yield {
      subject: 'pad_token_id negative',
      message: `pad_token_id is ${used}, which generate() feeds to the model once an answer of a batch has ended, so it then fails with an index out of range`,
      help: `${SET_IT}, or of its eos token`,
      fix: settings ? fixIn(generation.file, ['pad_token_id']) : fixIn(config, key),
      at: settings ? valueAt(generation.file, 'pad_token_id') : valueAt(config, ...key),
    };
  },
});
