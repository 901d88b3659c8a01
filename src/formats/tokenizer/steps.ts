import { quoted, words } from '../../util/words.js';
import { asObject, asString, isObject, type JsonObject } from '../json/json.js';
import {
  all,
  character,
  fields,
  flag,
  id,
  listOf,
  mapOf,
  matching,
  nullable,
  oneOf,
  optional,
  pairOf,
  refusal,
  type Shape,
  size,
  text,
  variant,
} from './shapes.js';
import type { VocabularyError } from './vocabulary.js';

// What the `tokenizers` library takes in tokenizer.json, beside the vocabulary. The `tokenizer` trial proves each row.

type Types = Readonly<Record<string, Shape>>;

const bare = (names: string): Types => Object.fromEntries(words(names).map((name) => [name, fields()]));

/**
 * A step of one of `types`. Early files named no type, so a step passes whatever it is called if it has the fields of
 * one of `byFields`; with `isTypeBinding`, only where it names none of the types.
 */
function step(types: Types, byFields = '', isTypeBinding = false): Shape {
  return (value, key) => {
    if (!isObject(value)) return refusal(value, key, 'an object');
    const type = asString(value.type) ?? '';
    const named = Object.hasOwn(types, type) ? types[type] : undefined;
    const fault = named ? named(value, key) : oneOf(...Object.keys(types))(value.type, [...key, 'type']);
    if (!fault || (named && isTypeBinding)) return fault;
    // A sequence that was tried is not tried again, which would double the work at each level.
    return words(byFields).some((name) => name !== type && !types[name]?.(value, key)) ? undefined : fault;
  };
}

const pattern = variant({ String: text, Regex: text });
const behavior = oneOf('Removed', 'Isolated', 'MergedWithPrevious', 'MergedWithNext', 'Contiguous');
const direction = oneOf('Left', 'Right');
const Replace = fields({ pattern, content: text });
const ByteLevel = fields({ add_prefix_space: flag, trim_offsets: flag, use_regex: optional(flag) });
const Metaspace = all(
  fields({
    replacement: character,
    prepend_scheme: optional(oneOf('first', 'never', 'always')),
    add_prefix_space: nullable(flag),
    split: nullable(flag),
    str_rep: nullable(text),
  }),
  (value, key) => {
    const { add_prefix_space: adds, prepend_scheme: scheme } = value as JsonObject;
    const isTorn = adds === false && scheme !== 'never';
    return isTorn ? refusal(scheme, [...key, 'prepend_scheme'], '"never", as add_prefix_space is false,') : undefined;
  },
);

const normalizer: Shape = step(
  {
    ...bare('NFC NFD NFKC NFKD Nmt Lowercase StripAccents ByteLevel'),
    BertNormalizer: fields({
      clean_text: flag,
      handle_chinese_chars: flag,
      strip_accents: nullable(flag),
      lowercase: flag,
    }),
    Strip: fields({ strip_left: flag, strip_right: flag }),
    Precompiled: fields({
      precompiled_charsmap: matching('a table in base 64', (value) =>
        /^[A-Za-z\d+/]{6,}=*$/.test(asString(value) ?? ''),
      ),
    }),
    Replace,
    Prepend: fields({ prepend: text }),
    Sequence: fields({ normalizers: listOf((value, key) => normalizer(value, key)) }),
  },
  'BertNormalizer Strip Replace Prepend Sequence',
  true,
);

const preTokenizer: Shape = step({
  ...bare('BertPreTokenizer Whitespace WhitespaceSplit UnicodeScripts'),
  ByteLevel,
  Metaspace,
  CharDelimiterSplit: fields({ delimiter: character }),
  Split: fields({ pattern, behavior, invert: flag }),
  Punctuation: fields({ behavior: optional(behavior) }),
  Digits: fields({ individual_digits: flag }),
  FixedLength: fields({ length: optional(size) }),
  Sequence: fields({ pretokenizers: listOf((value, key) => preTokenizer(value, key)) }),
});

const decoder: Shape = step(
  {
    ...bare('Fuse ByteFallback'),
    ByteLevel,
    Metaspace,
    Replace,
    BPEDecoder: fields({ suffix: text }),
    WordPiece: fields({ prefix: text, cleanup: flag }),
    CTC: fields({ pad_token: text, word_delimiter_token: text, cleanup: flag }),
    Strip: fields({ content: character, start: size, stop: size }),
    Sequence: fields({ decoders: listOf((value, key) => decoder(value, key)) }),
  },
  'BPEDecoder WordPiece CTC Replace Strip',
  true,
);

