/**
 * Module names and their shapes, in letters: H hidden, I intermediate, M expert intermediate, E experts,
 * D head size, Q all query heads, K all key heads, V vocabulary. "?" is unknown, and "" gives no shape.
 * A name stands for its `.weight` unless it ends in `.bias` or `.sinks`.
 */
export type Modules = Readonly<Record<string, string>>;

export interface FamilyRow {
  /** Values of `model_type`, less any `_text`. */
  readonly types: string;
  /** The prefix of all but the head, which a bare backbone leaves out. */
  readonly base: string;
  readonly stack: string;
  readonly depth?: string;
  /** Any one of them will do. */
  readonly embedding: string;
  readonly norm?: string;
  readonly head?: string;
  /** The default of `tie_word_embeddings`. */
  readonly tied?: boolean;
  /** What every layer has. */
  readonly layer: Modules;
  /** Every layer also has the whole of one of these. */
  readonly oneOf?: readonly Modules[];
  /** What a layer may have. */
  readonly extras?: Modules;
  /** An absent `head_dim` or `num_key_value_heads` follows from the other fields; otherwise it is unknown. */
  readonly derives?: 'D' | 'K' | 'DK';
  /** Published with `mtp.` tensors that the config does not count. */
  readonly hasUncountedMtp?: boolean;
  /** Its makers publish it with an `auto_map` to their own copy of the same classes. */
  readonly shipsCode?: boolean;
}

const under = (parent: string, modules: Modules): Modules =>
  Object.fromEntries(Object.entries(modules).map(([name, shape]) => [`${parent}.${name}`, shape]));
const norms = (names: string): Modules => Object.fromEntries(names.split(' ').map((name) => [name, 'H']));
const gated = (width: string): Modules => ({ gate_proj: `${width} H`, up_proj: `${width} H`, down_proj: `H ${width}` });

const NORMS = norms('input_layernorm post_attention_layernorm');
const MORE_NORMS = norms('pre_feedforward_layernorm post_feedforward_layernorm');
const QKV = under('self_attn', { q_proj: 'Q H', k_proj: 'K H', v_proj: 'K H' });
const ATTENTION = { ...QKV, 'self_attn.o_proj': 'H Q' };
const QK_NORMS = under('self_attn', { q_norm: 'D', k_norm: 'D' });
const QKV_BIASES = under('self_attn', { 'q_proj.bias': 'Q', 'k_proj.bias': 'K', 'v_proj.bias': 'K' });
const MLP = under('mlp', gated('I'));
const FUSED_MLP = under('mlp', { gate_up_proj: '2I H', down_proj: 'H I' });
const MOE = under('mlp', { gate: 'E H', experts: '' });
const EXPERTS = {
  ...under('mlp.experts.*', gated('M')),
  'mlp.shared_expert': '',
  'mlp.shared_experts': '',
  'mlp.shared_expert_gate': '',
};
const NEOX_MLP = under('mlp', { dense_h_to_4h: 'I H', dense_4h_to_h: 'H I' });
const GPT2 = { ...norms('ln_1 ln_2'), 'attn.c_attn': '', 'attn.c_proj': 'H H', 'mlp.c_fc': '', 'mlp.c_proj': '' };

const LLAMA = {
  base: 'model',
  stack: 'layers',
  embedding: 'embed_tokens',
  norm: 'norm',
  head: 'lm_head',
  layer: { ...NORMS, ...ATTENTION, ...MLP },
};
const SPARSE = { ...LLAMA, oneOf: [MOE, MLP], extras: EXPERTS };
const GPT = { base: 'transformer', stack: 'h', embedding: 'wte', norm: 'ln_f', head: 'lm_head', tied: true };
const MAMBA = {
  base: 'backbone',
  stack: 'layers',
  embedding: 'embeddings embedding',
  norm: 'norm_f',
  head: 'lm_head',
  layer: { norm: 'H', ...under('mixer', { in_proj: '? H', conv1d: '', out_proj: 'H ?' }) },
};

