import { expect, test } from '@jest/globals';
import { awq, fp8, INDEX, llama, moe, shardName, without } from '../../scripts/checkpoints.js';
import { inspect as command } from '../../src/cli/tools.js';
import { remove, saved, write } from '../support/files.js';
import { configured, plus, renamed, withTower } from '../support/models.js';

const textOf = async (folder) => (await command(['.'], folder)).output;
const jsonOf = async (folder) => JSON.parse((await command(['.', '--format', 'json'], folder)).output).checkpoints[0];
const rowsOf = ({ rows }) => Object.fromEntries(rows.map(({ module, cells }) => [module, cells]));
const widest = (text) => Math.max(...text.split('\n').map(({ length }) => length));

test('a quantized dense-then-MoE model with a hole', async () => {
  const model = without(fp8(moe({ num_hidden_layers: 12, first_k_dense_replace: 3 })), 'model.layers.7.mlp.experts.2.');
  expect(await textOf(saved(model))).toContain(`
model.layers
  layer                    0       8
  kind                     AAABBBBBBBBB
  input_layernorm          ############
  mlp.down_proj            qqq.........
  mlp.gate_proj            qqq.........
  mlp.up_proj              qqq.........
  mlp.experts              ...qqqqXqqqq
  mlp.gate                 ...#########
  mlp.shared_experts.*     ...qqqqqqqqq
  post_attention_layernorm ############
  self_attn.*              qqqqqqqqqqqq

# stored   q quantized   . not in this kind of layer   X missing
`);
});

// biome-ignore format: one row a case
test.each([
  ['a layer', without(llama(), 'model.layers.1.'), 'mlp.*', '#X##'],
  ['the last layer', without(llama(), 'model.layers.3.'), 'mlp.*', '###X'],
  ['a layer, in a row that its kind lacks', without(moe(), 'model.layers.2.'), 'mlp.up_proj', '#...'],
  ['a tensor', without(llama(), 'model.layers.2.mlp.up_proj'), 'mlp.up_proj', '##X#'],
  ['a companion', without(awq(llama()), 'model.layers.2.mlp.up_proj.scales'), 'mlp.up_proj', 'qqXq'],
  ['a doubtful tensor', without({ tensors: llama().tensors }, 'model.layers.3.input_'), 'input_layernorm', '###?'],
])('the map shows the loss of %s', async (_, model, module, cells) => {
  expect(rowsOf((await jsonOf(saved(model))).maps[0])[module]).toBe(cells);
});

test('a missing shard is a hole, but weights kept elsewhere are not', async () => {
  expect(await textOf(remove(saved(llama()), shardName(2, 3)))).toContain('X missing');
  expect(await textOf(remove(saved(llama()), ...[1, 2, 3].map((n) => shardName(n, 3))))).not.toContain('X missing');
});

test('hybrid layers have a letter a kind, and a tower has its own map after the language model', async () => {
  const { maps } = await jsonOf(
    saved(withTower(renamed({ tensors: llama().tensors }, /([13])\.self_attn/, '$1.mamba'))),
  );
  expect(maps.map(({ stack, kinds }) => [stack, kinds])).toEqual([
    ['model.layers', 'ABAB'],
    ['visual.blocks', 'AAAA'],
  ]);
  expect(rowsOf(maps[0])).toMatchObject({ 'mamba.*': '.#.#', 'self_attn.*': '#.#.' });
});

// biome-ignore format: the published config
const LLAMA_3_8B = llama({ hidden_size: 4096, intermediate_size: 14336, num_attention_heads: 32, num_key_value_heads: 8, num_hidden_layers: 32, vocab_size: 128256 });

test.each([
  ['none', LLAMA_3_8B],
  ['AWQ 4-bit', awq(LLAMA_3_8B, 128)],
  ['FP8', fp8(LLAMA_3_8B, 128)],
])('the parameters of Llama 3 8B under scheme %s', async (scheme, model) => {
  expect(await jsonOf(saved(model))).toMatchObject({
    scheme: expect.stringContaining(scheme),
    parameters: 8_030_261_248,
    layers: 32,
  });
});

test('parameters are not guessed behind pointers or under an unknown method', async () => {
  expect(await jsonOf(saved(llama(), { pointers: true }))).not.toHaveProperty('parameters');
  const unknown = await jsonOf(saved(configured(awq(llama()), { quantization_config: { quant_method: 'novel' } })));
  expect([unknown.scheme, unknown.parameters]).toEqual(['novel', undefined]);
});

test('128 layers with long names fit 100 columns', async () => {
  const model = renamed(llama({ num_hidden_layers: 128 }), 'input_layernorm', 'long_'.repeat(30));
  const text = await textOf(saved(without(model, 'model.layers.127.'), { pointers: true }));
  expect(widest(text)).toBe(100);
  expect(text).toMatch(/kind +A{63}X\n/);
});

test('a hole is drawn even where there are too many modules to draw them all', async () => {
  const names = [0, 1, 2, 3].flatMap((i) => Array.from({ length: 50 }, (_, j) => `model.layers.${i}.a${j}.weight`));
  const text = await textOf(saved(without(plus(llama(), ...names), 'model.layers.2.self_attn.q_proj')));
  expect(text).toMatch(/not drawn: \d+ more modules.*self_attn.q_proj +##X#/s);
});

test.each([
  ['a billion declared layers', configured(llama(), { num_hidden_layers: 1e9 })],
  ['layers.4000000000', plus(llama(), 'model.layers.4000000000.mlp.up_proj.weight')],
])('%s is uneventful', async (_, model) => {
  const text = await textOf(saved(model));
  expect(text).toContain('(not drawn: layers from 256)');
  expect(widest(text)).toBeLessThanOrEqual(100);
  expect(text.split('\n').length).toBeLessThan(60);
});

test('it says when the shards stood in for a broken index', async () => {
  expect(await textOf(write(saved(llama()), INDEX, '{'))).toContain(`Not shown: the index ${INDEX}, which is unusable`);
});
