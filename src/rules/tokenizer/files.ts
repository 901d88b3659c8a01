import { breaksSomeUses, defineFolderCheck, fails, type Outcome, type Problem, valueAt } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type Tokenizer, tokenizer, tokenText } from '../../facts/tokenizer/tokenizer.js';
import { asObject, isObject, type JsonPath, objectIn } from '../../formats/json/json.js';
import { agree, list, quoted } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { fileOutcomes, jsonOutcomes } from '../small-files.js';
import { invalidTokenizer } from './rules.js';

const ROLES = ['bos', 'eos', 'unk', 'sep', 'pad', 'cls', 'mask'].map((role) => `${role}_token`);

function* settingProblems({ settings, settingsFile, legacyFiles }: Tokenizer): Iterable<Problem> {
  const refusal = (key: JsonPath, value: unknown, help: string): Problem => ({
    subject: key.join('.'),
    message: `${key.join('.')} is ${quoted(value)}, which the tokenizer refuses on loading`,
    help,
    at: valueAt(settingsFile, ...key),
  });
  for (const side of ['padding_side', 'truncation_side'].filter((name) => name in settings)) {
    const value = settings[side];
    if (value !== 'left' && value !== 'right') yield refusal([side], value, 'write "left" or "right"');
  }
  if (typeof settings.model_max_length === 'string') {
    const length = settings.model_max_length;
    yield {
      ...refusal(['model_max_length'], length, 'write it as an integer, with no quotes'),
      message: `model_max_length is ${quoted(length)}, not a number, so the tokenizer fails on its first text`,
    };
  }
  for (const role of ROLES) {
    const value = settings[role] ?? '';
    const isOverridden = legacyFiles.some((file) => objectIn(file)?.[role]);
    const isToken = typeof value === 'string' || asObject(value)?.__type === 'AddedToken';
    if (!isToken && !isOverridden) yield refusal([role], value, "write the token's text, as a string");
  }
  const decoder = settings.added_tokens_decoder;
  const help = 'write each added token as "ID": { "content": "TEXT", "special": true }';
  if (decoder !== undefined && !isObject(decoder)) yield refusal(['added_tokens_decoder'], decoder, help);
  const wrong = Object.entries(asObject(decoder) ?? {}).find(
    ([id, token]) => !/^\d+$/.test(id) || !isObject(token) || tokenText(token) === undefined,
  );
  if (wrong) yield refusal(['added_tokens_decoder', wrong[0]], wrong[1], help);
}

function* absentFiles({ files, chosen, settingsFile }: Tokenizer, checkpoint: Checkpoint): Iterable<Outcome> {
  const lacks = files.filter(({ state }) => state === 'absent').map(({ name }) => name);
  if (!lacks.length) return;
  const alternatives = chosen.facts?.isFast && !lacks.includes('tokenizer.json') ? ['tokenizer.json'] : [];
  const absence = alternatives.length
    ? `there is neither tokenizer.json nor ${list(lacks)}`
    : `${list(lacks)} ${agree(lacks.length, 'is', 'are')} missing`;
  if (checkpoint.require === 'index') yield { what: 'the vocabulary', unread: absence };
  else {
    yield {
      subject: 'absent',
      // An adapter's users take the base model's tokenizer, and other runtimes have files of their own.
      unproven: checkpoint.loader === 'peft' || checkpoint.loader === 'other' || !chosen.namedIn,
      message: `${absence}, so ${chosen.name} fails to load, or loads with no vocabulary`,
      help: restoreAdvice(alternatives[0] ?? list(lacks)),
      at: settingsFile.state === 'absent' ? undefined : { file: settingsFile.path, key: ['tokenizer_class'] },
      lacks: alternatives.length && lacks.length === files.length ? alternatives : lacks,
    };
  }
}

/** What keeps a tokenizer's own files from loading, whatever the model. */
export function* tokenizerFileProblems(tokenizer: Tokenizer, checkpoint: Checkpoint): Iterable<Outcome> {
  const { settingsFile, legacyFiles, files, fault, vocabulary, json, chosen } = tokenizer;
  for (const file of [settingsFile, ...legacyFiles]) yield* jsonOutcomes(file, checkpoint, 'the tokenizer');
  if (!chosen.isRemote) yield* settingProblems(tokenizer);
  for (const file of files) {
    if (file !== fault?.file) yield* fileOutcomes(file, checkpoint, 'the vocabulary', Boolean(vocabulary ?? file.json));
  }
  yield* absentFiles(tokenizer, checkpoint);
  if (fault) {
    const { file, cause, help = restoreAdvice(file.name), key, offset } = fault;
    const at = key ? ({ file: file.path, key, on: 'value' } as const) : { file: file.path, offset };
    // With a class that no library has, the file may be in a format of its own.
    const unproven = !chosen.facts && !chosen.isRemote && key?.[0] !== 'version';
    yield { subject: file.name, unproven, message: `${file.name} ${cause}, so the tokenizer does not work`, help, at };
  }
  if (json?.absentUnknown !== undefined) {
    yield {
      subject: 'unk_token',
      impacts: [breaksSomeUses('own')],
      message: `the unknown token ${quoted(json.absentUnknown)} is not in the vocabulary, so text with an unknown character fails to encode`,
      help: 'name a token that the vocabulary has',
      at: { file: files[0]?.path ?? '', key: ['model', 'unk_token'], on: 'value' },
    };
  }
}

export const tokenizerFiles = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'the tokenizer',
  impacts: [fails('own')],
  needs: { tokenizer },
  run: ({ tokenizer, checkpoint }) => tokenizerFileProblems(tokenizer, checkpoint),
});
