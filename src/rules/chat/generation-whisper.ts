import { breaksSomeUses, defineFolderCheck, fails, type Problem, safeFix, valueAt } from '../../engine/check.js';
import { type Generation, generation } from '../../facts/generation.js';
import { builtInConfig } from '../../facts/model-config.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { type Config, typeOf } from '../../formats/config.js';
import { asCount, asObject, asString, isObject } from '../../formats/json/json.js';
import { list, quoted } from '../../util/words.js';
import { removal, typoFix } from '../edits.js';
import { invalidGenerationConfig } from './rules.js';

// Whisper builds its prompt from tables that only generation_config.json holds.

const SOME_USES = [breaksSomeUses('transformers')];
const COPY = 'copy generation_config.json from the Whisper model that this one was trained from';
/** Each entry, and the argument of `generate` that needs it. */
const NEEDED_FOR = { lang_to_id: 'language', task_to_id: 'task', no_timestamps_token_id: 'return_timestamps' };
const TASKS = ['transcribe', 'translate'];
/** The English models have one token fewer than the first multilingual ones. */
const ENGLISH_TOKENS = 51_864;

/** A Whisper that was trained with a vocabulary of its own may have nothing to put in the tables. */
const hasPromptTokens = (tokenizer?: Tokenizer): boolean =>
  tokenizer?.tokens.size === undefined || tokenizer.tokens.idOf('<|transcribe|>') !== undefined;

function* absentTables({ file, settings = {} }: Generation, config: Config): Iterable<Problem> {
  const isEnglish = settings.is_multilingual === false || config.value.vocab_size === ENGLISH_TOKENS;
  const needed = Object.entries(NEEDED_FOR).filter(([name]) => !isEnglish || !name.endsWith('_to_id'));
  const isDropped = Boolean(settings._from_model_config) && needed.some(([name]) => name in settings);
  const absent = needed.filter(([name]) => isDropped || settings[name] == null);
  if (!absent.length) return;
  const names = list(absent.map(([name]) => name));
  // A saved language or task is looked up in every call.
  const saved = isDropped ? undefined : absent.find(([name, use]) => name.endsWith('_to_id') && settings[use])?.[1];
  const cause = isDropped
    ? `_from_model_config is true, which makes the loader drop ${names}`
    : file.state === 'absent'
      ? 'there is no generation_config.json'
      : `generation_config.json has no ${names}`;
  const uses = absent.map(([, use]) => use).join(' or ');
  yield {
    subject: 'whisper tables',
    items: absent.map(([name]) => name),
    impacts: saved ? undefined : SOME_USES,
    message: `${cause}, so generate() fails ${saved ? `on its own ${saved}` : `when it is given ${uses}`}`,
    help: isDropped ? 'remove _from_model_config' : COPY,
    at: isDropped ? valueAt(file, '_from_model_config') : { file: file.state === 'absent' ? config.path : file.path },
    fix: isDropped ? removal(safeFix, file, ['_from_model_config']) : undefined,
    lacks: file.state === 'absent' ? [file.name] : [],
  };
}

/** large-v3 added a language, which moved the ids of the tasks by one. */
function* foreignTables({ file, settings = {} }: Generation, { tokens }: Tokenizer): Iterable<Problem> {
  const entries = (table: string, spell: (name: string) => string) =>
    Object.entries(asObject(settings[table]) ?? {}).map(([name, id]) => ({
      text: spell(name),
      id,
      key: [table, name],
    }));
  const wrong = [
    ...entries('lang_to_id', (name) => name),
    ...entries('task_to_id', (name) => `<|${name}|>`),
    { text: '<|notimestamps|>', id: settings.no_timestamps_token_id, key: ['no_timestamps_token_id'] },
  ].find(({ text, id }) => typeof id === 'number' && (tokens.idOf(text) ?? id) !== id);
  if (!wrong) return;
  yield {
    subject: 'whisper ids',
    // A language that Whisper lacks is often trained under the id of another.
    unproven: true,
    about: 'tokens',
    message: `${quoted(wrong.text)} is ${quoted(wrong.id)} here, but ${tokens.idOf(wrong.text)} in the tokenizer, so one of them is of another Whisper and the prompt or the transcript is wrong`,
    help: 'take generation_config.json and the tokenizer from the Whisper model that this one was trained from',
    at: valueAt(file, ...wrong.key),
  };
}

function* savedChoices({ file, settings = {} }: Generation): Iterable<Problem> {
  const { task, language, lang_to_id: languages, _from_model_config: isDropped } = settings;
  if (isDropped) return;
  const refusal = (name: string, help: string): Problem => ({
    subject: name,
    message: `${name} is ${quoted(settings[name])}, so generate() fails`,
    help,
    at: valueAt(file, name),
  });
  if (task != null && !TASKS.includes(task as string))
    yield { ...refusal('task', 'write "transcribe" or "translate"'), fix: typoFix(file, ['task'], task, TASKS) };
  // A language may also be given by its English name, which is not checked.
  const code = asString(language)?.toLowerCase() ?? '';
  const isListed = isObject(languages) && [code, `<|${code}|>`].some((name) => Object.hasOwn(languages, name));
  if (/^..$|[-_<]/.test(code) && isObject(languages) && !isListed) {
    yield refusal('language', 'write the code of a language in lang_to_id, such as "en"');
  }
}

/** A distilled model keeps the heads of its teacher. */
function* absentHeads({ file, settings = {} }: Generation, { value }: Config): Iterable<Problem> {
  const { decoder_layers: layers, decoder_attention_heads: heads } = value;
  const pairs: unknown[] = Array.isArray(settings.alignment_heads) ? settings.alignment_heads : [];
  const isBeyond = (pair: unknown): boolean =>
    Array.isArray(pair) &&
    [layers, heads].some((most, i) => Number.isInteger(pair[i]) && pair[i] >= (asCount(most) ?? Infinity));
  const index = pairs.findIndex(isBeyond);
  if (index < 0) return;
  yield {
    subject: 'alignment_heads',
    impacts: SOME_USES,
    message: `alignment_heads has the layer and head ${quoted(pairs[index])}, which the decoder lacks, so timestamps for words fail`,
    help: 'list only heads of this decoder, such as all those of its last layer',
    at: valueAt(file, 'alignment_heads', index),
  };
}

export const whisperTables = defineFolderCheck({
  rule: invalidGenerationConfig,
  what: 'the tables of Whisper',
  impacts: [fails('transformers')],
  // Another check says why a file was not read.
  optional: { generation, config: builtInConfig, tokenizer },
  *run({ checkpoint, generation, config, tokenizer }) {
    if (!generation || !config || typeOf(config) !== 'whisper' || generation.isCausal) return;
    const wantsTables = checkpoint.loader === 'transformers' && hasPromptTokens(tokenizer);
    if (generation.settings) {
      if (wantsTables) yield* absentTables(generation, config);
      yield* savedChoices(generation);
      yield* absentHeads(generation, config);
      if (tokenizer) yield* foreignTables(generation, tokenizer);
    } else if (generation.file.state === 'absent' && tokenizer && wantsTables) {
      if (checkpoint.require === 'index') yield { unread: 'there is no generation_config.json' };
      else yield* absentTables(generation, config);
    }
  },
});
