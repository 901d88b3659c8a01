import { expect, test } from '@jest/globals';
import { awq, llama, moe, pointerText, quantized, WIDE, without, writeCheckpoint } from '../../scripts/checkpoints.js';
import { tensorsText } from '../../src/report/wording.js';
import { vanishedTensorsCheck } from '../../src/rules/history/vanished-tensors.js';
import { shardSizesCheck } from '../../src/rules/weights/shard-sizes.js';
import { checkpointFiles, testCheck } from '../support/checks.js';
import { read, saved } from '../support/files.js';
import { configured, fusedMoe, plus, renamed, unknown, withTower } from '../support/models.js';
import { commit, findings, initRepository } from '../support/run.js';

/** Commits one model as pointers, puts another in its place, and lints against the commit. */
async function warningsAfter(before, after) {
  const folder = initRepository(saved(before, { pointers: true }));
  const base = commit(folder);
  const found = await findings(writeCheckpoint(folder, after, { pointers: true }), { base });
  return { folder, found: found.filter(({ rule }) => rule === 'vanished-tensors') };
}

const blind = without(withTower(), 'visual.');
const drafting = plus(llama({ num_nextn_predict_layers: 1 }), 'mtp.fc.weight', 'mtp.layers.0.mlp.up_proj.weight');
const omni = plus(renamed(llama(), /^/, 'thinker.'), 'talker.head.weight', 'talker.norm.weight');
const normed = plus(
  llama({ use_qk_norm: true }),
  ...[0, 1, 2, 3].map((i) => `model.layers.${i}.self_attn.q_norm.weight`),
);
const novel = (model) => quantized(model, { quant_method: 'novel' }, () => ({ codes: ['U8', [8]] }));
const moved = (model) => renamed(model, /^model\./, 'model.language_model.');

// biome-ignore format: one row a case
const VANISHED = [
  ['a dropped tower', withTower(), blind, 'visual.*'],
  ['a tower dropped in quantizing', withTower(), awq(blind), 'visual.*'],
  ['a tower dropped in renaming', withTower(), moved(blind), 'visual.*'],
  ['a tower dropped in pruning', withTower(), without(withTower(llama({ num_hidden_layers: 3 })), 'visual.'), 'visual.*'],
  ['draft layers that a save left out', drafting, configured(without(drafting, 'mtp.'), { mlp_bias: false }), 'mtp.*'],
  ['a sub-model saved without its prefix and siblings', omni, llama(), 'talker.*'],
  ['a misspelt embedding', unknown(llama()), renamed(unknown(llama()), 'tokens', 'token'), 'model.embed_tokens.weight'],
  ['a module gone from every layer', normed, configured(without(normed, /q_norm/), { dtype: 'float16' }), 'model.layers.{0..3}.self_attn.q_norm.weight'],
  ['an untied head', unknown(llama()), without(unknown(llama()), 'lm_head'), 'lm_head.weight'],
];

test('it points at the field that declares the part, and names its tensors once', async () => {
  const { folder, found } = await warningsAfter(withTower(), blind);
  expect(read(folder, 'config.json').split('\n')[found[0].line - 1]).toContain('vision_config');
  expect(found).toMatchObject([{ severity: 'warning', new: true }]);
  expect(found[0].tensors).toHaveLength(9);
  expect(tensorsText(found[0])).toBeUndefined();
});

const tied = llama({ tie_word_embeddings: true });

