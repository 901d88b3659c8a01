import type { Config } from '../folder/facts.js';
import { expertCount, type Field, fieldIn, type Section, textSection } from '../formats/config.js';
import { asCount } from '../formats/json/json.js';
import type { Series } from '../tensors/model.js';
import { tensorsOf } from '../tensors/parameters.js';
import { modulesOf } from './families.js';
import { type Family, parameterKey } from './family.js';

/** One axis as the config gives it, with the fields that it comes from. */
export interface Size {
  readonly value: number;
  readonly fields: readonly Field[];
}

/** Undefined for an axis that the config does not settle. */
export type ExpectedShape = readonly (Size | undefined)[];

type Sizes = Record<string, Size | undefined>;

const HIDDEN_FIELDS = ['hidden_size', 'n_embd', 'n_embed', 'd_model'];

const sizeOf = (field?: Field): Size | undefined => field && { value: field.value, fields: [field] };

const times = (a?: Size, b?: Size): Size | undefined =>
  a && b && { value: a.value * b.value, fields: [...a.fields, ...b.fields] };

function sizesOf(text: Section, derives = ''): Sizes {
  const size = (...names: string[]): Size | undefined => sizeOf(fieldIn(text, names));
  const H = size(...HIDDEN_FIELDS);
  const heads = size('num_attention_heads', 'n_head');
  const perHead = H && heads && asCount(H.value / heads.value);
  const derived = H && heads && perHead && derives.includes('D') ? { value: perHead, fields: H.fields } : undefined;
  const D = size('head_dim') ?? derived;
  const keyHeads = size('num_key_value_heads') ?? (derives.includes('K') ? heads : undefined);
  return {
    H,
    D,
    Q: times(heads, D),
    K: times(keyHeads, D),
    I: size('intermediate_size'),
    M: size('moe_intermediate_size'),
    E: sizeOf(expertCount(text)),
    V: size('vocab_size'),
  };
}

/** Evaluates a sum such as "Q+2K". */
function evaluate(formula: string, sizes: Sizes): Size | undefined {
  const terms = formula
    .split('+')
    .map((term) => times(sizes[term.slice(-1)], { value: Number(term.slice(0, -1) || 1), fields: [] }));
  return terms.reduce((a, b) => a && b && { value: a.value + b.value, fields: [...a.fields, ...b.fields] });
}

const shapeFrom = (formula: string, sizes: Sizes): ExpectedShape =>
  formula.split(' ').map((axis) => evaluate(axis, sizes));

const STACKED_EXPERTS = /\.(experts|switch_mlp)\.(gate_up|gate|up|down)_proj(\.weight)?$/;

const isStacked = ({ template, parameters }: Series): boolean =>
  STACKED_EXPERTS.test(template) && parameters.some((parameter) => tensorsOf(parameter)[0]?.layout?.shape.length === 3);

/** The shapes that the config of a known family implies, by series template. */
export function expectedShapes(family: Family, allSeries: readonly Series[]): Map<string, ExpectedShape> {
  const { row, text, stack, prefix } = family;
  const sizes = sizesOf(text, row.derives);
  // OPT may project its embedding to another width.
  const vocabulary = fieldIn(text, ['word_embed_proj_dim']) ? 'V ?' : 'V H';
  const formulas = new Map([
    ...Object.entries(modulesOf(row)).map(
      ([module, shape]) => [`${stack.prefix}*.${parameterKey(module)}`, shape] as const,
    ),
    ...row.embedding.split(' ').map((module) => [prefix + parameterKey(module), vocabulary] as const),
    ...(row.norm ? [[prefix + parameterKey(row.norm), 'H'] as const] : []),
  ]);
  for (const series of allSeries) {
    if (isHead(series.template, row.head)) formulas.set(series.template, vocabulary);
    if (series.template.startsWith(stack.prefix) && isStacked(series)) formulas.set(series.template, 'E ? ?');
  }
  return new Map(
    [...formulas].flatMap(([template, formula]) => (formula ? [[template, shapeFrom(formula, sizes)]] : [])),
  );
}

const BACKBONE = /^((model|language_model|transformer|llm)\.)*/;
const USUAL = new Map([
  ['embed_tokens.weight', 'V H'],
  ['tok_embeddings.weight', 'V H'],
  ['wte.weight', 'V H'],
  ['layers.*.input_layernorm.weight', 'H'],
  ['layers.*.mlp.down_proj.weight', 'H I'],
  ['layers.*.self_attn.k_proj.weight', 'K H'],
]);

/** For any other family: the shapes of the few names that nearly all language models use alike. */
export function usualShapes(config: Config, allSeries: readonly Series[]): Map<string, ExpectedShape> {
  const text = textSection(config);
  const sizes = sizesOf(text);
  sizes.V = sizeOf(fieldIn(text, ['padded_vocab_size', 'embedding_size'])) ?? sizes.V;
  // With experts, intermediate_size may be theirs and not that of the dense layers.
  if (sizes.E) sizes.I = undefined;
  // An embedding may have more rows than the head, for tokens that are never predicted.
  const head = allSeries.find(({ template }) => isHead(template, 'lm_head'));
  const rows = (series?: Series): number => series?.parameters[0]?.members.weight?.layout?.shape[0] ?? 0;
  const embedding = allSeries.find(({ template }) => USUAL.get(template.replace(BACKBONE, '')) === 'V H');
  if (rows(head) === sizes.V?.value && rows(embedding) > rows(head)) sizes.V = undefined;
  return new Map(
    allSeries.flatMap(({ template }) => {
      const formula = USUAL.get(template.replace(BACKBONE, ''));
      return formula ? [[template, shapeFrom(formula, sizes)]] : [];
    }),
  );
}

/** The head stands outside the backbone, so its prefix is not the layers'. */
export const isHead = (name: string, head?: string): boolean =>
  name.replace(/^((model|language_model)\.)*/, '') === `${head}.weight`;