// biome-ignore format: one row a family
export const FAMILIES: readonly FamilyRow[] = [
  { ...LLAMA, types: 'llama granite', derives: 'DK' },
  { ...LLAMA, types: 'mistral ministral', derives: 'D' },
  { ...LLAMA, types: 'ministral3 seed_oss helium stablelm', layer: { input_layernorm: 'H', ...ATTENTION, ...MLP }, extras: NORMS },
  { ...LLAMA, types: 'smollm3 ernie4_5 gemma', tied: true },
  { ...LLAMA, types: 'qwen2', derives: 'D', layer: { ...LLAMA.layer, ...QKV_BIASES } },
  { ...LLAMA, types: 'qwen3', layer: { ...LLAMA.layer, ...QK_NORMS } },
  { ...LLAMA, types: 'gemma2', tied: true, layer: { ...LLAMA.layer, ...MORE_NORMS } },
  { ...LLAMA, types: 'gemma3', tied: true, layer: { ...LLAMA.layer, ...MORE_NORMS, ...QK_NORMS } },
  { ...LLAMA, types: 'gemma3n gemma4', tied: true, layer: { ...NORMS, ...MORE_NORMS, ...under('mlp', gated('?')), 'self_attn.q_proj': '? H', 'self_attn.o_proj': 'H ?' } },
  { ...LLAMA, types: 'olmo2 olmo3', derives: 'DK', layer: { ...norms('post_attention_layernorm post_feedforward_layernorm'), ...ATTENTION, ...MLP, 'self_attn.q_norm': 'Q', 'self_attn.k_norm': 'K' } },
  { ...LLAMA, types: 'cohere cohere2', tied: true, derives: 'DK', layer: { input_layernorm: 'H', ...ATTENTION, ...MLP } },
  { ...LLAMA, types: 'starcoder2', tied: true, derives: 'D', layer: { ...NORMS, ...ATTENTION, 'mlp.c_fc': 'I H', 'mlp.c_proj': 'H I' } },
  { ...LLAMA, types: 'glm glm4', layer: { ...NORMS, ...ATTENTION, ...FUSED_MLP } },
  { ...LLAMA, types: 'phi3', derives: 'DK', shipsCode: true, layer: { ...NORMS, ...FUSED_MLP, 'self_attn.qkv_proj': 'Q+2K H', 'self_attn.o_proj': 'H Q' } },
  { ...LLAMA, types: 'phi', derives: 'DK', norm: 'final_layernorm', layer: { input_layernorm: 'H', ...QKV, 'self_attn.dense': 'H Q', 'mlp.fc1': 'I H', 'mlp.fc2': 'H I' } },

  { ...LLAMA, types: 'mixtral', derives: 'D', layer: { ...NORMS, ...ATTENTION }, oneOf: [under('block_sparse_moe', { gate: 'E H', experts: '' }), MOE],
    extras: under('block_sparse_moe.experts.*', { w1: 'I H', w2: 'H I', w3: 'I H' }) },
  { ...SPARSE, types: 'qwen2_moe', derives: 'D', layer: { ...NORMS, ...ATTENTION } },
  { ...SPARSE, types: 'qwen3_moe', layer: { ...NORMS, ...ATTENTION, ...QK_NORMS } },
  { ...SPARSE, types: 'glm4_moe', layer: { ...NORMS, ...ATTENTION } },
  { ...SPARSE, types: 'olmoe', derives: 'DK', layer: { ...NORMS, ...ATTENTION }, extras: under('mlp.experts.*', gated('I')) },
  { ...SPARSE, types: 'deepseek_v2 deepseek_v3 deepseek_v32 glm4_moe_lite', shipsCode: true,
    layer: { ...NORMS, ...under('self_attn', { kv_a_proj_with_mqa: '? H', kv_a_layernorm: '', kv_b_proj: '', o_proj: 'H ?' }) },
    extras: { ...EXPERTS, ...under('self_attn', { q_proj: '? H', q_a_proj: '? H', q_b_proj: '', indexer: '' }) } },
  { ...SPARSE, types: 'qwen3_next', layer: NORMS, hasUncountedMtp: true },
  { ...SPARSE, types: 'qwen3_5 qwen3_5_moe', layer: NORMS },
  { ...LLAMA, types: 'gpt_oss', layer: { ...NORMS, ...ATTENTION, 'self_attn.sinks': '', 'mlp.router': 'E H', 'mlp.experts': '' } },
  { ...LLAMA, types: 'granitemoe llama4', layer: { ...NORMS, ...ATTENTION } },

  { ...LLAMA, types: 'jamba', norm: 'final_layernorm', layer: norms('input_layernorm pre_ff_layernorm') },
  { ...LLAMA, types: 'lfm2', tied: true, norm: 'embedding_norm', layer: norms('operator_norm ffn_norm') },
  { ...MAMBA, types: 'mamba falcon_mamba', tied: true },
  { ...MAMBA, types: 'mamba2' },

  { ...GPT, types: 'gpt2 gpt_bigcode', layer: GPT2 },
  { ...GPT, types: 'gptj', tied: false, layer: { ln_1: 'H', ...under('attn', { q_proj: 'H H', k_proj: 'H H', v_proj: 'H H', out_proj: 'H H' }), 'mlp.fc_in': '? H', 'mlp.fc_out': 'H ?' } },
  { ...GPT, types: 'bloom', embedding: 'word_embeddings', layer: { ...NORMS, 'self_attention.query_key_value': '3H H', 'self_attention.dense': 'H H', 'mlp.dense_h_to_4h': '4H H', 'mlp.dense_4h_to_h': 'H 4H' } },
  { ...GPT, types: 'falcon', embedding: 'word_embeddings', layer: { 'self_attention.query_key_value': '? H', 'self_attention.dense': 'H H', 'mlp.dense_h_to_4h': '? H', 'mlp.dense_4h_to_h': 'H ?' } },
  { ...GPT, types: 'mpt', stack: 'blocks', norm: 'norm_f', layer: { ...norms('norm_1 norm_2'), 'attn.Wqkv': '? H', 'attn.out_proj': 'H H', 'ffn.up_proj': '? H', 'ffn.down_proj': 'H ?' } },
  { types: 'gpt_neox', base: 'gpt_neox', stack: 'layers', embedding: 'embed_in', norm: 'final_layer_norm', head: 'embed_out',
    layer: { ...NORMS, ...NEOX_MLP, 'attention.query_key_value': '3H H', 'attention.dense': 'H H' } },
  { types: 'opt', base: 'model', stack: 'decoder.layers', embedding: 'decoder.embed_tokens', head: 'lm_head', tied: true,
    layer: { ...under('self_attn', { q_proj: 'H H', k_proj: 'H H', v_proj: 'H H', out_proj: 'H H' }), fc1: '? H', fc2: 'H ?' } },

  { types: 'bart mbart whisper', base: 'model', stack: 'decoder.layers', depth: 'decoder_layers', embedding: 'decoder.embed_tokens shared encoder.embed_tokens', tied: true,
    layer: { fc1: '? H', fc2: 'H ?', ...under('self_attn', { q_proj: 'H H', k_proj: 'H H', v_proj: 'H H', out_proj: 'H H' }) } },
  { types: 't5 mt5 umt5', base: 'transformer', stack: 'encoder.block', embedding: 'shared encoder.embed_tokens decoder.embed_tokens', norm: 'encoder.final_layer_norm', tied: true, layer: {} },
  { types: 'bert', base: 'bert', stack: 'encoder.layer', embedding: 'embeddings.word_embeddings', tied: true,
    layer: { ...under('attention.self', { query: 'H H', key: 'H H', value: 'H H' }), 'intermediate.dense': 'I H', 'output.dense': 'H I' } },
];

/** Models that put towers around a language model, with its family where their config does not name one. */
export const MULTIMODAL: ReadonlyMap<string, string> = new Map(
  Object.entries({
    llama: 'llava llava_next llava_next_video vipllava idefics3 smolvlm',
    mistral: 'mistral3 idefics2',
    qwen2: 'qwen2_vl qwen2_5_vl qwen2_audio llava_onevision internvl',
    qwen3: 'qwen3_vl',
    qwen3_moe: 'qwen3_vl_moe',
    qwen3_5: 'qwen3_5 qwen3_5_moe',
    gemma: 'paligemma',
    gemma3: 'gemma3',
    gemma4: 'gemma3n gemma4',
    llama4: 'llama4',
    glm4: 'glm4v',
  }).flatMap(([text, types]) => types.split(' ').map((type) => [type, text])),
);

/** Every module that a family's layers may have. */
export const modulesOf = ({ layer, oneOf = [], extras }: FamilyRow): Modules =>
  Object.assign({}, extras, ...oneOf, layer);