// biome-ignore format: one row a case
const KEPT = [
  ['all layers under a new prefix', llama(), moved(llama())],
  ['a module renamed in every layer', llama(), renamed(llama(), 'input_layernorm', 'ln_attn')],
  ['quantizing', llama(), awq(llama())],
  ['quantizing by an unknown method, with a new prefix', llama(), novel(moved(llama()))],
  ['dequantizing, which drops a companion', plus(configured(llama(), { quantization_config: { quant_method: 'novel' } }), 'lm_head.step'), llama()],
  ['fusing experts', moe(), fusedMoe()],
  ['fusing projections, with a new prefix', llama(), moved(renamed(llama(), /[qkv]_proj/, 'qkv_proj'))],
  ['a tower that left the config too', withTower(), llama()],
  ['a tower that the new architecture lacks', withTower(), configured(blind, { architectures: ['OtherForCausalLM'] })],
  ['draft layers counted as none', drafting, llama({ num_nextn_predict_layers: 0 })],
  ['a module that the config turns off', normed, llama({ use_qk_norm: false })],
  ['pruning all the sparse layers', moe(), moe({ num_hidden_layers: 1 })],
  ['copies of tied weights', plus(tied, 'model.decoder.embed_tokens.weight'), without(tied, 'lm_head')],
  ['an old buffer', plus(llama(), 'model.layers.0.self_attn.rotary_emb.inv_freq'), llama()],
];

const filesOf = (model, options = {}) => checkpointFiles(model, { pointers: true, ...options });
const changed = ([name, before, after]) => ({ name, base: filesOf(before), from: filesOf(after) });

testCheck(vanishedTensorsCheck, {
  from: filesOf(llama()),
  others: undefined,
  valid: KEPT.map(changed),
  invalid: VANISHED.map((row) => ({
    ...changed(row),
    subjects: ['vanished'],
    file: 'config.json',
    message: new RegExp(`: ${row[3].replace(/[.*{}]/g, '\\$&')}$`),
  })),
});

test('missing keys that another rule reports are not reported twice', async () => {
  expect((await warningsAfter(llama(), without(llama(), 'lm_head'))).found).toEqual([]);
});

const pointer = (size, digit = 0) => pointerText(`${digit}`.repeat(64), Math.round(size));
const gguf = (size, name = 'm.gguf') => ({ [name]: pointer(size) });
const splits = (...sizes) =>
  Object.fromEntries(sizes.map((size, i) => [`m-0000${i + 1}-of-0000${sizes.length}.gguf`, pointer(size, i)]));
const adapter = (size, r = 16) => ({
  'adapter_model.safetensors': pointer(size),
  'adapter_config.json': { peft_type: 'LORA', r, target_modules: ['q_proj'], base_model_name_or_path: 'owner/base' },
});
const wide = llama({ ...WIDE, num_hidden_layers: 8 });

function single(model, share = 1) {
  const files = checkpointFiles(model, { shards: 1, index: null, nameOf: () => 'model.safetensors' });
  return { ...files, 'model.safetensors': pointer(files['model.safetensors'].size * share) };
}

testCheck(shardSizesCheck, {
  from: gguf(4e9),
  valid: [
    { name: 'a slight change', base: gguf(4e9), from: gguf(3.6e9) },
    { name: 'another name', base: gguf(4e9), from: gguf(1e9, 'm-Q2.gguf') },
    { name: 'a new split', base: splits(4e9, 4e9), from: splits(7.2e9, 0.8e9) },
    { name: 'another config', base: filesOf(wide, { shards: 4 }), from: filesOf(awq(wide), { shards: 4 }) },
    { name: 'another rank', base: adapter(8e7), from: adapter(2e7, 4) },
  ],
  invalid: [
    { name: 'a shrunk GGUF', base: gguf(4e9), from: gguf(2e9) },
    { name: 'a shrunk split', base: splits(4e9, 4e9, 4e9), from: splits(4e9, 0.8e9, 4e9) },
    { name: 'a shrunk model of an unknown class', base: single(unknown(wide)), from: single(unknown(wide), 0.3) },
    { name: 'a size that FP8 would have', base: single(wide), from: single(wide, 0.5) },
    { name: 'a shrunk adapter', base: adapter(8e7), from: adapter(8e6) },
  ].map((one) => ({ ...one, subjects: ['shrunk'], message: 'shrank from' })),
});
