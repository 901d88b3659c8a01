import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { awq, fp8, INDEX, llama, moe, shardName, without, writeCheckpoint } from '../../scripts/checkpoints.js';
import { diff as command } from '../../src/cli/tools.js';
import { diff } from '../../src/commands/diff.js';
import { changeLines } from '../../src/report/wording.js';
import { editJson, editText, remove, saved, scratch, write } from '../support/files.js';
import { configured, fusedMoe, mapped, plus, renamed, withTower } from '../support/models.js';

const linesOf = async (a, b) => changeLines(await diff(a, b));
const deep = llama({ num_hidden_layers: 32 });
const cast = (model) => mapped(model, (name, [, shape]) => [name, ['F32', shape]]);

// biome-ignore format: one row a case
const CASES = [
  ['nothing', llama(), llama(), ['same tensor names, shapes, dtypes and shards']],
  ['quantizing', deep, awq(deep), ['quantization: none to AWQ 4-bit', '224 modules now AWQ', 'config quantization_config: absent to set']],
  ['dequantizing', awq(llama()), llama(), ['quantization: AWQ 4-bit to none', '28 modules now unquantized (was AWQ)', 'config quantization_config: set to absent']],
  ['another group size', awq(llama()), awq(llama(), 16), ['28 modules now AWQ with other settings', 'config quantization_config.group_size: 32 to 16']],
  ['a lost companion', awq(llama()), without(awq(llama()), /1.mlp.up_proj.scales/), ['1 tensor removed: model.layers.1.mlp.up_proj.scales']],
  ['a new prefix', llama(), renamed(llama(), /^/, '_orig_mod.'), ['39 tensors renamed: * to _orig_mod.*']],
  ['a changed prefix', llama(), renamed(llama(), 'model.', 'model.language_model.'), ['38 tensors renamed: model.* to model.language_model.*']],
  ['a wrapper in every layer', llama(), renamed(llama(), /\.\d\./, '$&inner.'), ['36 tensors renamed: model.layers.N.* to model.layers.N.inner.*']],
  ['one misspelt name', llama(), renamed(llama(), 'tokens', 'token'), ['1 tensor removed: model.embed_tokens.weight', '1 tensor added: model.embed_token.weight']],
  ['pruned layers', deep, llama({ num_hidden_layers: 24 }), ['32 layers to 24', '72 tensors removed: model.layers.{24..31}.*', 'config num_hidden_layers: 32 to 24']],
  ['pruned experts', moe({ n_routed_experts: 8 }), moe(), ['8 experts to 4', '36 tensors removed: model.layers.{1..3}.mlp.experts.{4..7}.*', '3 tensors from [8] to [4]: model.layers.{1..3}.mlp.gate.e_score_correction_bias', '3 tensors from [8, 64] to [4, 64]: model.layers.{1..3}.mlp.gate.weight', 'config n_routed_experts: 8 to 4']],
  ['a larger vocabulary', llama(), llama({ vocab_size: 100 }), ['2 tensors from [96, 64] to [100, 64]: lm_head.weight and model.embed_tokens.weight', 'config vocab_size: 96 to 100']],
  ['a cast', llama(), cast(llama()), ['39 tensors from BF16 to F32']],
  ['a dropped tower', withTower(), without(withTower(), 'visual.'), ['9 tensors removed: visual.*']],
  ['fused experts', moe(), fusedMoe(), ['experts now fused, 36 tensors to 6: model.layers.{1..3}.mlp.experts.{down_proj,gate_up_proj}']],
  ['split experts', fusedMoe(), moe(), ['experts now numbered, 6 tensors to 36: model.layers.{1..3}.mlp.experts.{0..3}.{down_proj,gate_proj,up_proj}.weight']],
  ['new modules in an old one', llama(), renamed(llama(), /(mlp\.\w+)_proj/, '$1'), ['12 tensors removed: model.layers.{0..3}.mlp.{down_proj,gate_proj,up_proj}.weight', '12 tensors added: model.layers.{0..3}.mlp.{down,gate,up}.weight']],
  ['what every save rewrites', llama(), configured(llama(), { transformers_version: '5.0.0', rope_scaling: null }), ['same tensor names, shapes, dtypes and shards']],
  ['a long list', llama({ kinds: Array(30).fill('full') }), llama({ kinds: Array(20).fill('full') }), ['config kinds: 30 items to 20 items']],
  ['a lost config', llama(), { ...llama(), config: undefined }, ['config.json removed', 'tokenizer removed', '1 file removed: tokenizer_config.json']],
];

test.each(CASES)('%s', async (_, before, after, expected) => {
  const lines = await linesOf(saved(before), saved(after));
  expect(lines.filter((line) => !line.startsWith('size: '))).toEqual(expected);
});

test.each([false, true])('resharding alone is one line (pointers: %s)', async (pointers) => {
  const [a, b] = [4, 2].map((shards) => saved(llama(), { shards, pointers }));
  expect(await linesOf(a, b)).toEqual(['same tensors, 4 shards to 2']);
});

