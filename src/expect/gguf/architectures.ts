import { featureNames } from '../../data/releases.js';
import { words } from '../../util/words.js';
import { moduleOf } from './names.js';

// What llama.cpp b9222 asks of a model. `npm run accuracy -- gguf` holds all of this against its library.

export const KNOWN_ARCHITECTURES: ReadonlySet<string> = new Set(featureNames('llama.cpp', 'architecture'));

/** Tensors are named without `blk.N.`, and without `.weight`. */
interface Row {
  /** The key of the norms' epsilon, after `attention.`. */
  readonly epsilon?: string;
  /** Required outside the blocks, beside `token_embd`. */
  readonly top?: string;
  /** Required in every block. */
  readonly block: string;
  /** The feed-forward part of `block`, in a model without experts and in one with them. */
  readonly dense?: string;
  readonly experts?: string;
  /** `output` is never read, not even if present. */
  readonly isTied?: boolean;
  /** Read if present. */
  readonly optional?: string;
  /** Where they differ from `SHAPES`. */
  readonly shapes?: Readonly<Record<string, string>>;
}

/** In torch's order. The dimensions are those of `dimensions.ts`; `_` is any size. */
const SHAPES: Readonly<Record<string, string>> = {
  token_embd: 'tokens width',
  output: 'tokens width',
  output_norm: 'width',
  attn_norm: 'width',
  ffn_norm: 'width',
  post_attention_norm: 'width',
  post_ffw_norm: 'width',
  attn_q: 'queries width',
  attn_k: 'keys width',
  attn_v: 'values width',
  attn_qkv: 'fused width',
  attn_output: 'width queries',
  attn_sinks: 'heads',
  attn_q_norm: 'head',
  attn_k_norm: 'head',
  ffn_gate: 'inner width',
  ffn_up: 'inner width',
  ffn_down: 'width inner',
  ffn_gate_inp: 'experts width',
  ffn_gate_exps: 'experts expertInner width',
  ffn_up_exps: 'experts expertInner width',
  ffn_down_exps: 'experts width expertInner',
};

/** The keys without which llama.cpp cannot size a tensor. */
const KEYS_BY_TENSOR: ReadonlyMap<string, string> = new Map([
  ['attn_q', 'attention.head_count'],
  ['attn_qkv', 'attention.head_count'],
  ['ffn_down', 'feed_forward_length'],
  ['ffn_down_exps', 'expert_count expert_used_count'],
]);

/** A tensor that may stand for others. */
export const FUSED: ReadonlyMap<string, string> = new Map([
  ['attn_q', 'attn_qkv'],
  ['attn_k', 'attn_qkv'],
  ['attn_v', 'attn_qkv'],
  ['ffn_gate_exps', 'ffn_gate_up_exps'],
  ['ffn_up_exps', 'ffn_gate_up_exps'],
]);

const ALWAYS_OPTIONAL = `rope_freqs rope_factors_long rope_factors_short cls cls.output dense_2 dense_3
  attn_qkv ffn_gate_up_exps`;
const ATTENTION = 'attn_q attn_k attn_v attn_output';
const NORMED = `attn_norm ffn_norm ${ATTENTION}`;
const HEAD_NORMS = 'attn_q_norm attn_k_norm';
const POST_NORMS = 'post_attention_norm post_ffw_norm';
const GATED = 'ffn_gate ffn_up ffn_down';
const BIASED = 'attn_norm.bias attn_output.bias ffn_up ffn_up.bias ffn_down ffn_down.bias';
const ROUTED = 'ffn_gate_inp ffn_up_exps ffn_down_exps';
const SHARED = 'ffn_gate_shexp ffn_up_shexp ffn_down_shexp';
const UNTIED = 'output_norm output';
const LAYER_NORM = 'layer_norm_epsilon';
const EXPERTS_AS_DENSE = {
  ffn_gate_exps: 'experts inner width',
  ffn_up_exps: 'experts inner width',
  ffn_down_exps: 'experts width inner',
};
const GATE_IN_UP = { ffn_up: 'twiceInner width' };

