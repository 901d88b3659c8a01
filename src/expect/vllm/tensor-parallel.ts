// Over how many GPUs vLLM can split a model. That depends on a flag, so it is no finding.
import type { Fields } from '../../data/fields.js';
import { newestRelease } from '../../data/releases.js';
import type { Fact } from '../../facts/context.js';
import { expertCount, textSection } from '../../formats/config.js';
import { asCount } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import type { Version } from '../../util/versions.js';
import { modelOf } from '../model-class.js';
import { served } from './served.js';

export interface TensorParallel {
  readonly release: Version;
  /** The values of `--tensor-parallel-size` that nothing known rules out. */
  readonly sizes: readonly number[];
  /** Each other size, with the first thing that does not divide. */
  readonly refused: readonly { readonly size: number; readonly cause: string }[];
  /** The model is quantized, and its tensors are not known. */
  readonly groupsUnchecked?: boolean;
}

/** Something that is shared out among the GPUs. */
interface Split {
  readonly what: string;
  readonly allows: (size: number) => boolean;
}

const SIZES = [1, 2, 3, 4, 5, 6, 7, 8];
/** vLLM pads the vocabulary to a multiple of this, whatever the number of GPUs. */
const VOCABULARY_STEP = 64;

const EXPERTS = /\.experts\./;
const DENSE_DOWN = /^(?!.*\.experts\.)(?!.*shared_expert).*\.layers\.\*\.\w+\.down_proj\./;
const TOWER = /vis(ual|ion)|audio/;

const evenly = (what: string, total: number | undefined, unit = 1): Split[] =>
  total ? [{ what, allows: (size) => total % (size * unit) === 0 }] : [];

/** Undefined for what the type does not have. */
function sizesOf(fields: Fields, hasExperts: boolean, tensors?: Tensors) {
  const get = (name: string): number | undefined => asCount(fields.setting(name).value);
  const [heads, hidden, inner] = [get('num_attention_heads'), get('hidden_size'), get('intermediate_size')];
  const ownExpertWidth = get('moe_intermediate_size');
  const hasDense = tensors?.series.some(({ template }) => DENSE_DOWN.test(template)) ?? get('first_k_dense_replace');
  return {
    heads,
    // Latent attention has one shared head, which each GPU keeps.
    kvHeads: get('kv_lora_rank') ? undefined : get('num_key_value_heads'),
    headSize: get('v_head_dim') ?? get('head_dim') ?? (heads && hidden ? Math.floor(hidden / heads) : undefined),
    dense: !hasExperts || (ownExpertWidth && hasDense) ? inner : undefined,
    expert: hasExperts ? (ownExpertWidth ?? inner) : undefined,
    linearHeads: get('linear_num_key_heads'),
    vocabulary: get('vocab_size'),
  };
}
type Sizes = ReturnType<typeof sizesOf>;

function plainSplits(type: string, sizes: Sizes, experts?: number): Split[] {
  const { heads, kvHeads, dense, expert, linearHeads, vocabulary = 0 } = sizes;
  const padded = Math.ceil(vocabulary / VOCABULARY_STEP) * VOCABULARY_STEP;
  // With fewer key-value heads than GPUs, most classes copy them.
  const allowsKv = (size: number): boolean =>
    !kvHeads || kvHeads % size === 0 || (type !== 'gpt_oss' && size % kvHeads === 0);
  return [
    ...evenly(`${heads} attention heads`, heads),
    { what: `${kvHeads} key-value heads`, allows: allowsKv },
    ...evenly(`${linearHeads} heads of linear attention`, linearHeads),
    ...evenly(`an MLP width of ${dense}`, dense),
    ...evenly(`an expert width of ${expert}`, expert),
    ...(experts && type.startsWith('qwen')
      ? [{ what: `${experts} experts`, allows: (n: number) => n <= experts }]
      : []),
    ...evenly(`a padded vocabulary of ${padded}`, padded),
  ];
}

/** Each GPU's share of a layer must be whole groups or blocks. GPTQ and the experts of FP8 and AWQ make do without. */
function quantizedSplits({ series, quantization }: Tensors, sizes: Sizes): Split[] {
  const method = quantization?.method ?? '';
  if (!['awq', 'compressed-tensors', 'fp8'].includes(method)) return [];
  const recipeOf = (names: RegExp) =>
    series.find(({ template, forms }) => forms.length && names.test(template) && !TOWER.test(template))?.forms[0]?.[0]
      .recipe;
  const inputs = (what: string, names: RegExp, width?: number): Split[] => {
    const { groupSize = 0, blockSize } = recipeOf(names) ?? {};
    const unit = blockSize?.[1] ?? groupSize;
    return unit > 0 ? evenly(`${what} of ${width} in ${blockSize ? 'blocks' : 'groups'} of ${unit}`, width, unit) : [];
  };
  const { heads = 0, kvHeads, headSize = 0, dense, expert } = sizes;
  const [rows] = recipeOf(/\.k_proj\./)?.blockSize ?? [];
  const keys: Split = {
    what: `keys of ${(kvHeads ?? 0) * headSize} in blocks of ${rows}`,
    allows: (size) => !rows || !kvHeads || (Math.max(kvHeads / size, 1) * headSize) % rows === 0,
  };
  return [
    ...inputs('an attention width', /\.o_proj\./, heads * headSize),
    keys,
    ...inputs('an MLP width', DENSE_DOWN, dense),
    ...(method === 'compressed-tensors' ? inputs('an expert width', EXPERTS, expert) : []),
  ];
}

/** Other towers are kept whole on each GPU where their heads do not divide. */
const SPLITS_TOWER = /^(qwen(2_5_vl|2_vl|3_vl|3_5)|mistral3)/;

function towerSplits(fields: Fields): Split[] {
  const tower = SPLITS_TOWER.test(fields.entry?.type ?? '') ? fields.section('vision_config') : undefined;
  const heads = asCount(tower?.setting('num_heads').value) ?? asCount(tower?.setting('num_attention_heads').value);
  return evenly(`${heads} heads of the vision tower`, heads);
}

/** For the newest release. Absent unless it has a class for the model, and the config gives the heads. */
export const tensorParallel: Fact<TensorParallel | undefined> = async ({ ask, facts: { config, tensors } }) => {
  const [model, release] = [await ask(modelOf), newestRelease('vllm')];
  const { route } = (await ask(served))?.(release) ?? {};
  if (!config || 'unknown' in model || (route !== 'native' && route !== 'backend')) return undefined;
  const section = textSection(config);
  const fields = section.key.length ? model.fields.section(section.key.join('.')) : model.fields;
  const experts = expertCount(section)?.value;
  const sizes = fields && sizesOf(fields, Boolean(experts), tensors);
  if (!sizes?.heads) return undefined;
  const splits = [
    ...plainSplits(model.entry.type, sizes, experts),
    ...(tensors ? quantizedSplits(tensors, sizes) : []),
    ...towerSplits(model.fields),
  ];
  const refused = SIZES.slice(1).flatMap((size) => {
    const cause = splits.find(({ allows }) => !allows(size))?.what;
    return cause ? { size, cause } : [];
  });
  return {
    release,
    sizes: SIZES.filter((size) => !refused.some((one) => one.size === size)),
    refused,
    ...(!tensors && Boolean(config.value.quantization_config) && { groupsUnchecked: true }),
  };
};
