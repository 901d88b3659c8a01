import { isDeepStrictEqual } from 'node:util';
import { defineCheck, type Problem, safeFix, setKey, unsafeFix, unsetKey } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { type Processor, processor, processorClassOf } from '../../facts/processor.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { asObject } from '../../formats/json/json.js';
import { asSpelt } from '../../formats/json/spelt.js';
import { list, shorten, words } from '../../util/words.js';
import { type Advice, advised, beside } from '../edits.js';
import { AFTER_TYPE, BEFORE_5, impactIn, olderCheck } from '../older.js';
import { olderTokenKeys, ownTokens, slowFilesFix } from '../tokenizer/older-edits.js';
import { refusesSettings } from './llava.js';

const FAILS = 'cannot load the processor';
const WITHOUT_NESTING = { before: '4.56' };
/** Their Whisper processor takes only the slow tokenizer. */
const SLOW_WHISPER = { before: '4.54' };
/** In transformers 4, these processors read tokens such as `image_token` from the tokenizer, and have no default. */
const TAKE_NAMED_TOKENS = words(
  'Aria Cohere2Vision DeepseekVL DeepseekVLHybrid Emu3 Florence2 Gemma3 Gemma3n InternVL Janus Lfm2Vl PerceptionLM Phi4Multimodal Qwen2_5Omni Qwen3OmniMoe',
).map((name) => `${name}Processor`);

const fileNames: Fact<readonly string[]> = ({ folder }) => folder.names;

/** Older releases refuse the nested keys, so a copy is not enough. Images and audio share a file. */
function moveAdvice({ main, image, audio, video }: Processor, names: readonly string[]): Advice {
  const files = Object.entries({
    'preprocessor_config.json': [image, audio],
    'video_preprocessor_config.json': [video],
  })
    .map(([name, parts]) => ({ name, keys: parts.flatMap((part) => part?.key.map(String) ?? []) }))
    .filter(({ keys }) => keys.length);
  const help = `move the content of ${files.map(({ name, keys }) => `${list(keys)} to ${name}`).join(', and that of ')}`;
  if (!main) return { help };
  const contents = files.map(({ keys }) => keys.flatMap((key) => Object.entries(asObject(main.value[key]) ?? {})));
  const isClash = (entries: [string, unknown][]) =>
    entries.some(([name, value]) => !isDeepStrictEqual(value, Object.fromEntries(entries)[name]));
  if (contents.some(isClash)) return { help };
  const spelt = asSpelt(main.file);
  const edits = files.flatMap(({ name, keys }) => {
    const settings = Object.assign({}, ...keys.map((key) => spelt[key]), { processor_class: spelt.processor_class });
    return [setKey(beside(main.file, name), [], settings), ...keys.map((key) => unsetKey(main.file, [key]))];
  });
  // It replaces any file that the nested settings overrule.
  return advised((files.some(({ name }) => names.includes(name)) ? unsafeFix : safeFix)(help, ...edits));
}

function* nestedSettings(processor: Processor, names: readonly string[]): Iterable<Problem> {
  const { image, audio } = processor;
  const nested = [image, audio].find((part) => part?.key.length);
  if (!nested) return;
  yield {
    ...AFTER_TYPE,
    subject: 'nested',
    impacts: [impactIn(WITHOUT_NESTING, FAILS)],
    message: `the ${nested === image ? 'image' : 'audio'} settings are nested in processor_config.json`,
    ...moveAdvice(processor, names),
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
    impacts: [refusesSettings()],
    message: `processor_config.json gives the LLaVA processor settings, such as ${shorten(key, 60)}`,
    help: 'require transformers 4.43, since newer releases need these settings',
    at: { file: main.file.path, key: [key] },
  };
}

function* namedTokens(tokenizer: Tokenizer, name: string): Iterable<Problem> {
  const { settings, settingsFile } = tokenizer;
  const listed = asObject(settings.extra_special_tokens) ?? {};
  const roles = Object.keys(ownTokens(tokenizer));
  if (!roles.length || roles.some((role) => role in listed)) return;
  const named = shorten(list(roles), 120);
  const title = `write extra_special_tokens in tokenizer_config.json as an object that gives ${named}`;
  yield {
    ...AFTER_TYPE,
    subject: 'named tokens',
    items: roles,
    impacts: [impactIn(BEFORE_5, FAILS)],
    message: `${name} needs the tokenizer's ${named}, which extra_special_tokens does not name`,
    ...advised(safeFix(title, ...olderTokenKeys(tokenizer))),
    at: { file: settingsFile.path, key: roles.slice(0, 1) },
  };
}

function* whisperVocabulary(tokenizer: Tokenizer): Iterable<Problem> {
  const { names, json, settingsFile } = tokenizer;
  const lacks = ['vocab.json', 'merges.txt'].filter((name) => !names.includes(name));
  if (!json || !lacks.length) return;
  const fix = slowFilesFix(tokenizer, lacks);
  yield {
    ...AFTER_TYPE,
    subject: 'slow tokenizer',
    impacts: [impactIn(SLOW_WHISPER, FAILS)],
    message: `the vocabulary of WhisperProcessor is only in tokenizer.json, without ${list(lacks)}`,
    help: fix?.title ?? `copy ${list(lacks)} from the source model`,
    fix,
    at: { file: settingsFile.path },
    lacks,
  };
}

export const olderProcessorSettings = defineCheck({
  ...olderCheck,
  what: 'the settings of the processor',
  needs: { processor, fileNames },
  optional: { tokenizer },
  *run({ processor, fileNames, tokenizer }) {
    if ([processor.main, processor.image, processor.audio].some((part) => part?.value.auto_map)) return;
    const name = processorClassOf(processor, tokenizer?.settings) ?? '';
    yield* nestedSettings(processor, fileNames);
    if (/^Llava(Next)?Processor$/.test(name)) yield* llavaSettings(processor);
    if (tokenizer && name === 'WhisperProcessor') yield* whisperVocabulary(tokenizer);
    if (tokenizer && TAKE_NAMED_TOKENS.includes(name)) yield* namedTokens(tokenizer, name);
  },
});
