// The stored modules, gathered into the layers that vLLM loads them into.
import type { QuantizableLayer, VllmClass } from '../../../data/vllm.js';
import { renamed } from '../../../expect/vllm/renames.js';
import { type Served, served } from '../../../expect/vllm/served.js';
import type { Fact } from '../../../facts/context.js';
import { type Config, textSection } from '../../../formats/config.js';
import type { Parameter, Series, Tensors } from '../../../tensors/model.js';
import { moduleName, templateOf, withoutWeight } from '../../../tensors/parameters.js';
import { draftTest } from '../../../tensors/quant/floats.js';
import { getOrInsert, groupBy } from '../../../util/collections.js';
import type { Version } from '../../../util/versions.js';

export interface Layer {
  readonly kind: QuantizableLayer[0];
  /** What it asks the quantization config by. */
  readonly name: string;
  /** The last names of the pieces that the config is also asked about. */
  readonly pieces: readonly string[];
  readonly parameters: Parameter[];
}

export interface Model {
  readonly layers: readonly Layer[];
  /** Quantized modules that vLLM builds plain under every method. */
  readonly neverQuantized: readonly Parameter[];
  /** Quantized modules of which the data says nothing. */
  readonly unknown: readonly Parameter[];
  /** The name that a tensor is loaded under. */
  tensorName(stored: string): string | undefined;
  /** What becomes of an entry of the config's lists: nothing, if it is dropped. */
  entry(written: string): string[];
  readonly renamesEntries: boolean;
}

const NUMBER = /(?<=^|[._])\d+(?=\.|$)/g;
const STACKED_EXPERTS = /\.experts\.\w+_proj$/;
/** Some classes dequantize other plain layers of theirs on loading, as DeepSeek's does its indexer. */
const TAKEN_AS_STORED = /(gate|router|lm_head)\.weight$|vis|audio|projector/;

/** The pieces of a fused layer, by their full names. */
export function pieceNames({ kind, name, pieces }: Layer): string[] {
  const last = name.slice(name.lastIndexOf('.') + 1);
  return kind === 'linear' ? pieces.map((piece) => name.replaceAll(last, piece)) : [];
}

const ways = new WeakMap<Layer, Parameter[]>();

function wayOf({ series, members }: Parameter): string {
  let way = series.key;
  for (const member in members) way += ` ${member} ${members[member]?.layout?.dtype} ${members[member]?.layout?.bytes}`;
  return way;
}

/** One parameter for each way in which those of a layer are stored. Experts are many, and nearly always alike. */
export const waysStored = (layer: Layer): Parameter[] =>
  getOrInsert(ways, layer, ({ parameters }) =>
    [...groupBy(parameters, ({ recipe }) => recipe).values()].flatMap((alike) =>
      [...groupBy(alike, wayOf).values()].map(([first]) => first),
    ),
  );

/** Experts in one tensor beside scales of an unknown kind look plain, and are not. */
function holdsWeights({ template, forms }: Series, all: readonly Series[]): boolean {
  if (template.endsWith('.weight')) return true;
  if (!STACKED_EXPERTS.test(template)) return false;
  return forms.length > 0 || !all.some((other) => other.template.startsWith(template) && /scale/.test(other.template));
}

/** A few classes give several layers one name, or none. */
const hasOwnName = ([kind, name, modules]: QuantizableLayer): boolean =>
  /^\w/.test(name) && (kind === 'experts' || modules.every((one) => one.split('*').length === name.split('*').length));

function modelOf(vllmClass: VllmClass, tensors: Tensors, config: Config, hasHead: boolean): Model {
  const { quantizable = [], unquantized = [], listRenames } = vllmClass;
  // Every spelling that loads has the same name after the renames. Experts may be stored one by one or stacked.
  const keyOf = (template: string): string =>
    templateOf(withoutWeight(renamed(`${template.replaceAll('*', '0')}.weight`, vllmClass) ?? '')).replace(
      /\.experts\..*/,
      '.experts',
    );
  const rows = new Map(
    quantizable.filter(hasOwnName).flatMap((row) => row[2].map((module) => [keyOf(module), row] as const)),
  );
  const plain = new Set(unquantized.map(keyOf));
  const isDraft = draftTest(config);
  const layers = new Map<string, Layer>();
  const [neverQuantized, unknown]: [Parameter[][], Parameter[][]] = [[], []];
  for (const series of tensors.series.filter((one) => holdsWeights(one, tensors.series))) {
    const key = keyOf(withoutWeight(series.template));
    const row = rows.get(key);
    if (!key || (row?.[0] === 'head' && !hasHead)) continue;
    if (!row) {
      const packed = series.forms.flat().filter((parameter) => !isDraft(parameter));
      (plain.has(key) && TAKEN_AS_STORED.test(series.template) ? neverQuantized : unknown).push(packed);
      continue;
    }
    const [kind, template, , ...pieces] = row;
    for (const parameter of series.parameters.filter((one) => !isDraft(one))) {
      const numbers = moduleName(parameter).match(NUMBER) ?? [];
      const name = template.replaceAll('*', () => numbers.shift() ?? '');
      getOrInsert(layers, name, () => ({ kind, name, pieces, parameters: [] })).parameters.push(parameter);
    }
  }
  return {
    layers: [...layers.values()],
    neverQuantized: neverQuantized.flat(),
    unknown: unknown.flat(),
    tensorName: (stored) => renamed(stored, vllmClass),
    entry: (written) => [renamed(written, { renames: listRenames }) ?? []].flat(),
    renamesEntries: listRenames !== undefined,
  };
}

/** Undefined for a release whose class was not learnt. Releases that build the same layers give one object. */
export const quantizedModel: Fact<((release: Version) => Model | undefined) | undefined> = async ({ facts, ask }) => {
  const [{ tensors, config }, servedIn] = [facts, await ask(served)];
  if (!tensors || !config || !servedIn) return undefined;
  const isTied = (config.value.tie_word_embeddings ?? textSection(config).value.tie_word_embeddings) === true;
  const [byServed, alike] = [new Map<Served, Model | undefined>(), new Map<string, Model>()];
  return (release) =>
    getOrInsert(byServed, servedIn(release), ({ vllmClass, isPooling }) => {
      if (!vllmClass?.quantizable) return undefined;
      const { quantizable, unquantized, listRenames, renames } = vllmClass;
      const key = JSON.stringify([quantizable, unquantized, listRenames, renames, isPooling]);
      return getOrInsert(alike, key, () => modelOf(vllmClass, tensors, config, !isTied && !isPooling));
    });
};
