// The token that stands for an image in a prompt.
import { breaksSomeUses, type Problem, setKey, unsafeFix, unsetKey, valueAt } from '../../engine/check.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Processor } from '../../facts/processor.js';
import type { Tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { fieldIn, fieldText, typeOf } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import { quoted, words } from '../../util/words.js';
import { setTo } from '../edits.js';
import { LLAVA } from './llava.js';

export const QWEN = words('qwen2_vl qwen2_5_vl qwen3_vl qwen3_vl_moe qwen3_5 qwen3_5_moe');

/** The token that a processor repeats for an image, unless the files name another. */
const IMAGE_TOKENS: readonly (readonly [readonly string[], string])[] = [
  [[...LLAVA, ...words('llava_onevision paligemma idefics2 idefics3 smolvlm')], '<image>'],
  [QWEN, '<|image_pad|>'],
  [['gemma3'], '<image_soft_token>'],
  [['mistral3'], '[IMG]'],
  [['mllama'], '<|image|>'],
];

/** These do not ask the tokenizer for its `image_token`. */
const OWN_IMAGE_TOKEN = /^(Idefics3|Pixtral)Processor$/;
/** These do not add the token where the tokenizer lacks it. */
const NEEDS_IMAGE_TOKEN = /^(Llava|Qwen2VL|Qwen2_5_VL|Qwen3VL)Processor$/;

export function* imageToken(
  { main }: Processor,
  config: Config,
  { tokens, special }: Tokenizer,
  name: string,
): Iterable<Problem> {
  const usual = IMAGE_TOKENS.find(([types]) => types.includes(typeOf(config)))?.[1];
  const wanted = fieldIn({ key: [], value: config.value }, ['image_token_index', 'image_token_id']);
  const named = OWN_IMAGE_TOKEN.test(name) ? undefined : special.get('image_token');
  const text = named ?? asString(main?.value.image_token) ?? usual;
  if (!usual || !text || !wanted) return;
  const id = tokens.idOf(text);
  if (id === undefined && tokens.size !== undefined && NEEDS_IMAGE_TOKEN.test(name)) {
    yield {
      subject: 'image token',
      message: `the processor marks images with ${quoted(text)}, which is no token of the tokenizer, so the model finds no place for them`,
      help: 'restore the tokenizer that the model was trained with; that of its language model alone lacks this token',
      at: valueAt(config, ...wanted.key),
    };
  }
  if (id === undefined || id === wanted.value) return;
  yield {
    subject: 'image token',
    message: `${fieldText(wanted)}, but the processor marks images with ${quoted(text)}, id ${id}, so the model finds no place for them`,
    help: `set it to ${id}, or restore the tokenizer that the model was trained with`,
    fix: setTo(unsafeFix, config, wanted.key, id),
    at: valueAt(config, ...wanted.key),
  };
}

/** The tokenizer takes a saved length as its `max_length`, which a processor passes on with every text. */
export function* savedTruncation(
  { json, files, settings, settingsFile }: Tokenizer,
  config: Config,
): Iterable<Problem> {
  if (!json?.truncatesAt || !IMAGE_TOKENS.some(([types]) => types.includes(typeOf(config)))) return;
  yield {
    subject: 'truncation',
    impacts: [breaksSomeUses('own')],
    explains: [{ about: 'preprocessor' }],
    message: `tokenizer.json was saved with truncation at ${json.truncatesAt} tokens, so the processor fails on a prompt that an image makes longer`,
    help: 'set truncation to null, and remove any max_length from tokenizer_config.json',
    fix:
      files[0] &&
      unsafeFix(
        'set truncation to null',
        setKey(files[0], ['truncation'], null),
        ...('max_length' in settings ? [unsetKey(settingsFile, ['max_length'])] : []),
      ),
    at: files[0] && valueAt(files[0], 'truncation'),
  };
}
