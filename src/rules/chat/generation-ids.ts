import { inputsOf } from '../../data/libraries.js';
import {
  breaksSomeUses,
  defineFolderCheck,
  type Fix,
  fails,
  type Problem,
  safeFix,
  unsafeFix,
  valueAt,
} from '../../engine/check.js';
import { type EmbeddingRows, embeddingRows } from '../../facts/embedding-rows.js';
import { type Generation, generation } from '../../facts/generation.js';
import { builtInConfig } from '../../facts/model-config.js';
import { padIdOf, type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { type Config, typeOf } from '../../formats/config.js';
import { asCount } from '../../formats/json/json.js';
import { count } from '../../util/words.js';
import { setTo } from '../edits.js';
import { invalidGenerationConfig } from './rules.js';

// The ids in generation_config.json, other than those that stop it, which `generate` feeds to the model or scores.

/** The others have a `generate` of their own, and often several vocabularies. */
function writesText(config: Config): boolean {
  const inputs = inputsOf(config.value.model_type);
  return typeOf(config) === 'whisper' || Boolean(inputs?.text && !inputs.image && !inputs.audio);
}

function* absentStart({ file, settings = {} }: Generation, { value }: Config): Iterable<Problem> {
  if (!value.is_encoder_decoder || (settings.decoder_start_token_id ?? settings.bos_token_id) != null) return;
  const id = value.decoder_start_token_id;
  yield {
    subject: 'decoder_start_token_id',
    impacts: [fails('transformers', { since: '5.0', does: 'cannot generate' })],
    message: 'generation_config.json has neither decoder_start_token_id nor bos_token_id',
    help: `set decoder_start_token_id to ${Number.isInteger(id) ? `${id}, as in config.json` : 'the id with which the decoder was trained to start'}`,
    fix: Number.isInteger(id) ? setTo(safeFix, file, ['decoder_start_token_id'], id) : undefined,
    at: { file: file.path },
  };
}

function* idsBeyond({ file, settings = {} }: Generation, config: Config, rows: EmbeddingRows, tokenizer?: Tokenizer) {
  function fixOf(name: string): Fix | undefined {
    const id = name === 'pad_token_id' ? padIdOf(tokenizer) : config.value[name];
    return Number.isInteger(id) && Number(id) < rows.count ? setTo(unsafeFix, file, [name], id) : undefined;
  }
  const problem = (name: string, effect: string): Problem => ({
    subject: name,
    about: 'tokens',
    message: `${name} is ${settings[name]}, but the model has ${count(rows.count, 'token')} (${rows.source}), so ${effect}`,
    help: 'write the id that the tokenizer gives this token',
    fix: fixOf(name),
    at: valueAt(file, name),
  });
  const isBeyond = (name: string): boolean => (asCount(settings[name]) ?? 0) >= rows.count;
  const starts = config.value.is_encoder_decoder ? ['decoder_start_token_id', 'forced_bos_token_id'] : [];
  // Whisper's own `generate` forces no token.
  for (const name of typeOf(config) === 'whisper' ? starts.slice(0, 1) : starts) {
    if (isBeyond(name)) yield problem(name, 'generate() fails');
  }
  const impacts = [breaksSomeUses('transformers')];
  if (isBeyond('forced_eos_token_id')) {
    yield { ...problem('forced_eos_token_id', 'an answer that reaches the length limit fails'), impacts };
  }
  // An id that config.json or the tokenizer has too is judged there.
  const pad = asCount(settings.pad_token_id) ?? 0;
  if (isBeyond('pad_token_id') && pad !== config.value.pad_token_id && tokenizer?.tokens.textOf(pad) === undefined) {
    yield { ...problem('pad_token_id', 'a batch fails once one of its answers ends'), impacts };
  }
}

export const generationIds = defineFolderCheck({
  rule: invalidGenerationConfig,
  what: 'the ids of the generation config',
  impacts: [fails('transformers')],
  // Another check says why a file was not read.
  optional: { generation, config: builtInConfig, rows: embeddingRows, tokenizer },
  *run({ generation, config, rows, tokenizer }) {
    if (!generation?.settings || !config || !writesText(config)) return;
    yield* absentStart(generation, config);
    if (rows) yield* idsBeyond(generation, config, rows, tokenizer);
  },
});
