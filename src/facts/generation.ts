import { architectureOf, type Config, hasRemoteCode, textSection } from '../formats/config.js';
import { type JsonObject, type JsonPath, objectIn } from '../formats/json/json.js';
import type { SpecialTokens } from '../formats/template/markers.js';
import type { Template } from '../formats/template/template.js';
import type { Tokens } from '../formats/tokenizer/tokens.js';
import { chatTemplates, defaultTemplate } from './chat-templates.js';
import type { JsonFile } from './checkpoint.js';
import type { Fact } from './context.js';
import { tokenizer } from './tokenizer/tokenizer.js';

/** The `eos_token_id` that `generate` goes by. */
export interface StopIds {
  readonly ids: readonly number[];
  /** As it is written, which may be no id at all. */
  readonly value: unknown;
  readonly name: string;
  readonly file: string;
  readonly key: JsonPath;
}

export interface Generation {
  /** generation_config.json, there or not. */
  readonly file: JsonFile;
  /** Its content, where the loader accepts it as JSON. */
  readonly settings?: JsonObject;
  /** Unknown where a file could not be read, or leaves it to the defaults of the model's class. */
  readonly stop?: StopIds;
  /** It continues a text, so that the tokenizer's end and the chat template apply. */
  readonly isCausal: boolean;
  /** It has code of its own, and so perhaps its own `generate`. */
  readonly hasCode: boolean;
}

/** What decides where an answer ends. */
export interface Chat {
  readonly tokens: Tokens;
  readonly special: SpecialTokens;
  readonly template?: Template;
  readonly stopIds: readonly number[];
}

/** Finding the text of an id takes a pass over the vocabulary. */
export const MAX_STOPS = 32;

const CAUSAL = /ForCausalLM|LMHeadModel/;
const GENERATIVE =
  /ForCausalLM|LMHead|Generation|EncoderDecoder|Seq2Seq|TextToText|SpeechToText|Vision2Seq|MTModel|Text2Text|BlockDiffusion/;

function stopIds(value: unknown, place: Pick<StopIds, 'name' | 'file' | 'key'>): StopIds {
  return { ...place, value, ids: [value].flat().filter((id): id is number => Number.isInteger(id)) };
}

function inConfig(config: Config): StopIds | undefined {
  const sections = [{ key: [], value: config.value }, textSection(config)];
  const section = sections.find(({ value }) => value.eos_token_id != null);
  const place = { name: 'config.json', file: config.path, key: [...(section?.key ?? []), 'eos_token_id'] };
  if (section) return stopIds(section.value.eos_token_id, place);
  return sections.at(-1)?.value.eos_token_id === null ? stopIds(null, place) : undefined;
}

/** Undefined for a model that does not generate, whose loader never opens generation_config.json. */
export const generation: Fact<Generation | undefined> = async ({ folder, facts: { config, checkpoint } }) => {
  if (!config || checkpoint.loader === 'diffusers') return undefined;
  const architecture = architectureOf(config);
  const isSaved = folder.names.includes('generation_config.json');
  const hasCode = hasRemoteCode(config);
  if (!GENERATIVE.test(architecture ?? '') && !(isSaved && (!architecture || hasCode))) return undefined;
  const file = await folder.json('generation_config.json');
  const settings = file.json?.problems.length ? undefined : objectIn(file);
  // The loader falls back on config.json without a word, and never merges the two.
  const fallsBack = file.state === 'absent' || file.json?.problems.length;
  const place = { name: file.name, file: file.path, key: ['eos_token_id'] };
  const stop = settings ? stopIds(settings.eos_token_id, place) : fallsBack ? inConfig(config) : undefined;
  return { file, settings, stop, hasCode, isCausal: CAUSAL.test(architecture ?? '') };
};

export const chat: Fact<Chat | undefined> = async ({ ask }) => {
  const stopIds = (await ask(generation))?.stop?.ids;
  const known = stopIds && (await ask(tokenizer));
  return known && { ...known, stopIds, template: defaultTemplate(await ask(chatTemplates)) };
};
