// Families, writers and readers that the seed chooses.
import { hashOf, releasesOf } from '../../environments.js';
import { environment, folderOf } from './ask.js';
import { releasesIn } from './ranges.js';
import * as make from './recipes.js';

const { adapter, byteLevel, causal, embedder, ENCODER, model, TEMPLATE, THETA } = make;
const WRITERS_A_FAMILY = 2;
const READERS_A_FOLDER = 4;

const generic = byteLevel('PreTrainedTokenizerFast', TEMPLATE);
const gpt2 = byteLevel('GPT2Tokenizer', TEMPLATE);
const neoX = byteLevel('GPTNeoXTokenizer');
const roberta = (name) => model(name, ENCODER, { tokenizer: make.framedByteLevel('RobertaTokenizer') });
const electra = model(
  'ElectraModel',
  { ...ENCODER, embedding_size: 16 },
  { tokenizer: make.wordPiece('BertTokenizer') },
);
const BART = { d_model: 32, encoder_layers: 1, decoder_layers: 1, encoder_ffn_dim: 48, decoder_ffn_dim: 48 };
const EXPERTS = { num_experts: 4, num_experts_per_tok: 2, moe_intermediate_size: 16 };
const MAMBA = { hidden_size: 16, num_heads: 4, head_dim: 8, n_groups: 1, state_size: 8, chunk_size: 16 };
const lora = (config, base) =>
  adapter('Lora', { task_type: 'CAUSAL_LM', target_modules: ['k_proj', 'up_proj'], ...config }, base);
const YARN = { rope_scaling: { rope_type: 'yarn', factor: 2.5, original_max_position_embeddings: 64 } };
const QV = { target_modules: ['q_proj', 'v_proj'] };
const PREFIX = { prompts: { query: 'the user ' }, default_prompt_name: 'query' };

/**
 * By loader: how many releases write and read, the writers that the checks were tuned on, which are never drawn, and
 * the families, each with the first release that can write it.
 */
// biome-ignore format: one row a family
export const LOADERS = {
  transformers: { writers: 8, readers: 12, tuned: '4.40, 4.46, 4.51, 4.57, 5.0, 5.10, 5.17, 5.23, 5.27', families: {
    olmo2: ['4.47', causal('Olmo2', THETA, gpt2)],
    olmo3: ['4.57', causal('Olmo3', { layer_types: ['sliding_attention', 'full_attention'], sliding_window: 16 }, gpt2)],
    granite: ['4.45', causal('Granite', { logits_scaling: 2.5, tie_word_embeddings: true }, gpt2)],
    stablelm: ['4.40', causal('StableLm', { partial_rotary_factor: 0.5 }, neoX)],
    cohere: ['4.40', causal('Cohere', {}, byteLevel('CohereTokenizerFast', { add_bos_token: true, ...TEMPLATE }, { frame: '<s> $A' }))],
    'gpt-neox': ['4.40', model('GPTNeoXForCausalLM', { ...ENCODER, rotary_pct: 0.5 }, { tokenizer: neoX })],
    falcon: ['4.40', model('FalconForCausalLM', { ...ENCODER, intermediate_size: undefined }, { tokenizer: generic })],
    phi: ['4.40', causal('Phi', {}, byteLevel('CodeGenTokenizer'))],
    starcoder2: ['4.40', causal('Starcoder2', THETA, gpt2)],
    qwen3: ['4.51', causal('Qwen3', { head_dim: 16, ...YARN }, byteLevel('Qwen2Tokenizer', TEMPLATE))],
    'qwen2-moe': ['4.40', causal('Qwen2Moe', { ...EXPERTS, shared_expert_intermediate_size: 16 }, byteLevel('Qwen2Tokenizer'))],
    mamba2: ['4.44', model('Mamba2ForCausalLM', { ...MAMBA, num_hidden_layers: 1, vocab_size: 384 }, { tokenizer: neoX })],
    roberta: ['4.40', roberta('RobertaForMaskedLM')],
    modernbert: ['4.48', model('ModernBertForMaskedLM', { ...ENCODER, cls_token_id: 1, sep_token_id: 2, local_rope_theta: 100.5, reference_compile: false })],
    bart: ['4.40', model('BartForConditionalGeneration', { ...BART, vocab_size: 384, pad_token_id: 3 }, { tokenizer: make.framedByteLevel('BartTokenizer') })],
    clip: ['4.40', make.clip()],
    idefics3: ['4.46', make.idefics3()],
    paligemma: ['4.41', make.paliGemma()],
  } },
  peft: { writers: 4, readers: 6, tuned: '0.10, 0.14, 0.18, 0.21, 0.22', families: {
    rslora: ['0.10', lora({ use_rslora: true, rank_pattern: { up_proj: 4 }, alpha_pattern: { k_proj: 32 } })],
    'lora with a head': ['0.10', lora({ modules_to_save: ['lm_head'], layers_to_transform: [1] })],
    'lora on gpt-neox': ['0.10', lora({ target_modules: 'all-linear' }, model('GPTNeoXForCausalLM', ENCODER))],
    'lora with tokens': ['0.15', lora({ trainable_token_indices: [44, 48] })],
    loha: ['0.10', adapter('LoHa', QV)],
    lokr: ['0.10', adapter('LoKr', QV)],
    vera: ['0.11', adapter('Vera', { target_modules: ['q_proj'], r: 4 })],
    'prompt tuning': ['0.10', adapter('PromptTuning', { task_type: 'CAUSAL_LM', num_virtual_tokens: 4 })],
  } },
  diffusers: { writers: 3, readers: 4, tuned: '0.30, 0.35, 0.42, 0.44', families: {
    sdxl: ['0.30', make.stableDiffusionXl('EulerAncestralDiscrete')],
    'exponential sigmas': ['0.31', make.stableDiffusion('HeunDiscrete', { use_exponential_sigmas: true })],
  } },
  'sentence-transformers': { writers: 3, readers: 4, tuned: '2.7, 3.4, 5.1, 6.3', families: {
    'roberta embedder': ['2.7', embedder(roberta('RobertaModel'), [['Pooling', 32, 'max'], ['Normalize']], PREFIX)],
    'electra embedder': ['2.7', embedder(electra, [['Pooling', 32, 'weightedmean'], ['LayerNorm', 32]])],
  } },
};

/** One from each of `count` equal stretches of the list, so that old and new releases both appear. */
function spread(list, count, ...key) {
  const stretches = Math.min(count, list.length);
  return Array.from({ length: stretches }, (_, i) => {
    const [start, end] = [i, i + 1].map((n) => Math.floor((n * list.length) / stretches));
    return list[start + (Number.parseInt(hashOf([key, i]), 16) % (end - start))];
  });
}

/** Each is `{ label, folder, readers }`. */
export function draw(seed) {
  return Object.entries(LOADERS).flatMap(([loader, { tuned, families, ...counts }]) => {
    const untuned = releasesOf(loader).filter((release) => !releasesIn(loader, tuned).includes(release));
    const writers = spread(untuned, counts.writers, seed, loader, 'writers');
    const readers = spread(releasesOf(loader), counts.readers, seed, loader, 'readers');
    const named = (release) => environment(`${loader}@${release}`);
    return Object.entries(families).flatMap(([label, [first, recipe]]) => {
      const able = writers.filter((release) => releasesIn(loader, `from ${first}`).includes(release));
      return spread(able, WRITERS_A_FAMILY, seed, label).map((writer) => ({
        label,
        folder: folderOf(label, named(writer), recipe),
        readers: spread(readers, READERS_A_FOLDER, seed, label, writer).map(named),
      }));
    });
  });
}
