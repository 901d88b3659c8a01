import { join } from 'node:path';
import { llama, pointerText, writeCheckpoint, writeShard } from '../../scripts/checkpoints.js';
import { scratch, write } from './files.js';
import { findings } from './run.js';

export const POINTER = pointerText('a'.repeat(64), 700);
export const SINGLE_FILE = { shards: 1, index: null, nameOf: () => 'model.safetensors' };

/** The findings of some rules, each as "error: message". */
export const sayings = async (cwd, rules, options = {}) =>
  (await findings(cwd, options))
    .filter(({ rule }) => rules.includes(rule))
    .map(({ severity, message }) => `${severity}: ${message}`);

/** Writes a safetensors file from names and shapes. */
export function writeShapes(folder, name, shapes, options = {}) {
  const entries = Object.entries(shapes).map(([tensor, shape]) => [tensor, ['F32', shape]]);
  writeShard(join(folder, name), entries, options);
  return folder;
}

/** The factors of one module. */
export const factors = (module, rank, inputs = 64, outputs = 64) => ({
  [`base_model.model.${module}.lora_A.weight`]: [rank, inputs],
  [`base_model.model.${module}.lora_B.weight`]: [outputs, rank],
});

/** A LoRA for the first layers of `llama()`. */
export const loraShapes = (rank = 4, layers = [0, 1]) =>
  Object.assign(
    {},
    ...layers.map((layer) => factors(`model.layers.${layer}.self_attn.q_proj`, rank)),
    ...layers.map((layer) => factors(`model.layers.${layer}.self_attn.v_proj`, rank, 64, 32)),
  );

export function writeAdapter(folder, fields = {}, shapes = loraShapes(), options = {}) {
  writeShapes(folder, 'adapter_model.safetensors', shapes, options);
  return write(folder, 'adapter_config.json', {
    peft_type: 'LORA',
    task_type: 'CAUSAL_LM',
    base_model_name_or_path: 'base',
    r: 4,
    lora_alpha: 8,
    target_modules: ['q_proj', 'v_proj'],
    ...fields,
  });
}

/** A Stable Diffusion with the configs of its parts, and a token of their weights. */
export function pipeline(folder = scratch()) {
  const diffusers = (name, _class_name, fields) => {
    write(folder, `${name}/config.json`, { _class_name, _diffusers_version: '0.35.2', ...fields });
    writeShapes(folder, `${name}/diffusion_pytorch_model.safetensors`, { 'conv_in.weight': [4] }, { pointers: true });
  };
  diffusers('unet', 'UNet2DConditionModel', { cross_attention_dim: 32, out_channels: 4 });
  diffusers('vae', 'AutoencoderKL', { latent_channels: 4 });
  write(folder, 'text_encoder/config.json', {
    model_type: 'clip_text_model',
    hidden_size: 32,
    max_position_embeddings: 77,
  });
  writeShapes(folder, 'text_encoder/model.safetensors', { weight: [4] }, { pointers: true });
  write(folder, 'scheduler/scheduler_config.json', { _class_name: 'PNDMScheduler' });
  write(folder, 'tokenizer/tokenizer_config.json', { tokenizer_class: 'CLIPTokenizer', model_max_length: 77 });
  write(folder, 'tokenizer/vocab.json', { a: 0, b: 1, ab: 2, '<|startoftext|>': 3, '<|endoftext|>': 4 });
  write(folder, 'tokenizer/merges.txt', '#version: 0.2\na b\n');
  return write(folder, 'model_index.json', {
    _class_name: 'StableDiffusionPipeline',
    _diffusers_version: '0.35.2',
    requires_safety_checker: false,
    safety_checker: [null, null],
    scheduler: ['diffusers', 'DDIMScheduler'],
    text_encoder: ['transformers', 'CLIPTextModel'],
    tokenizer: ['transformers', 'CLIPTokenizer'],
    unet: ['diffusers', 'UNet2DConditionModel'],
    vae: ['diffusers', 'AutoencoderKL'],
  });
}

/** A sentence-transformers model: a transformer 64 wide, CLS pooling, a Dense to 16, and Normalize. */
export function embedder(folder = scratch()) {
  writeCheckpoint(folder, llama(), SINGLE_FILE);
  write(folder, '1_Pooling/config.json', {
    word_embedding_dimension: 64,
    pooling_mode_cls_token: true,
    pooling_mode_mean_tokens: false,
  });
  write(folder, '2_Dense/config.json', { in_features: 64, out_features: 16, bias: true });
  writeShapes(folder, '2_Dense/model.safetensors', { 'linear.weight': [16, 64], 'linear.bias': [16] });
  const modules = ['Transformer', 'Pooling', 'Dense', 'Normalize'].map((name, idx) => ({
    idx,
    name: String(idx),
    path: idx ? `${idx}_${name}` : '',
    type: `sentence_transformers.models.${name}`,
  }));
  return write(folder, 'modules.json', modules);
}
