import { describe, expect, test } from '@jest/globals';
import { awq, llama, moe, writeCheckpoint } from '../../scripts/checkpoints.js';
import { targets } from '../../src/commands/targets.js';
import { rangesMarkdown, rangesText } from '../../src/report/load-ranges.js';
import { configValuesInVllm } from '../../src/rules/vllm/config-values.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { scratch } from '../support/files.js';

const CONFIG = 'config.json';
const ORIGINAL = { original_max_position_embeddings: 256 };

const set = (fields) => Object.entries(fields).map(([name, value]) => edit.set(CONFIG, name, value));
const rope = (fields) => set({ rope_parameters: { rope_theta: 10000, ...fields } });
const as = (model_type, name, fields) => set({ model_type, architectures: [name], ...fields });
const qwen2 = (fields) => as('qwen2', 'Qwen2ForCausalLM', { use_sliding_window: true, sliding_window: 8, ...fields });
const linear = rope({ rope_type: 'linear', factor: 2 });

// biome-ignore format: a table
testCheck(configValuesInVllm, {
  from: checkpointFiles(llama({ max_position_embeddings: 1024 })),
  target: 'vllm@0.33',
  valid: [
    { name: 'a factor with a point', change: [...linear, edit.replace(CONFIG, /"factor": ?2/, '"factor": 2.0')] },
    { name: 'a whole factor in the backend', change: linear, target: 'vllm@0.36' },
    { name: 'a whole YaRN factor, under both keys', change: rope({ type: 'yarn', rope_type: 'yarn', factor: 4, ...ORIGINAL }) },
    { name: 'the older name of a type', change: rope({ type: 'mrope', rope_type: 'default' }) },
    { name: 'a type that only vLLM has', change: rope({ rope_type: 'ntk', factor: 2 }), others: ['warning invalid-config'] },
    { name: 'a window in no layer', change: qwen2({ max_window_layers: 4 }), others: undefined },
    { name: 'a window in every layer', change: qwen2({ max_window_layers: 0 }), others: undefined },
    { name: 'a length that agrees', change: set({ seq_length: 1024 }) },
  ],
  invalid: [
    { change: rope({ type: 'yarn', rope_type: 'default' }), subjects: ['vllm rope_parameters.type'], fix: 'unsafe' },
    { change: linear, subjects: ['vllm rope_parameters.factor'], help: 'set factor to 2.0', fix: 'safe' },
    { change: set({ rope_scaling: { type: 'linear', factor: 4 } }), subjects: ['vllm rope_scaling.factor'] },
    { change: rope({ rope_type: 'yarn', factor: null, ...ORIGINAL }), subjects: ['vllm rope_parameters.factor'], help: 'set factor to 4.0', fix: 'safe' },
    { change: rope({ rope_theta: null }), subjects: ['vllm rope_parameters.rope_theta'], target: 'vllm@0.36' },
    { change: rope({ rope_type: 'longrope', short_factor: Array(8).fill(1), long_factor: Array(8).fill(2), ...ORIGINAL }), subjects: ['vllm long_factor'], severity: 'warning', help: '--max-model-len 256' },
    { change: [...as('gpt_oss', 'GptOssForCausalLM'), ...rope({ rope_type: 'yarn', factor: 4, ...ORIGINAL })], subjects: ['vllm rope_parameters'], message: 'beta_fast', others: undefined },
    { change: qwen2({ max_window_layers: 2 }), subjects: ['vllm sliding_window'], message: 'refuses the config', others: undefined },
    { change: set({ sliding_window: 8 }), subjects: ['vllm sliding_window'], severity: 'warning', fix: false },
    { change: set({ seq_length: 16 }), subjects: ['vllm seq_length'], severity: 'warning', fix: 'unsafe' },
    { change: set({ max_sequence_length: '2048' }), subjects: ['vllm max_sequence_length'], fix: 'safe', fixed: { [CONFIG]: { max_sequence_length: 2048 } } },
    { change: as('gemma3n_text', 'Gemma3nForCausalLM'), subjects: ['vllm per-layer embeddings'], others: undefined },
  ],
});

describe('tensor-parallel sizes', () => {
  async function examined(model) {
    const cwd = scratch();
    writeCheckpoint(cwd, model);
    return targets('.', { cwd });
  }
  const wide = { hidden_size: 768, num_attention_heads: 24, intermediate_size: 1536, vocab_size: 190 };

  // biome-ignore format: a table
  test.each([
    ['heads', llama(), [1, 2, 4], '4 attention heads'],
    ['key-value heads that are copied', llama({ ...wide, num_key_value_heads: 2 }), [1, 2, 4, 6, 8], '2 key-value heads'],
    ['the MLP', llama({ ...wide, num_key_value_heads: 24, intermediate_size: 1024 }), [1, 2, 4, 8], 'an MLP width of 1024'],
    ['the vocabulary', llama({ ...wide, num_key_value_heads: 24, vocab_size: 96 }), [1, 2, 4, 8], 'a padded vocabulary of 128'],
    ['experts', moe({ ...wide, num_key_value_heads: 24, head_dim: 32, moe_intermediate_size: 20 }), [1, 2, 4], 'an expert width of 20'],
  ])('by %s', async (_, model, sizes, cause) => {
    const [{ tensorParallel }] = await examined(model);
    expect(tensorParallel.sizes).toEqual(sizes);
    expect(tensorParallel.refused[0]).toEqual({ size: 3, cause });
  });

  test('by groups', async () => {
    const [{ tensorParallel }] = await examined(awq(llama()));
    expect(tensorParallel.sizes).toEqual([1, 2]);
    expect(tensorParallel.refused).toContainEqual({ size: 4, cause: 'an attention width of 64 in groups of 32' });
  });

  test('are in the text and the Markdown', async () => {
    const found = await examined(llama());
    for (const text of [rangesText(found), rangesMarkdown(found)])
      expect(text).toMatch(/tensor-parallel-size`? 1, 2, 4\. Ruled out: 3, 5, 6, 7, 8 by 4 attention heads\./);
  });
});