test('a rename alone is one line, though the headers grow', async () => {
  expect(await linesOf(saved(llama()), saved(renamed(llama(), /^/, 'base_model.model.')))).toHaveLength(1);
});

test('behind pointers a cast shows in the size, and the tensors are not called the same', async () => {
  const result = await diff(saved(llama(), { pointers: true }), saved(cast(llama()), { pointers: true, shards: 2 }));
  expect(changeLines(result)).toEqual(['3 shards to 2', expect.stringMatching(/^size: 32\d\.\d kB to 64\d\.\d kB$/)]);
  expect(result.skipped).toEqual(['shapes and dtypes, where a header was not read']);
});

test('new object ids are new content', async () => {
  const [a, b] = ['pt', 'np'].map((format) => saved(llama(), { pointers: true, metadata: { format } }));
  expect(await linesOf(a, b)).toEqual(['new content in 3 of 3 shards']);
});

// biome-ignore format: one row a case
test.each([
  [`1 shard now missing: ${shardName(2, 3)}`, (folder) => remove(folder, shardName(2, 3))],
  [`1 shard now damaged: ${shardName(2, 3)}`, (folder) => write(folder, shardName(2, 3), '<html>')],
  ['1 tensor now stored but not in the index: lm_head.weight', (folder) => editJson(folder, INDEX, (index) => delete index.weight_map['lm_head.weight'])],
  ['1 tensor listed in another shard: lm_head.weight', (folder) => editJson(folder, INDEX, (index) => Object.assign(index.weight_map, { 'lm_head.weight': shardName(1, 3) }))],
])('%s', async (line, damage) => {
  expect(await linesOf(saved(llama()), damage(saved(llama())))).toContain(line);
});

test('a few names that end alike do not make two models a rename', async () => {
  const modules = ['input_layernorm', 'attention.qkv', 'attention.dense', 'ffn.fc1', 'ffn.fc2'];
  const other = plus({ tensors: {} }, ...[0, 1, 2, 3].flatMap((i) => modules.map((name) => `h.${i}.${name}.weight`)));
  expect((await linesOf(saved(llama()), saved(other))).slice(1, 4)).toEqual([
    'unrelated models: 0 tensors in common',
    '39 tensors removed: model.* and lm_head.weight',
    '20 tensors added: h.*',
  ]);
});

test('thousands of changed tensors fit a screen', async () => {
  const [a, b] = [
    moe({ num_hidden_layers: 20, n_routed_experts: 48 }),
    moe({ num_hidden_layers: 16, n_routed_experts: 32, hidden_size: 32 }),
  ];
  const lines = await linesOf(saved(fp8(a)), saved(fp8(renamed(b, /^/, 'language_model.'))));
  expect(lines.length).toBeLessThan(18);
  expect(lines.filter((line) => line.length > 140)).toEqual([]);
});

test('the command writes text, JSON and Markdown, in which names stay text', async () => {
  const cwd = scratch();
  writeCheckpoint(`${cwd}/a`, llama());
  writeCheckpoint(`${cwd}/b`, plus(llama(), '\u001b[2J<b>@team'));
  const [text, json, markdown] = await Promise.all(
    ['text', 'json', 'markdown'].map((format) => command(['a', 'b', '--format', format], cwd)),
  );
  expect(text).toEqual({ status: 0, output: expect.stringContaining('  1 tensor added: \\u001b[2J<b>@team\n') });
  expect(JSON.parse(json.output)).toMatchObject({
    version: 1,
    before: { path: `a/${INDEX}`, tensors: 39 },
    after: { tensors: 40 },
    changes: expect.arrayContaining([expect.objectContaining({ kind: 'added', names: ['\u001b[2J<b>@team'] })]),
  });
  expect(markdown.output).toContain('1 tensor added');
  expect(markdown.output).not.toContain('\u001b');
});

test('a folder of several checkpoints, or one that cannot be read, is an error', async () => {
  const cwd = scratch();
  for (const name of ['a', 'b']) writeCheckpoint(`${cwd}/${name}`, llama(), { pointers: true });
  await expect(diff('.', 'a', { cwd })).rejects.toThrow(`name one of a/${INDEX} and b/${INDEX}`);
  write(cwd, `b/${INDEX}`, '{');
  await expect(diff('a', 'b', { cwd })).rejects.toThrow(`cannot compare b/${INDEX}`);
});

test('a shard that is a dangling link is missing', async () => {
  const after = remove(saved(llama()), shardName(2, 3));
  symlinkSync('nowhere', join(after, shardName(2, 3)));
  expect(await linesOf(saved(llama()), after)).toContainEqual(expect.stringContaining('1 shard now missing'));
});

test('Infinity in a config is shown as it is written', async () => {
  const [before, after] = [0, 1].map(() => saved(llama({ time_step_limit: [0, 5] })));
  editText(after, 'config.json', (text) => text.replace(/\b5\b/, 'Infinity'));
  expect(await linesOf(before, after)).toContain('config time_step_limit: [0,5] to [0,Infinity]');
});
