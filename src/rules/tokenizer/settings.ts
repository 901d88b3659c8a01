import { breaksSomeUses, type Fix, fails, type Problem, safeFix, unsafeFix, valueAt } from '../../engine/check.js';
import type { JsonFile } from '../../facts/checkpoint.js';
import { type Tokenizer, tokenText } from '../../facts/tokenizer/tokenizer.js';
import { asCount, asObject, asString, isObject, type JsonPath, objectIn } from '../../formats/json/json.js';
import { spellingsAt } from '../../formats/json/position.js';
import { quoted } from '../../util/words.js';
import { numberIn, removal, setTo, typoFix } from '../edits.js';

// The settings in tokenizer_config.json and special_tokens_map.json that every class refuses.

const ROLES = ['bos', 'eos', 'unk', 'sep', 'pad', 'cls', 'mask'].map((role) => `${role}_token`);
const AS_TEXT = "write the token's text, as a string";
/** A `model_max_length` above this means none. */
const ENDLESS = 1e20;

const refusal = (file: JsonFile, key: JsonPath, value: unknown, help: string, fix?: Fix): Problem => ({
  subject: key.join('.'),
  message: `${key.join('.')} is ${quoted(value)}, which the tokenizer refuses on loading`,
  help,
  fix,
  at: valueAt(file, ...key),
});

const isToken = (value: unknown): boolean => typeof value === 'string' || asObject(value)?.__type === 'AddedToken';

function* maxLength({ settings: { model_max_length: length }, settingsFile }: Tokenizer): Iterable<Problem> {
  const key = ['model_max_length'];
  const whole = asCount(numberIn(length));
  const fix = whole ? setTo(safeFix, settingsFile, key, whole) : undefined;
  if (typeof length === 'string') {
    yield {
      ...refusal(settingsFile, key, length, 'write it as an integer, with no quotes', fix),
      message: `model_max_length is ${quoted(length)}, not a number, so the tokenizer fails on its first text`,
    };
  }
  if (typeof length !== 'number' || !(length <= ENDLESS)) return;
  const spelling = spellingsAt(settingsFile.json?.text ?? '', [key])[0]?.slice(0, 40) ?? '';
  if (/^\d+$/.test(spelling)) return;
  yield {
    ...refusal(settingsFile, key, length, "write the model's length as a whole number, with no decimal point", fix),
    impacts: [breaksSomeUses('own')],
    message: `model_max_length is ${spelling}, so a call with truncation=True fails`,
  };
}

/** For a token that is given by its id, or as an object without the mark of its class. */
function tokenRefusal(file: JsonFile, key: JsonPath, value: unknown, { tokens }: Tokenizer): Problem {
  const text = typeof value === 'number' ? tokens.textOf(value) : asString(asObject(value)?.content);
  return refusal(file, key, value, AS_TEXT, text ? setTo(unsafeFix, file, key, text) : undefined);
}

function* namedTokens(tokenizer: Tokenizer): Iterable<Problem> {
  const { settings, settingsFile, legacyFiles } = tokenizer;
  const map = legacyFiles.find(({ name }) => name === 'special_tokens_map.json');
  for (const role of ROLES) {
    const [value, overriding] = [settings[role] ?? '', objectIn(map)?.[role]];
    if (!map || !overriding) {
      if (!isToken(value)) yield tokenRefusal(settingsFile, [role], value, tokenizer);
    } else if (typeof overriding !== 'string' && !isObject(overriding))
      yield tokenRefusal(map, [role], overriding, tokenizer);
  }
}

function* listedTokens(tokenizer: Tokenizer): Iterable<Problem> {
  const { settings, settingsFile } = tokenizer;
  // transformers 5 reads the older key only where the newer is absent.
  const name = 'extra_special_tokens' in settings ? 'extra_special_tokens' : 'additional_special_tokens';
  const value = settings[name];
  if (!value || isObject(value)) return;
  if (!Array.isArray(value)) return yield refusal(settingsFile, [name], value, 'write a list of strings');
  const index = value.findIndex((token) => !isToken(token));
  if (index >= 0) yield { ...tokenRefusal(settingsFile, [name, index], value[index], tokenizer), subject: name };
}

function* decoderTokens({ settings: { added_tokens_decoder: decoder }, settingsFile }: Tokenizer): Iterable<Problem> {
  const help = 'write each added token as "ID": { "content": "TEXT", "special": true }';
  if (decoder !== undefined && !isObject(decoder)) yield refusal(settingsFile, ['added_tokens_decoder'], decoder, help);
  const wrong = Object.entries(asObject(decoder) ?? {}).find(
    ([id, token]) => !/^\d+$/.test(id) || !isObject(token) || tokenText(token) === undefined,
  );
  if (wrong) yield refusal(settingsFile, ['added_tokens_decoder', wrong[0]], wrong[1], help);
}

export function* settingProblems(tokenizer: Tokenizer): Iterable<Problem> {
  const { settings, settingsFile } = tokenizer;
  for (const side of ['padding_side', 'truncation_side'].filter((name) => name in settings)) {
    const value = settings[side];
    if (value !== 'left' && value !== 'right')
      yield refusal(
        settingsFile,
        [side],
        value,
        'write "left" or "right"',
        typoFix(settingsFile, [side], value, ['left', 'right']),
      );
  }
  if ('add_special_tokens' in settings) {
    yield {
      ...refusal(settingsFile, ['add_special_tokens'], undefined, 'remove it, and pass it when you call the tokenizer'),
      fix: removal(safeFix, settingsFile, ['add_special_tokens']),
      impacts: [fails('transformers', { since: '4.44', does: 'refuses it' })],
      message: 'add_special_tokens is saved as a setting, but is the name of a method',
    };
  }
  for (const check of [maxLength, namedTokens, listedTokens, decoderTokens]) yield* check(tokenizer);
}
