import { type GgufArchitecture, ggufArchitecture } from '../../data/gguf.js';
import { unreadTensors } from '../../facts/basic.js';
import type { Fact } from '../../facts/context.js';
import { isUnread, type Unread } from '../../facts/unread.js';
import type { Template } from '../../formats/template/template.js';
import type { Layout } from '../../formats/weights/format.js';
import { GgufModel } from '../../formats/weights/gguf/model.js';
import type { Comparison } from './compare.js';
import type { KeyFaults } from './keys.js';
import { blockNumberOf } from './names.js';

export interface Gguf {
  readonly model: GgufModel;
  /** Undefined if llama.cpp has none of that name. */
  readonly architecture?: GgufArchitecture;
}

/** The keys of a GGUF checkpoint, which its first split holds. */
export const gguf: Fact<Gguf | Unread> = async ({ facts }) => {
  const keys = facts.files.shards[0]?.header?.keys;
  if (!keys) return unreadTensors(facts);
  const model = new GgufModel(keys);
  return { model, architecture: ggufArchitecture(model.architecture) };
};

export const languageModel: Fact<Gguf | Unread> = async ({ answer }) => {
  const found = await answer(gguf);
  if (isUnread(found) || found.model.isLanguageModel) return found;
  return { what: 'keys', unread: 'these are not the keys of a language model', isUnlearnt: true };
};

/** Absent if llama.cpp lacks the architecture, which is a finding of its own. */
export const knownModel: Fact<Required<Gguf> | Unread | undefined> = async ({ answer }) => {
  const found = await answer(languageModel);
  return isUnread(found) ? found : found.architecture && { ...found, architecture: found.architecture };
};

export const keyFaults: Fact<KeyFaults | Unread | undefined> = async ({ answer }) => {
  const known = await answer(knownModel);
  return !known || isUnread(known) ? known : (await import('./keys.js')).keyFaultsOf(known.model, known.architecture);
};

/** The blocks that predict further tokens are also published alone. */
function isDraftAlone(model: GgufModel, names: readonly string[]): boolean {
  const [[count = 0], [draft = 0]] = [model.numbers('block_count'), model.numbers('nextn_predict_layers')];
  const blocks = names.map(blockNumberOf).filter((block) => block >= 0);
  return draft > 0 && blocks.length > 0 && blocks.every((block) => block >= count - draft);
}

export const comparison: Fact<Comparison | Unread> = async ({ facts, ask }) => {
  const { tensors, files } = facts;
  if (!tensors) return unreadTensors(facts);
  const known = await ask(knownModel);
  // A vocabulary is also published alone.
  if (!known || (!tensors.byName.size && /vocab|tokenizer/i.test(files.shards[0]?.name ?? '')))
    return { unread: 'this is no language model that llama.cpp knows', isUnlearnt: true };
  const faults = await ask(keyFaults);
  if (faults?.absent.length || faults?.refused.size)
    return { unread: 'a key that they follow from is absent or wrong', isUnlearnt: true };
  if (isDraftAlone(known.model, [...tensors.byName.keys()]))
    return { unread: 'it holds only the blocks that predict further tokens', isUnlearnt: true };
  const layouts = new Map([...tensors.byName].map(([name, { layout }]) => [name, layout as Layout]));
  return (await import('./compare.js')).compareGguf(known.model, known.architecture, layouts);
};

export const ggufTemplate: Fact<Template | undefined> = async ({ ask }) => {
  const text = (await ask(knownModel))?.model.text('tokenizer.chat_template');
  // llama.cpp takes an empty template for none.
  return text ? (await import('../../formats/template/template.js')).parseTemplate(text) : undefined;
};

/** Those that llama.cpp gives a template. */
export const ggufSpecialTokens = (model: GgufModel): Map<string, string> =>
  new Map(
    ['bos', 'eos'].flatMap((role) => {
      const text = model.tokenText(model.tokenId(role));
      return text === undefined ? [] : [[`${role}_token`, text] as const];
    }),
  );
