import { unreadTensors } from '../../facts/basic.js';
import type { Fact } from '../../facts/context.js';
import { isUnread, type Unread } from '../../facts/unread.js';
import type { Template } from '../../formats/template/template.js';
import type { Layout } from '../../formats/weights/format.js';
import { GgufModel } from '../../formats/weights/gguf/model.js';
import type { Architecture } from './architectures.js';
import type { Comparison } from './compare.js';

export interface Gguf {
  readonly model: GgufModel;
  /** llama.cpp has an architecture of this name. */
  readonly isKnown: boolean;
  readonly architecture?: Architecture;
}

/** The keys of a GGUF checkpoint, which its first split holds. */
export const gguf: Fact<Gguf | Unread> = async ({ facts }) => {
  const keys = facts.files.shards[0]?.header?.keys;
  if (!keys) return unreadTensors(facts);
  const model = new GgufModel(keys);
  const { architectureOf, KNOWN_ARCHITECTURES } = await import('./architectures.js');
  const hasExperts = Boolean(model.numbers('expert_count')[0]);
  return {
    model,
    isKnown: KNOWN_ARCHITECTURES.has(model.architecture),
    architecture: architectureOf(model.architecture, hasExperts),
  };
};

export const languageModel: Fact<Gguf | Unread> = async ({ answer }) => {
  const found = await answer(gguf);
  if (isUnread(found) || found.model.isLanguageModel) return found;
  return { what: 'keys', unread: 'these are not the keys of a language model', isUnlearnt: true };
};

/** Absent if llama.cpp lacks the architecture, which is a finding of its own. */
export const knownModel: Fact<Gguf | Unread | undefined> = async ({ answer }) => {
  const found = await answer(languageModel);
  return isUnread(found) || found.isKnown ? found : undefined;
};

export const comparison: Fact<Comparison | Unread> = async ({ facts, ask }) => {
  const { tensors, files } = facts;
  if (!tensors) return unreadTensors(facts);
  const known = await ask(knownModel);
  // A vocabulary is also published alone.
  if (!known || (!tensors.byName.size && /vocab|tokenizer/i.test(files.shards[0]?.name ?? '')))
    return { unread: 'this is no language model that llama.cpp knows', isUnlearnt: true };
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
