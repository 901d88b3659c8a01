import { entryOf, product } from '../base/collections.js';
import type { SomeFacts } from '../folder/facts.js';
import { plainTensor } from '../tensors/parameters.js';
import { familyOf } from './family.js';
import { expectedShapes } from './shapes.js';

/** How many values the config implies for the tensors that the index lists. Tensors of unknown shape count for none. */
export interface Values {
  all: number;
  /** Those of the matrices inside layers, which a cast to FP8 shrinks. */
  matrices: number;
}

export interface ConfigSize {
  readonly total: Values;
  readonly byShard: ReadonlyMap<string, Values>;
}

/** Only for a known family in plain weights. */
export function sizeByConfig(facts: SomeFacts): ConfigSize | undefined {
  const { tensors, files } = facts;
  const family = familyOf(facts);
  if (!family || !tensors || tensors.quantization || tensors.series.some(({ forms }) => forms.length)) return undefined;
  const shapes = expectedShapes(family, tensors.series);
  const total = { all: 0, matrices: 0 };
  const byShard = new Map<string, Values>();
  const hasEmbedding = tensors.root.parameters.has(`${family.prefix}${family.row.embedding.split(' ')[0]}.weight`);
  const isPickle = files?.shards.some(({ name }) => !name.endsWith('.safetensors'));
  for (const { template, parameters } of tensors.series) {
    const shape = shapes.get(template);
    // A pickle lists a tied tensor under each of its names, and stores it once.
    const mayBeAlias =
      isPickle &&
      hasEmbedding &&
      shape?.length === 2 &&
      !template.includes('*') &&
      !template.startsWith(family.prefix + family.row.embedding.split(' ')[0]);
    const values = shape && !mayBeAlias ? product(shape.map((size) => size?.value ?? 0)) : 0;
    for (const parameter of values ? parameters : []) {
      const shard = plainTensor(parameter)?.listedIn;
      for (const sum of shard ? [total, entryOf(byShard, shard, () => ({ all: 0, matrices: 0 }))] : []) {
        sum.all += values;
        if (shape?.length === 2 && template.includes('*')) sum.matrices += values;
      }
    }
  }
  return total.all ? { total, byShard } : undefined;
}
