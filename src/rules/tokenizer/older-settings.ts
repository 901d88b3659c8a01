import { classFeature, isGenericTokenizer, withoutFast } from '../../data/libraries.js';
import {
  defineCheck,
  type Impact,
  loadsWrong,
  type Problem,
  safeFix,
  unsafeFix,
  unsetKey,
} from '../../engine/check.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { objectIn } from '../../formats/json/json.js';
import { bytePairsOf } from '../../formats/tokenizer/byte-pairs.js';
import { intersection } from '../../util/versions.js';
import { type Advice, advised, setAll, writeBeside } from '../edits.js';
import { AFTER_TYPE, BEFORE_5, impactIn, olderCheck, releasesBefore } from '../older.js';
import { genericClass, olderTokenKeys } from './older-edits.js';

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

function problemAt(file: string, field: string, message: string, impact: Impact, advice: Advice): Problem {
  return { ...AFTER_TYPE, subject: field, impacts: [impact], message, ...advice, at: { file, key: [field] } };
}

function classAdvice(tokenizer: Tokenizer, name: string): Advice {
  const { chosen, json, settingsFile } = tokenizer;
  if (!isGenericTokenizer(name) && !chosen.facts?.isFast)
    return { help: 'require a release of transformers that has it' };
  // Another class may do more than tokenizer.json says.
  const fix = setAll(name === 'TokenizersBackend' ? safeFix : unsafeFix, settingsFile, [], genericClass(tokenizer));
  return { help: fix.title, fix: json && objectIn(settingsFile) && fix };
}

function* lackingClass(tokenizer: Tokenizer): Iterable<Problem> {
  const { chosen } = tokenizer;
  const name = withoutFast(chosen.name);
  const before = releasesBefore(classFeature(name));
  // transformers 5 takes a generic class for one that it lacks.
  const lacking = before && intersection(before, BEFORE_5);
  if (!chosen.namedIn || chosen.isRemote || !lacking) return;
  const message = `older releases have no class ${name}`;
  yield problemAt(chosen.namedIn, 'tokenizer_class', message, impactIn(lacking, FAILS), classAdvice(tokenizer, name));
}

/** Both ways make transformers 4 take tokenizer.json, so that must say what the key says. */
function prefixAdvice(tokenizer: Tokenizer, pieces: string): Advice {
  const { json, settings, settingsFile } = tokenizer;
  const help = `add ${pieces} from the source model`;
  if (settings.add_prefix_space !== (json?.prependScheme !== 'never')) return { help };
  const fix = settings.add_prefix_space
    ? safeFix('remove add_prefix_space', unsetKey(settingsFile, ['add_prefix_space']))
    : setAll(safeFix, settingsFile, [], genericClass(tokenizer));
  return { help: `${fix.title}, or ${help}`, fix };
}

function mergesAdvice({ files: [file] }: Tokenizer): Advice {
  const pairs = bytePairsOf(file?.json);
  if (!file || !pairs) return { help: `require transformers ${WITHOUT_PAIRS.before}, since a token has a space in it` };
  const title = 'write each merge as one string, "a b" for ["a", "b"]';
  return advised(safeFix(title, writeBeside(file, 'tokenizer.json', pairs.withJoinedMerges)));
}

function* vocabularyProblems(tokenizer: Tokenizer): Iterable<Problem> {
  const { json, files, names, settingsFile } = tokenizer;
  const pieces = piecesInPlaceOfJson(tokenizer);
  if (json && pieces && !names.includes(pieces)) {
    const message = `add_prefix_space is set and there is no ${pieces}`;
    const advice = prefixAdvice(tokenizer, pieces);
    yield problemAt(settingsFile.path, 'add_prefix_space', message, impactIn(BEFORE_5, FAILS), advice);
  }
  if (json?.hasMergePairs && !(pieces && names.includes(pieces))) {
    yield {
      ...AFTER_TYPE,
      subject: 'merges',
      impacts: [impactIn(WITHOUT_PAIRS, FAILS)],
      message: 'the merges of tokenizer.json are stored as pairs',
      ...mergesAdvice(tokenizer),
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
    const fix = setAll(safeFix, settingsFile, [], { [field]: wanted });
    yield problemAt(settingsFile.path, field, message, impact, advised(fix));
  }
}

/**
 * What older releases of transformers make of a tokenizer, wherever its folder is.
 * `className` is for a loader that takes a class itself, as diffusers does from model_index.json: in transformers 4,
 * one without `Fast` never reads tokenizer.json.
 */
export function* olderTokenizerProblems(tokenizer: Tokenizer, className?: string): Iterable<Problem> {
  if (Array.isArray(tokenizer.settings.extra_special_tokens)) {
    const title = 'rename the key to additional_special_tokens, which every release reads';
    const impact = impactIn(NAMED_EXTRAS, FAILS);
    yield problemAt(
      tokenizer.settingsFile.path,
      'extra_special_tokens',
      'extra_special_tokens is a list',
      impact,
      advised(safeFix(title, ...olderTokenKeys(tokenizer))),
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
