import type { Fact } from '../../facts/context.js';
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
export const gguf: Fact<Gguf | undefined> = async ({ facts }) => {
  const keys = facts.files.shards[0]?.header?.keys;
  if (!keys) return undefined;
  const model = new GgufModel(keys);
  const { architectureOf, KNOWN_ARCHITECTURES } = await import('./architectures.js');
  const hasExperts = Boolean(model.numbers('expert_count')[0]);
  return {
    model,
    isKnown: KNOWN_ARCHITECTURES.has(model.architecture),
    architecture: architectureOf(model.architecture, hasExperts),
  };
};

/** Undefined unless it is a language model that llama.cpp knows, and every split was read. */
export const ggufComparison: Fact<Comparison | undefined> = async ({ facts: { tensors, files }, ask }) => {
  const { model, isKnown, architecture } = (await ask(gguf)) ?? {};
  if (!tensors || !isKnown || !model?.isLanguageModel) return undefined;
  // A vocabulary is also published alone.
  if (!tensors.byName.size && /vocab|tokenizer/i.test(files.shards[0]?.name ?? '')) return undefined;
  const layouts = new Map([...tensors.byName].map(([name, { layout }]) => [name, layout as Layout]));
  return (await import('./compare.js')).compareGguf(model, architecture, layouts);
};

export const ggufTemplate: Fact<Template | undefined> = async ({ ask }) => {
  const text = (await ask(gguf))?.model.text('tokenizer.chat_template');
  // llama.cpp takes an empty template for none.
  return text ? (await import('../../formats/template/template.js')).parseTemplate(text) : undefined;
};
