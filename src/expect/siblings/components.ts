import type { Config } from '../../facts/checkpoint.js';
import { architectureOf, DEPTH_FIELDS, type Field, fieldIn, sectionsOf, textSection } from '../../formats/config.js';
import { asCount, type JsonPath } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { stackLength } from '../../tensors/parameters.js';
import { EMBEDDING, TOWERS } from '../../tensors/roles.js';

// A part that is stored once has no sibling. Without the catalogue, only the usual names tell that it is gone.

export function declaredTowers(config: Config): { key: JsonPath; names: RegExp; depth?: number }[] {
  return sectionsOf(config.value).flatMap((section) => {
    const names = TOWERS.get(String(section.key.at(-1)));
    const depth = fieldIn(section, [...DEPTH_FIELDS, 'depth', 'encoder_layers'])?.value;
    const isFilledIn = section.value.model_type || depth || section.value.hidden_size;
    const isOff = String(section.key.at(-1)).startsWith('t') && config.value.enable_audio_output === false;
    return names && isFilledIn && !isOff ? [{ key: section.key, names, depth }] : [];
  });
}

/** The declared towers that no tensor seems to belong to. */
export function absentTowers({ series, root: { stacks } }: Tensors, config: Config) {
  return declaredTowers(config).filter(({ names, depth }) => {
    // A tower may go by any name, but is then a second stack of its depth.
    const isUnnamed = stacks.length > 1 && stacks.some((stack) => stackLength(stack) === depth);
    return !isUnnamed && !series.some(({ template }) => names.test(template));
  });
}

/** The fields that count one of a model's named stacks, where no stack has that name or that length. */
export function absentStacks({ stacks, series }: Tensors, config: Config): Field[] {
  // Such a class builds only one of the stacks that its config counts.
  if (/CausalLM|LMHead|Encoder|Decoder|Classification/.test(architectureOf(config) ?? '')) return [];
  // An LSTM's layers are no stack, so any weight counts that is not one of the usual few outside the layers.
  const hasLayers = (part: string): boolean =>
    series.some(({ template }) => {
      const [outer = '', inner] = template.split('*');
      return outer.includes(part) && (inner !== undefined || !/norm|embed|conv/.test(outer));
    });
  return Object.entries(config.value).flatMap(([name, value]) => {
    const [, part] = /^(?:num_)?(encoder|decoder|single)_layers$/.exec(name) ?? [];
    const depth = asCount(value);
    if (!part || !depth || !stacks.length || hasLayers(part)) return [];
    const others = stacks.filter(({ prefix }) => !/encoder|decoder/.test(prefix));
    return others.some((stack) => stackLength(stack) === depth) ? [] : [{ key: [name], value: depth }];
  });
}

/** What a causal language model has nothing like. */
export function absentEnds({ stacks, series, root }: Tensors, config: Config): ('embedding' | 'final norm' | 'head')[] {
  const outside = [...root.parameters.keys()];
  const isCausal = /ForCausalLM$|LMHeadModel$/.test(architectureOf(config) ?? '');
  // A model that keeps all of these inside its list of layers has no tensor outside it.
  if (!isCausal || !stacks.length || !outside.length) return [];
  const has = (names: RegExp): boolean => outside.some((name) => names.test(name));
  const hasHead = has(/head|embed_out|output|pred|proj_out|ff_out|cls\./);
  const isUntied = config.value.tie_word_embeddings === false && textSection(config).value.tie_word_embeddings !== true;
  const isPreNorm = series.some(({ key }) => key === 'input_layernorm.weight');
  const lacks = {
    embedding: !has(EMBEDDING) && (isUntied || !hasHead),
    'final norm': isPreNorm && !has(/norm|ln/i),
    head: isUntied && !hasHead,
  };
  return (['embedding', 'final norm', 'head'] as const).filter((part) => lacks[part]);
}
