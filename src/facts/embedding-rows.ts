import { inputsOf } from '../data/libraries.js';
import { architectureOf, type Config, hasRemoteCode, sectionsOf, textSection } from '../formats/config.js';
import { asCount } from '../formats/json/json.js';
import { ADAPTER_CONFIG } from '../loaders/peft.js';
import type { Tensors } from '../tensors/model.js';
import { withoutWeight } from '../tensors/parameters.js';
import { TOKEN_EMBEDDING } from '../tensors/roles.js';
import type { Fact } from './context.js';

/** How many token ids the model can embed. */
export interface EmbeddingRows {
  readonly count: number;
  /** The tensor or the config's field that says so. */
  readonly source: string;
  /** The model is of an unknown type or brings its own code, and may size the embedding otherwise. */
  readonly isDoubtful: boolean;
}

/** Speech and multimodal models have several vocabularies; the largest is taken, to avoid false errors. */
export function rowsOf(config: Config, tensors?: Tensors): EmbeddingRows | undefined {
  const sections = sectionsOf(config.value);
  const fields = sections.flatMap(({ key, value }) =>
    Object.entries(value).flatMap(([name, size]) => {
      const count = /vocab_size$/.test(name) && name !== 'type_vocab_size' ? asCount(size) : undefined;
      return count ? { count, source: [...key, name].join('.') } : [];
    }),
  );
  const stored = (tensors?.series ?? []).flatMap(({ template, parameters }) => {
    const weight = TOKEN_EMBEDDING.test(withoutWeight(template)) ? parameters[0]?.members.weight : undefined;
    const [count, width = 0] = weight?.layout?.shape ?? [];
    return weight && count && width > 1 ? { count, source: weight.name } : [];
  });
  const hasSeveral = new Set(fields.map(({ count }) => count)).size > 1;
  // A nested config leaves out a size that is its default.
  const isSizeLeftOut = sections.some(({ key, value }) => /^text_/.test(String(key.at(-1))) && !value.vocab_size);
  const candidates = stored.length ? [...stored, ...(hasSeveral ? fields : [])] : isSizeLeftOut ? [] : fields;
  const [largest] = candidates.sort((a, b) => b.count - a.count);
  const isKnown = inputsOf(config.value.model_type)?.text && !hasRemoteCode(config);
  const isPlain = stored.length > 0 && architectureOf(config)?.endsWith('ForCausalLM');
  // Idefics keeps the rows of its added tokens in a second table.
  const additional =
    asCount(textSection(config).value.additional_vocab_size ?? config.value.additional_vocab_size) ?? 0;
  return largest && { ...largest, count: largest.count + additional, isDoubtful: !isKnown && !isPlain };
}

/** Absent beside an adapter, which may carry a resized embedding. */
export const embeddingRows: Fact<EmbeddingRows | undefined> = ({ folder, facts: { config, tensors } }) =>
  config && !folder.names.includes(ADAPTER_CONFIG) ? rowsOf(config, tensors) : undefined;
