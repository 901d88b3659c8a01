import { defineFolderCheck, fails, valueAt } from '../../engine/check.js';
import { generation } from '../../facts/generation.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import type { JsonObject } from '../../formats/json/json.js';
import { spellingsAt } from '../../formats/json/position.js';
import { quoted } from '../../util/words.js';
import { invalidGenerationConfig } from './rules.js';
import { CACHES, valueFix } from './value-fixes.js';

interface Constraint {
  /** The loader refuses the file itself; otherwise `generate` fails, always or when it samples. */
  readonly when: 'load' | 'generate' | 'sample';
  /** `isFloat` tells 2.0 from 2, as Python does. */
  accepts(value: unknown, isFloat: boolean, settings: JsonObject): boolean;
  readonly help: string;
}

const isNumber = (value: unknown): value is number => typeof value === 'number';
const isPositiveFloat = (value: unknown, isFloat: boolean) => value === 1 || (isNumber(value) && isFloat && value > 0);
const isCount = (value: unknown, isFloat: boolean) => value === 0 || (isNumber(value) && !isFloat && value > 0);
const isId = (value: unknown): boolean => Number.isInteger(value);
const FRACTION = 'write a number above 0 and up to 1, or remove it';

// biome-ignore format: one row a setting
const CONSTRAINTS: Readonly<Record<string, Constraint>> = {
  eos_token_id: { when: 'generate', accepts: (value) => [value].flat().every(isId), help: "write the token's id, or a list of ids" },
  bos_token_id: { when: 'generate', accepts: (value) => [value].flat().every(isId), help: "write the token's id" },
  pad_token_id: { when: 'load', accepts: isId, help: "write the token's id" },
  max_new_tokens: { when: 'load', accepts: (value) => isNumber(value) && value > 0, help: 'write a number above 0, or remove it' },
  early_stopping: { when: 'load', accepts: (value) => [true, false, 0, 1, 'never'].includes(value as string), help: 'write true, false or "never"' },
  cache_implementation: { when: 'load', accepts: (value) => CACHES.includes(value as string), help: 'remove it, or write "dynamic" or "static"' },
  num_return_sequences: {
    when: 'load',
    accepts: (value, _, { num_beams: beams, do_sample }) =>
      isNumber(value) && (value <= 1 || (isNumber(beams) && beams > 1 ? value <= beams : Boolean(do_sample))),
    help: 'remove it, or set num_beams to at least as many, or sample with one beam',
  },
  num_beams: { when: 'generate', accepts: (value, isFloat) => value === 1 || (value !== 0 && isCount(value, isFloat)), help: 'write a whole number from 1, or remove it' },
  no_repeat_ngram_size: { when: 'generate', accepts: (value, isFloat) => isNumber(value) && (value <= 0 || !isFloat), help: 'write a whole number; 0 turns it off' },
  bad_words_ids: { when: 'generate', accepts: (value) => Array.isArray(value) && value.length > 0 && value.every(Array.isArray), help: 'write a list of ids for each word, as in [[5], [6, 7]], or remove it' },
  repetition_penalty: { when: 'generate', accepts: isPositiveFloat, help: 'write a number above 0 with a decimal point, or remove it; 1.0 is no penalty' },
  temperature: { when: 'sample', accepts: isPositiveFloat, help: 'write a number above 0 with a decimal point, or set do_sample to false for greedy decoding' },
  top_k: { when: 'sample', accepts: isCount, help: 'write a whole number; 0 turns it off' },
  top_p: { when: 'sample', accepts: (value) => isNumber(value) && value >= 0, help: FRACTION },
  typical_p: { when: 'sample', accepts: (value) => isNumber(value) && value > 0, help: FRACTION },
  min_p: { when: 'sample', accepts: (value) => isNumber(value) && value >= 0 && value <= 1, help: 'write a number from 0 to 1, or remove it' },
};

export const isCheckedOnLoading = (setting: string): boolean => CONSTRAINTS[setting]?.when === 'load';

export const generationValues = defineFolderCheck({
  rule: invalidGenerationConfig,
  what: 'the generation config',
  impacts: [fails('transformers')],
  needs: { generation },
  optional: { tokenizer },
  *run({ generation: { file, settings = {}, hasCode }, tokenizer }) {
    const text = file.json?.text ?? '';
    const given = Object.entries(CONSTRAINTS).filter(
      ([name, { when }]) => settings[name] != null && (when !== 'sample' || settings.do_sample),
    );
    const spellings = spellingsAt(
      text,
      given.map(([name]) => [name]),
    );
    for (const [i, [name, { when, accepts, help }]] of given.entries()) {
      const value = settings[name];
      const spelling = Number.isFinite(value) ? (spellings[i] ?? '').slice(0, 40) : quoted(value);
      if (accepts(value, /[.eE]|Infinity|NaN/.test(spelling), settings)) continue;
      const effect = when === 'load' ? 'the model fails to load' : 'generate() fails';
      const unproven = hasCode && when !== 'load';
      const fix = valueFix(file, name, value, (other, isFloat) => accepts(other, isFloat, settings), tokenizer?.tokens);
      yield {
        subject: name,
        unproven,
        message: `${name} is ${spelling}${when === 'sample' ? ' with do_sample' : ''}, so ${effect}${unproven ? ", unless the model's own code sets it anew" : ''}`,
        help: fix?.safety === 'safe' ? fix.title : help,
        fix,
        at: valueAt(file, name),
      };
    }
  },
});
