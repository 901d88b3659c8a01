import { defineCheck, type Problem } from '../../engine/check.js';
import { type Processor, processor, processorClassOf } from '../../facts/processor.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { asObject } from '../../formats/json/json.js';
import { list, shorten, words } from '../../util/words.js';
import { AFTER_TYPE, BEFORE_5, impactIn, olderCheck } from '../config/older.js';

const FAILS = 'cannot load the processor';
const WITHOUT_NESTING = { before: '4.56' };
/** Their LLaVA processors take no settings, and refuse any. */
const WITHOUT_SETTINGS = { before: '4.43' };
/** Their Whisper processor takes only the slow tokenizer. */
const SLOW_WHISPER = { before: '4.54' };
/** In transformers 4, these processors read tokens such as `image_token` from the tokenizer, and have no default. */
const TAKE_NAMED_TOKENS = words(
  'Aria Cohere2Vision DeepseekVL DeepseekVLHybrid Emu3 Florence2 Gemma3 Gemma3n InternVL Janus Lfm2Vl PerceptionLM Phi4Multimodal Qwen2_5Omni Qwen3OmniMoe',
).map((name) => `${name}Processor`);
const STANDARD_TOKEN = /^(bos|eos|unk|sep|pad|cls|mask)_token$/;

function* nestedSettings({ image, audio }: Processor): Iterable<Problem> {
  const nested = [image, audio].find((part) => part?.key.length);
  if (!nested) return;
  yield {
    ...AFTER_TYPE,
    subject: 'nested',
    impacts: [impactIn(WITHOUT_NESTING, FAILS)],
    message: `the ${nested === image ? 'image' : 'audio'} settings are nested in processor_config.json`,
    help: `move the content of ${nested.key[0]} to preprocessor_config.json, and that of any video_processor to video_preprocessor_config.json`,
    at: { file: nested.file.path, key: nested.key },
  };
}

function* llavaSettings({ main }: Processor): Iterable<Problem> {
  const key = Object.keys(main?.value ?? {}).find(
    (name) => !['processor_class', 'image_processor', 'chat_template'].includes(name),
  );
  if (!main || key === undefined) return;
  yield {
    ...AFTER_TYPE,
    subject: 'settings',
    impacts: [impactIn(WITHOUT_SETTINGS, FAILS)],
    message: `processor_config.json gives the LLaVA processor settings, such as ${shorten(key, 60)}`,
    help: 'require transformers 4.43, since newer releases need these settings',
    at: { file: main.file.path, key: [key] },
  };
}

function* namedTokens({ settings, settingsFile, special }: Tokenizer, name: string): Iterable<Problem> {
  const listed = asObject(settings.extra_special_tokens) ?? {};
  const roles = [...special.keys()].filter((role) => !STANDARD_TOKEN.test(role));
  if (!roles.length || roles.some((role) => role in listed)) return;
  const named = shorten(list(roles), 120);
  yield {
    ...AFTER_TYPE,
    subject: 'named tokens',
    impacts: [impactIn(BEFORE_5, FAILS)],
    message: `${name} needs the tokenizer's ${named}, which extra_special_tokens does not name`,
    help: `write extra_special_tokens in tokenizer_config.json as an object that gives ${named}`,
    at: { file: settingsFile.path, key: roles.slice(0, 1) },
  };
}

function* whisperVocabulary({ names, json, settingsFile }: Tokenizer): Iterable<Problem> {
  const lacks = ['vocab.json', 'merges.txt'].filter((name) => !names.includes(name));
  if (!json || !lacks.length) return;
  yield {
    ...AFTER_TYPE,
    subject: 'slow tokenizer',
    impacts: [impactIn(SLOW_WHISPER, FAILS)],
    message: `the vocabulary of WhisperProcessor is only in tokenizer.json, without ${list(lacks)}`,
    help: `copy ${list(lacks)} from the source model`,
    at: { file: settingsFile.path },
    lacks,
  };
}

export const olderProcessorSettings = defineCheck({
  ...olderCheck,
  what: 'the settings of the processor',
  needs: { processor },
  optional: { tokenizer },
  *run({ processor, tokenizer }) {
    if ([processor.main, processor.image, processor.audio].some((part) => part?.value.auto_map)) return;
    const name = processorClassOf(processor, tokenizer?.settings) ?? '';
    yield* nestedSettings(processor);
    if (/^Llava(Next)?Processor$/.test(name)) yield* llavaSettings(processor);
    if (tokenizer && name === 'WhisperProcessor') yield* whisperVocabulary(tokenizer);
    if (tokenizer && TAKE_NAMED_TOKENS.includes(name)) yield* namedTokens(tokenizer, name);
  },
});