const template = listOf(
  variant({ Sequence: fields({ id: oneOf('A', 'B'), type_id: id }), SpecialToken: fields({ id: text, type_id: id }) }),
);

/** The library loads such a template, and panics on the first text. */
const singleText: Shape = (value, key) => {
  const { single, special_tokens: tokens } = value as { single: JsonObject[]; special_tokens: JsonObject };
  for (const [i, { SpecialToken, Sequence }] of single.entries()) {
    const name = asString(asObject(SpecialToken)?.id);
    if (asObject(Sequence)?.id === 'B') return refusal('B', [...key, 'single', i, 'Sequence', 'id'], '"A"');
    if (name === undefined || Object.hasOwn(tokens, name)) continue;
    return {
      cause: `has a post-processor that adds ${quoted(name)}, which its special_tokens lack`,
      help: 'give the token the same name in both places',
      key: [...key, 'single', i, 'SpecialToken', 'id'],
    };
  }
  return undefined;
};

const framing = { sep: pairOf(text, id), cls: pairOf(text, id) };

const postProcessor: Shape = step(
  {
    ByteLevel,
    BertProcessing: fields(framing),
    RobertaProcessing: fields({ ...framing, trim_offsets: flag, add_prefix_space: flag }),
    TemplateProcessing: all(
      fields({
        single: template,
        pair: template,
        special_tokens: mapOf(fields({ id: text, ids: listOf(id), tokens: listOf(text) })),
      }),
      singleText,
    ),
    Sequence: fields({ processors: listOf((value, key) => postProcessor(value, key)) }),
  },
  'BertProcessing TemplateProcessing',
);

const fixedLength = variant({ Fixed: size });
const paddingStrategy: Shape = (value, key) => {
  if (isObject(value)) return fixedLength(value, key);
  return value === 'BatchLongest' ? undefined : refusal(value, key, '"BatchLongest" or {"Fixed": LENGTH}');
};

const PARTS: Types = {
  normalizer,
  pre_tokenizer: preTokenizer,
  post_processor: postProcessor,
  decoder,
  truncation: fields({
    max_length: size,
    stride: size,
    strategy: oneOf('LongestFirst', 'OnlyFirst', 'OnlySecond'),
    direction: optional(direction),
  }),
  padding: fields({
    strategy: paddingStrategy,
    direction,
    pad_to_multiple_of: nullable(size),
    pad_id: id,
    pad_type_id: id,
    pad_token: text,
  }),
};

/** The settings of each type of model. */
export const MODELS: Types = {
  BPE: fields({
    dropout: nullable(
      matching('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1),
    ),
    unk_token: nullable(text),
    continuing_subword_prefix: nullable(text),
    end_of_word_suffix: nullable(text),
    fuse_unk: nullable(flag),
    byte_fallback: nullable(flag),
    ignore_merges: nullable(flag),
  }),
  WordPiece: fields({ unk_token: text, continuing_subword_prefix: text, max_input_chars_per_word: size }),
  WordLevel: fields({ unk_token: text }),
  Unigram: fields({ unk_id: nullable(size), byte_fallback: optional(flag) }),
};

/** Python writes NaN and Infinity, which are no JSON, so even a field that is ignored must not hold one. */
const finite: Shape = (value, key) => {
  if (typeof value === 'number' && !Number.isFinite(value)) return refusal(value, key, 'a JSON value');
  return Array.isArray(value) ? listOf(finite)(value, key) : isObject(value) ? mapOf(finite)(value, key) : undefined;
};

const OTHER_KEYS = ['version', 'model', 'added_tokens'];

/** The first fault outside the model and the added tokens. */
export function stepError(file: JsonObject): VocabularyError | undefined {
  for (const [name, value] of Object.entries(file)) {
    if (OTHER_KEYS.includes(name)) continue;
    const shape = Object.hasOwn(PARTS, name) ? PARTS[name] : undefined;
    if (!shape) return { cause: `has the unknown key ${quoted(name)}`, help: 'remove it', key: [name] };
    const fault = nullable(all(shape, finite))(value, [name]);
    if (fault) return fault;
  }
  return undefined;
}
