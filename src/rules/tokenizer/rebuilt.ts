import { withoutFast } from '../../data/libraries.js';
import {
  breaksSomeUses,
  defineFolderCheck,
  type Impact,
  loadsWrong,
  type Problem,
  unsafeFix,
} from '../../engine/check.js';
import { builtClasses, keepsPostProcessor } from '../../facts/tokenizer/built-class.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import type { JsonObject } from '../../formats/json/json.js';
import type { PrependScheme } from '../../formats/tokenizer/tokenizer-json.js';
import type { VersionRange } from '../../util/versions.js';
import { unsupportedByTarget } from '../config/rules.js';
import { advised, setAll } from '../edits.js';
import { AFTER_TYPE, joined } from '../older.js';
import { genericClass } from './older-edits.js';
import { ADDS_BOS, hasFraming, piecesInPlaceOfJson } from './older-settings.js';

// Where tokenizer.json and tokenizer_config.json disagree, and the release decides which of them wins.

const LLAMA = 'LlamaTokenizer';
const SPACES: Record<PrependScheme, string> = {
  always: 'a space before the text and after each special token',
  first: 'a space before the text alone',
  never: 'no space before the text',
};
const SETTINGS_FOR: Record<PrependScheme, JsonObject> = {
  always: { legacy: true, add_prefix_space: null },
  first: { legacy: false, add_prefix_space: null },
  never: { add_prefix_space: false },
};

/** The releases that build Llama's class from the settings, each with where it then puts spaces. */
function llamaSchemes(tokenizer: Tokenizer): [VersionRange, PrependScheme][] {
  const { settings, names } = tokenizer;
  const schemeOf = (legacy: unknown): PrependScheme =>
    settings.add_prefix_space === false ? 'never' : legacy ? 'always' : 'first';
  const schemes: [VersionRange, PrependScheme][] = [];
  if (piecesInPlaceOfJson(tokenizer) === 'tokenizer.model' && names.includes('tokenizer.model')) {
    schemes.push([{ before: '4.41' }, schemeOf(true)]);
    schemes.push([{ since: '4.41', before: '5.0' }, schemeOf(settings.legacy ?? true)]);
  }
  for (const { name, range } of builtClasses(tokenizer)) {
    if (name === LLAMA) schemes.push([range, schemeOf(settings.legacy)]);
  }
  return schemes;
}

function* prependedSpace(tokenizer: Tokenizer): Iterable<Problem> {
  const wanted = tokenizer.json?.prependScheme;
  if (!wanted) return;
  const impacts = llamaSchemes(tokenizer).flatMap(([range, scheme]): Impact[] =>
    scheme === wanted
      ? []
      : [loadsWrong('transformers', { ...range, isNamedOnly: true, does: `puts ${SPACES[scheme]}` })],
  );
  if (!impacts.length) return;
  // transformers 4 needs tokenizer.model for any add_prefix_space but null.
  const isGeneric = wanted === 'never' && !tokenizer.names.includes('tokenizer.model');
  const fields = isGeneric ? genericClass(tokenizer) : SETTINGS_FOR[wanted];
  yield {
    ...AFTER_TYPE,
    subject: 'prepended space',
    impacts: joined(impacts),
    message: `tokenizer.json puts ${SPACES[wanted]}, but ${LLAMA} goes by legacy and add_prefix_space`,
    ...advised(setAll(unsafeFix, tokenizer.settingsFile, [], fields)),
    at: { file: tokenizer.settingsFile.path, key: ['tokenizer_class'] },
  };
}

/** transformers 5 drops `add_bos_token` and `add_eos_token` where there is a tokenizer.json. */
function* droppedFraming(tokenizer: Tokenizer): Iterable<Problem> {
  const { chosen, json, settings, settingsFile, special } = tokenizer;
  if (!json || chosen.isRemote || !ADDS_BOS.has(withoutFast(chosen.name))) return;
  for (const role of ['bos', 'eos']) {
    const field = `add_${role}_token`;
    if (settings[field] !== true || hasFraming(tokenizer, role) || !special.has(`${role}_token`)) continue;
    // Many chat models have it for bos, which their template writes.
    const reach = role === 'bos' ? { isNamedOnly: true, effect: 'some-uses' as const } : { isAdvisory: true };
    yield {
      ...AFTER_TYPE,
      subject: `${field} ignored`,
      impacts: [{ ...loadsWrong('transformers', { since: '5.0', does: `leaves the ${role} token out` }), ...reach }],
      message: `${field} is true, but the post-processor of tokenizer.json does not add that token`,
      help: `load the tokenizer with ${field}=True and save it again, which writes the post-processor`,
      at: { file: settingsFile.path, key: [field] },
    };
  }
}

/** No release reads `add_eos_token` for the other classes that keep the post-processor. */
function* unreadFraming(tokenizer: Tokenizer): Iterable<Problem> {
  const { chosen, json, settings, settingsFile, special } = tokenizer;
  if (!json || settings.add_eos_token !== true || ADDS_BOS.has(withoutFast(chosen.name))) return;
  if (hasFraming(tokenizer, 'eos') || !special.has('eos_token') || !keepsPostProcessor(tokenizer)) return;
  yield {
    ...AFTER_TYPE,
    subject: 'add_eos_token ignored',
    impacts: [breaksSomeUses('transformers')],
    message:
      'add_eos_token is true, but the post-processor of tokenizer.json does not add that token, so no text gets it',
    help: 'load the tokenizer in transformers 5 with add_eos_token=True and save it again; or remove the key, if the model was trained without that token',
    at: { file: settingsFile.path, key: ['add_eos_token'] },
  };
}

export const rebuiltTokenizer = defineFolderCheck({
  rule: unsupportedByTarget,
  what: 'the settings of the tokenizer against tokenizer.json',
  impacts: [loadsWrong('transformers')],
  // Another check says why a tokenizer was not read.
  optional: { tokenizer },
  run: ({ tokenizer }) =>
    tokenizer ? [...prependedSpace(tokenizer), ...droppedFraming(tokenizer), ...unreadFraming(tokenizer)] : [],
});
