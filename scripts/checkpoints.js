// Builds checkpoints for the tests, the benchmark and the examples. A model is { config, tensors: { name: [dtype, shape] } }.
import { createHash } from 'node:crypto';
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const INDEX = 'model.safetensors.index.json';

const bytesOf = ([dtype, shape]) => shape.reduce((a, b) => a * b, Number(/\d+/.exec(dtype)?.[0] ?? 8) / 8);

/** The widths of an 8B model, for `llama` and `moe`. */
export const WIDE = {
  hidden_size: 4096,
  intermediate_size: 14336,
  num_attention_heads: 32,
  num_key_value_heads: 8,
  vocab_size: 128256,
};

/** A Llama; `fields` replace those of its config. */
export function llama(fields = {}) {
  const config = {
    architectures: ['LlamaForCausalLM'],
    model_type: 'llama',
    hidden_size: 64,
    intermediate_size: 128,
    num_attention_heads: 4,
    num_key_value_heads: 2,
    num_hidden_layers: 4,
    vocab_size: 96,
    tie_word_embeddings: false,
    ...fields,
  };
  const { hidden_size: hidden, intermediate_size: inner, vocab_size: vocabulary } = config;
  const keys = (hidden / config.num_attention_heads) * config.num_key_value_heads;
  const layer = {
    input_layernorm: [hidden],
    'self_attn.q_proj': [hidden, hidden],
    'self_attn.k_proj': [keys, hidden],
    'self_attn.v_proj': [keys, hidden],
    'self_attn.o_proj': [hidden, hidden],
    post_attention_layernorm: [hidden],
    'mlp.gate_proj': [inner, hidden],
    'mlp.up_proj': [inner, hidden],
    'mlp.down_proj': [hidden, inner],
  };
  const tensors = { 'model.embed_tokens.weight': ['BF16', [vocabulary, hidden]] };
  for (let i = 0; i < config.num_hidden_layers; i++) {
    for (const [module, shape] of Object.entries(layer))
      tensors[`model.layers.${i}.${module}.weight`] = ['BF16', shape];
  }
  tensors['model.norm.weight'] = ['BF16', [hidden]];
  tensors['lm_head.weight'] = ['BF16', [vocabulary, hidden]];
  return { config, tensors };
}

/** A GLM-4 MoE: dense layers first, then numbered experts. */
export function moe(fields = {}) {
  const { config, tensors: dense } = llama({
    architectures: ['Glm4MoeForCausalLM'],
    model_type: 'glm4_moe',
    n_routed_experts: 4,
    moe_intermediate_size: 32,
    first_k_dense_replace: 1,
    ...fields,
  });
  const { hidden_size: hidden, moe_intermediate_size: inner, n_routed_experts: experts } = config;
  const tensors = {};
  for (const [name, tensor] of Object.entries(dense)) {
    const [, mlp, layer, module] = /^(model\.layers\.(\d+)\.mlp)\.(\w+)/.exec(name) ?? [];
    if (!mlp || Number(layer) < config.first_k_dense_replace) tensors[name] = tensor;
    else {
      tensors[`${mlp}.gate.weight`] = ['BF16', [experts, hidden]];
      tensors[`${mlp}.gate.e_score_correction_bias`] = ['BF16', [experts]];
      const shape = module === 'down_proj' ? [hidden, inner] : [inner, hidden];
      tensors[`${mlp}.shared_experts.${module}.weight`] = ['BF16', shape];
      for (let i = 0; i < experts; i++) tensors[`${mlp}.experts.${i}.${module}.weight`] = ['BF16', shape];
    }
  }
  return { config, tensors };
}

/** Replaces each `*_proj.weight` that `isPacked` accepts by `pack(outputs, inputs)`, which gives { suffix: [dtype, shape] }. */
export function quantized({ config, tensors }, quantization, pack, isPacked = () => true) {
  const entries = Object.entries(tensors).flatMap(([name, tensor]) => {
    if (!name.endsWith('_proj.weight') || !isPacked(name)) return [[name, tensor]];
    return Object.entries(pack(...tensor[1])).map(([suffix, packed]) => [name.replace(/weight$/, suffix), packed]);
  });
  return { config: { ...config, quantization_config: quantization }, tensors: Object.fromEntries(entries) };
}

export const awq = (model, group = 32, isPacked = undefined) =>
  quantized(
    model,
    { quant_method: 'awq', bits: 4, group_size: group, version: 'gemm', zero_point: true },
    (outputs, inputs) => ({
      qweight: ['I32', [inputs, outputs / 8]],
      qzeros: ['I32', [inputs / group, outputs / 8]],
      scales: ['F16', [inputs / group, outputs]],
    }),
    isPacked,
  );