/** The architectures whose blocks are all alike, so that their tensors follow from the keys. */
const ROWS: Readonly<Record<string, Row>> = {
  'llama llama-embed mistral3 granite granitemoe minicpm': {
    block: NORMED,
    dense: GATED,
    experts: ROUTED,
    optional: `ffn_gate_exps ${SHARED}`,
    shapes: EXPERTS_AS_DENSE,
  },
  'qwen2 smollm3 exaone ernie4_5': { block: `${NORMED} ${GATED}` },
  'internlm2 baichuan': { top: UNTIED, block: `${NORMED} ${GATED}` },
  arcee: { block: `${NORMED} ffn_up ffn_down` },
  seed_oss: { block: `attn_norm post_attention_norm ${ATTENTION} ${GATED}` },
  'qwen3 qwen3vl hunyuan-dense': { block: `${NORMED} ${HEAD_NORMS} ${GATED}` },
  qwen2moe: { top: UNTIED, block: `${NORMED} ${ROUTED} ffn_gate_exps ffn_gate_inp_shexp ${SHARED}` },
  'qwen3moe qwen3vlmoe': { block: `${NORMED} ${HEAD_NORMS} ${ROUTED} ffn_gate_exps` },
  gemma: { isTied: true, block: `${NORMED} ${GATED}` },
  gemma2: { isTied: true, block: `${NORMED} ${POST_NORMS} ${GATED}` },
  gemma3: { block: `${NORMED} ${POST_NORMS} ${HEAD_NORMS} ${GATED}` },
  phi3: { block: 'attn_norm ffn_norm attn_output ffn_up ffn_down', optional: ATTENTION, shapes: GATE_IN_UP },
  glm4: { block: `${NORMED} ${POST_NORMS} ffn_up ffn_down`, shapes: GATE_IN_UP },
  exaone4: { block: `${ATTENTION} ${POST_NORMS} ${HEAD_NORMS} ${GATED}` },
  olmo2: {
    top: UNTIED,
    block: `${ATTENTION} ${POST_NORMS} ${HEAD_NORMS} ${GATED}`,
    shapes: { attn_q_norm: 'width', attn_k_norm: '_' },
  },
  olmoe: {
    top: UNTIED,
    block: `${NORMED} ${HEAD_NORMS} ${ROUTED} ffn_gate_exps`,
    shapes: { ...EXPERTS_AS_DENSE, attn_q_norm: 'width', attn_k_norm: 'width' },
  },
  'minimax-m2': {
    top: UNTIED,
    block: `${NORMED} ${HEAD_NORMS} ${ROUTED} ffn_gate_exps exp_probs_b.bias`,
    shapes: { ...EXPERTS_AS_DENSE, attn_q_norm: 'queries', attn_k_norm: 'keys' },
  },
  'gpt-oss': {
    top: UNTIED,
    block: `attn_norm post_attention_norm ${ATTENTION} attn_output.bias attn_sinks ${ROUTED} ffn_gate_exps
      ffn_gate_inp.bias ffn_gate_exps.bias ffn_up_exps.bias ffn_down_exps.bias`,
  },
  'command-r cohere2': {
    isTied: true,
    epsilon: LAYER_NORM,
    block: `attn_norm ${ATTENTION} ${GATED}`,
    optional: HEAD_NORMS,
    shapes: { attn_q_norm: '_ head', attn_k_norm: '_ head' },
  },
  stablelm: {
    epsilon: LAYER_NORM,
    top: `${UNTIED} output_norm.bias`,
    block: `attn_norm attn_norm.bias ${ATTENTION} ${GATED}`,
    optional: `ffn_norm ${HEAD_NORMS}`,
    shapes: { attn_q_norm: '_ head', attn_k_norm: '_ head' },
  },
  phi2: {
    epsilon: LAYER_NORM,
    top: `${UNTIED} output_norm.bias output.bias`,
    block: `attn_norm ${ATTENTION} ${BIASED}`,
  },
  starcoder2: { epsilon: LAYER_NORM, top: 'output_norm output_norm.bias', block: `${NORMED} ffn_norm.bias ${BIASED}` },
  falcon: {
    epsilon: LAYER_NORM,
    top: 'output_norm output_norm.bias',
    block: 'attn_norm attn_norm.bias attn_qkv attn_output ffn_up ffn_down',
    optional: 'attn_norm_2',
  },
  gpt2: {
    epsilon: LAYER_NORM,
    top: 'output_norm output_norm.bias position_embd',
    block: `attn_norm attn_qkv attn_qkv.bias attn_output ffn_norm ffn_norm.bias ${BIASED}`,
  },
};

export interface Architecture {
  /** Required, after the architecture's name. */
  readonly keys: readonly string[];
  readonly top: readonly string[];
  readonly block: readonly string[];
  /** Every module that llama.cpp reads. */
  readonly modules: ReadonlySet<string>;
  readonly shapes: ReadonlyMap<string, string>;
}

export function architectureOf(name: string, hasExperts: boolean): Architecture | undefined {
  const row = Object.entries(ROWS).find(([names]) => words(names).includes(name))?.[1];
  if (!row) return undefined;
  const top = words(`token_embd ${row.top ?? 'output_norm'}`);
  const block = [...words(row.block), ...words(hasExperts ? row.experts : row.dense)];
  const optional = [...words(ALWAYS_OPTIONAL), ...words(row.optional), ...(row.isTied ? [] : ['output'])];
  return {
    keys: [
      `attention.${row.epsilon ?? 'layer_norm_rms_epsilon'}`,
      ...block.flatMap((name) => words(KEYS_BY_TENSOR.get(name))),
    ],
    top,
    block,
    modules: new Set([...top, ...block, ...optional].map(moduleOf)),
    shapes: new Map(Object.entries({ ...SHAPES, ...row.shapes })),
  };
}
