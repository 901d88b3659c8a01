import { type Values, valuesByShard } from '../../expect/bytes.js';
import { type Comparison, comparisonOf } from '../../expect/compare.js';
import type { Match } from '../../expect/match.js';
import { type Model, modelOf, type UnknownModel } from '../../expect/model-class.js';
import { type Adapter, adapterFact, baseModelFact } from '../../facts/adapter.js';
import type { Facts, Shard, SomeFacts } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { measuredAmong, weightFiles } from '../../facts/weight-files.js';

/** The weights as far as their sizes go. A damaged or missing file is left out, and the others still count. */
export interface Sizes extends SomeFacts {
  readonly files: Facts['files'];
  readonly model: Model | UnknownModel;
  readonly comparison?: Comparison;
  readonly adapter?: Adapter;
  readonly baseModel?: SomeFacts;
  readonly measured: readonly Shard[];
  /** Those of them with no header to go by. */
  readonly headerless: readonly Shard[];
  readonly isAllMeasured: boolean;
  /** The index's tensors in the catalogue, unless every header was read. */
  readonly match?: Match;
  /** The same by shard, where none is quantized. */
  readonly byShard?: ReadonlyMap<string, Values>;
}

export const sizesOf: Fact<Sizes> = async ({ facts, ask }) => {
  const { checkpoint, files, tensors } = facts;
  // GGUF has names of its own, which the catalogue does not know.
  const comparison = checkpoint.format === 'gguf' ? undefined : await ask(comparisonOf);
  const shards = weightFiles(files);
  const measured = measuredAmong(shards);
  const isListed = shards.some(({ header, listed }) => !header && listed.length);
  const match = isListed ? comparison?.catalogueDiff?.match : undefined;
  const isPlain = !tensors?.quantization && !tensors?.series.some(({ forms }) => forms.length);
  return {
    ...facts,
    comparison,
    model: await ask(modelOf),
    adapter: await ask(adapterFact),
    baseModel: await ask(baseModelFact),
    measured,
    headerless: measured.filter(({ header }) => !header),
    isAllMeasured: measured.length === shards.length,
    match,
    byShard: match && isPlain ? valuesByShard(match, checkpoint.format !== 'safetensors') : undefined,
  };
};