export const fp8 = (model, block = 32, isPacked = undefined) =>
  quantized(
    model,
    { quant_method: 'fp8', activation_scheme: 'dynamic', weight_block_size: [block, block] },
    (outputs, inputs) => ({
      weight: ['F8_E4M3', [outputs, inputs]],
      weight_scale_inv: ['F32', [Math.ceil(outputs / block), Math.ceil(inputs / block)]],
    }),
    isPacked,
  );

/** The model without the tensors that match a pattern or start with a text. */
export const without = ({ config, tensors }, match) => ({
  config,
  tensors: Object.fromEntries(
    Object.entries(tensors).filter(
      ([name]) => !(typeof match === 'string' ? name.startsWith(match) : match.test(name)),
    ),
  ),
});

/** The start of a safetensors file with this JSON for a header. */
export function headerBytes(json) {
  const head = Buffer.alloc(8 + Math.ceil(Buffer.byteLength(json) / 8) * 8, ' ');
  head.writeBigUInt64LE(BigInt(head.length - 8));
  head.write(json, 8);
  return head;
}

export const pointerText = (oid, size) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;

/** The line of a `.gitattributes` without which a commit of pointers is broken. */
export const TRACK_SAFETENSORS = '*.safetensors filter=lfs diff=lfs merge=lfs -text\n';

/** A safetensors file as its `head` and `size`, or an LFS pointer to it, with its `tensorBytes`. */
export function shardFile(entries, { pointers = false, metadata = { format: 'pt' } } = {}) {
  let end = 0;
  const fields = entries.map(([name, tensor]) => {
    const offsets = [end, end + bytesOf(tensor)];
    end = offsets[1];
    return `${JSON.stringify(name)}:${JSON.stringify({ dtype: tensor[0], shape: tensor[1], data_offsets: offsets })}`;
  });
  const head = headerBytes(`{${[...(metadata ? [`"__metadata__":${JSON.stringify(metadata)}`] : []), ...fields]}}`);
  if (!pointers) return { head, size: head.length + end, tensorBytes: end };
  const pointer = Buffer.from(pointerText(createHash('sha256').update(head).digest('hex'), head.length + end));
  return { head: pointer, size: pointer.length, tensorBytes: end };
}

export function writeFile(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content.head ?? `${JSON.stringify(content, null, 2)}\n`);
  if (content.size > content.head?.length) truncateSync(path, content.size);
}

/** Each content is text, or a value to write as JSON. Returns the folder. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files))
    writeFile(join(folder, name), typeof content === 'string' ? { head: content } : content);
  return folder;
}

/** Writes a sparse safetensors file, or an LFS pointer of its size. Returns its tensor bytes. */
export function writeShard(path, entries, options) {
  const file = shardFile(entries, options);
  writeFile(path, file);
  return file.tensorBytes;
}

export const shardName = (number, total, stem = 'model') =>
  `${stem}-${String(number).padStart(5, '0')}-of-${String(total).padStart(5, '0')}.safetensors`;

/** By name: the shards, the index and, if the model has one, the config. */
export function checkpointFiles(
  { config, tensors },
  { shards = 3, index = INDEX, nameOf = shardName, tokenizer = true, ...options } = {},
) {
  const entries = Object.entries(tensors);
  const files = {};
  const placed = [];
  let total = 0;
  for (let i = 0; i < shards; i++) {
    const part = entries.slice(
      Math.floor((i * entries.length) / shards),
      Math.floor(((i + 1) * entries.length) / shards),
    );
    const name = nameOf(i + 1, shards);
    files[name] = shardFile(part, options);
    total += files[name].tensorBytes;
    for (const [tensor] of part) placed.push([tensor, name]);
  }
  const sorted = Object.fromEntries(placed.sort(([a], [b]) => (a < b ? -1 : 1)));
  if (index) files[index] = { metadata: { total_size: total }, weight_map: sorted };
  if (config) files['config.json'] = config;
  // The smallest tokenizer: its tokens are bytes, so it needs no vocabulary.
  if (config && tokenizer) files['tokenizer_config.json'] = { tokenizer_class: 'ByT5Tokenizer' };
  if (config?.vision_config) files['preprocessor_config.json'] = { processor_class: 'PixtralProcessor' };
  return files;
}

/** Writes those files, and returns the folder. */
export function writeCheckpoint(folder, model, options) {
  for (const [name, content] of Object.entries(checkpointFiles(model, options))) writeFile(join(folder, name), content);
  return folder;
}
