import { classFeature, isGenericTokenizer, withoutFast } from '../../data/libraries.js';
import { defineCheck, type Impact, loadsWrong, type Problem } from '../../engine/check.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { intersection } from '../../util/versions.js';
import { AFTER_TYPE, BEFORE_5, impactIn, olderCheck, releasesBefore } from '../config/older.js';

/** In transformers 4 these classes replace the post-processor of tokenizer.json; the value is the default of `add_bos_token`. */
export const ADDS_BOS = new Map([
  ['LlamaTokenizer', true],
  ['CodeLlamaTokenizer', true],
  ['GemmaTokenizer', true],
  ['CohereTokenizer', true],
  ['GPTNeoXTokenizer', false],
]);
/** With `add_prefix_space` set, transformers 4 builds these from the SentencePiece model, which 5 does not save. */
const FROM_PIECES = new Map([
  ['LlamaTokenizer', 'tokenizer.model'],
  ['T5Tokenizer', 'spiece.model'],
]);

const FAILS = 'cannot load the tokenizer';
/** They require a release of tokenizers below 0.20. */
const WITHOUT_PAIRS = { before: '4.45' };
/** Earlier releases ignore the key, and these take it as a mapping. */
const NAMED_EXTRAS = { since: '4.47', before: '5.0' };

/** The file that transformers 4 reads in the place of tokenizer.json, if any. */
export const piecesInPlaceOfJson = ({ chosen, settings }: Tokenizer): string | undefined =>
  settings.add_prefix_space == null || chosen.isRemote ? undefined : FROM_PIECES.get(withoutFast(chosen.name));

export const hasFraming = ({ json }: Tokenizer, role: string): boolean =>
  Boolean(json?.framing.some(({ isBefore }) => isBefore === (role === 'bos')));

function problemAt(file: string, field: string, message: string, impact: Impact, help: string): Problem {
  return { ...AFTER_TYPE, subject: field, impacts: [impact], message, help, at: { file, key: [field] } };
}

function* lackingClass({ chosen, settings }: Tokenizer): Iterable<Problem> {
  const name = withoutFast(chosen.name);
  const before = releasesBefore(classFeature(name));
  // transformers 5 takes a generic class for one that it lacks.
  const lacking = before && intersection(before, BEFORE_5);
  if (!chosen.namedIn || chosen.isRemote || !lacking) return;
  const inputs = settings.model_input_names ? '' : ', and model_input_names to ["input_ids", "attention_mask"]';
  const help =
    isGenericTokenizer(name) || chosen.facts?.isFast
      ? `set tokenizer_class to "PreTrainedTokenizerFast"${inputs}`
      : 'require a release of transformers that has it';
  const message = `older releases have no class ${name}`;
  yield problemAt(chosen.namedIn, 'tokenizer_class', message, impactIn(lacking, FAILS), help);
}

function* vocabularyProblems(tokenizer: Tokenizer): Iterable<Problem> {
  const { json, files, names, settingsFile } = tokenizer;
  const pieces = piecesInPlaceOfJson(tokenizer);
  if (json && pieces && !names.includes(pieces)) {
    const message = `add_prefix_space is set and there is no ${pieces}`;
    const help = `add ${pieces}, or remove the key if it is true`;
    yield problemAt(settingsFile.path, 'add_prefix_space', message, impactIn(BEFORE_5, FAILS), help);
  }
  if (json?.hasMergePairs && !pieces) {
    yield {
      ...AFTER_TYPE,
      subject: 'merges',
      impacts: [impactIn(WITHOUT_PAIRS, FAILS)],
      message: 'the merges of tokenizer.json are stored as pairs',
      help: 'write each merge as one string, "a b" for ["a", "b"], unless a token has a space in it; or require transformers 4.45',
      at: files[0] && { file: files[0].path, key: ['model', 'merges'] },
    };
  }
}

function* framingProblems(tokenizer: Tokenizer): Iterable<Problem> {
  const { chosen, json, settings, settingsFile, special } = tokenizer;
  const addsBos = ADDS_BOS.get(withoutFast(chosen.name));
  // Only transformers 5 writes `backend`, and only it leaves these settings to tokenizer.json.
  if (!json || !settings.backend || chosen.isRemote || addsBos === undefined) return;
  for (const role of ['bos', 'eos']) {
    const field = `add_${role}_token`;
    const wanted = hasFraming(tokenizer, role);
    if ((settings[field] ?? (role === 'bos' && addsBos)) === wanted || !special.has(`${role}_token`)) continue;
    const message = `${field} is not set to ${wanted}, as the post-processor of tokenizer.json has it`;
    const does = wanted ? `leaves the ${role} token out of every text` : `adds the ${role} token to every text`;
    const impact = impactIn(BEFORE_5, does, loadsWrong);
    yield problemAt(settingsFile.path, field, message, impact, `set ${field} to ${wanted}`);
  }
}

/**
 * What older releases of transformers make of a tokenizer, wherever its folder is.
 * `className` is for a loader that takes a class itself, as diffusers does from model_index.json: in transformers 4,
 * one without `Fast` never reads tokenizer.json.
 */
export function* olderTokenizerProblems(tokenizer: Tokenizer, className?: string): Iterable<Problem> {
  if (Array.isArray(tokenizer.settings.extra_special_tokens)) {
    const help = 'rename the key to additional_special_tokens, which every release reads';
    const impact = impactIn(NAMED_EXTRAS, FAILS);
    yield problemAt(
      tokenizer.settingsFile.path,
      'extra_special_tokens',
      'extra_special_tokens is a list',
      impact,
      help,
    );
  }
  if (!className || className === 'AutoTokenizer') yield* lackingClass(tokenizer);
  else if (!className.endsWith('Fast')) return;
  yield* vocabularyProblems(tokenizer);
  yield* framingProblems(tokenizer);
}

export const olderTokenizer = defineCheck({
  ...olderCheck,
  what: 'the settings of the tokenizer',
  needs: { tokenizer },
  run: ({ tokenizer }) => olderTokenizerProblems(tokenizer),
});
