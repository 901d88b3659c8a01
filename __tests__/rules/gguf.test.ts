import { renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { llama, pointerText } from '../../scripts/checkpoints.js';
import { REPOSITORY, startHub } from '../../scripts/hub-stand-in.js';
import { ggufFile, ggufLlama, ggufSplits, writeSparse } from '../../scripts/weight-files.js';
import { lint } from '../../src/index.js';
import { architectureName } from '../../src/rules/gguf/architecture-name.js';
import { embeddedTemplate } from '../../src/rules/gguf/embedded-template.js';
import { headerKeys } from '../../src/rules/gguf/header-keys.js';
import { splits } from '../../src/rules/gguf/splits.js';
import { tensorsAgainstKeys } from '../../src/rules/gguf/tensors-against-keys.js';
import { tokenList } from '../../src/rules/gguf/token-list.js';
import { testCheck } from '../support/checks.js';
import { remove, saved, scratch, write } from '../support/files.js';
import { cli, commit, findings, initRepository } from '../support/run.js';

const TEMPLATE = '{% for m in messages %}<|im_start|>{{ m.content }}<|im_end|>{% endfor %}';

function put(folder, name, model) {
  writeSparse(join(folder, name), ggufFile(model));
  return folder;
}
function inMemory(model) {
  const [head, zeros] = ggufFile(model);
  return { head, size: head.length + zeros };
}
const folderOf = (model) => ({ 'model.gguf': inMemory(model) });
const from = folderOf(ggufLlama());
const error = (name, model, subject, message) => ({ name, from: folderOf(model), subjects: [subject], message });
const warning = (...row) => ({ ...error(...row), severity: 'warning' });
const single = (model) => put(scratch(), 'model.gguf', model);
const part = (number, total = 3) => `m-Q8_0-0000${number}-of-0000${total}.gguf`;
const split = (parts = ggufSplits(ggufLlama(), 3)) =>
  parts.reduce((folder, model, i) => put(folder, part(i + 1, parts.length), model), scratch());
const withKeys = (keys, model = ggufLlama()) => ({ ...model, keys: { ...model.keys, ...keys } });
const withTensors = (shapes, model = ggufLlama()) => ({
  ...model,
  tensors: {
    ...model.tensors,
    ...Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, ['F32', shape]])),
  },
});
const lacking = (pattern, model = ggufLlama()) => ({
  ...model,
  tensors: Object.fromEntries(Object.entries(model.tensors).filter(([name]) => !pattern.test(name))),
});
function named(architecture, model = ggufLlama()) {
  const keys = Object.entries(model.keys).map(([key, value]) => [key.replace(/^llama/, architecture), value]);
  return { ...model, keys: { ...Object.fromEntries(keys), 'general.architecture': ['string', architecture] } };
}
const tokensWith = (id, text) => ['string', ggufLlama().keys['tokenizer.ggml.tokens'][1].with(id, text)];
const pathsIn = async (cwd, options = {}) => (await lint({ cwd, ...options })).checkpoints.map(({ path }) => path);
const said = async (folder) =>
  (await findings(folder)).map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
const fusedQkv = Object.fromEntries([0, 1, 2].map((i) => [`blk.${i}.attn_qkv.weight`, [128, 64]]));

const SOUND = [
  ['a tied head', lacking(/^output\.weight/)],
  [
    'biases, scales and rope factors',
    withTensors({ 'blk.0.attn_k.bias': [32], 'blk.0.attn_k.scale': [1], 'rope_freqs.weight': [8] }),
  ],
  ['fused attention', withTensors(fusedQkv, lacking(/attn_[qkv]\./))],
  ['an axis of one', withTensors({ 'output_norm.weight': [1, 64] })],
  ['sizes that differ by block', withKeys({ 'llama.feed_forward_length': ['i32', [96, 96, 32]] })],
  [
    'a block for further tokens that is not stored',
    named('glm4moe', withKeys({ 'llama.block_count': ['u32', 4], 'llama.nextn_predict_layers': ['u32', 1] })),
  ],
  [
    'such a block alone',
    named('qwen35', withKeys({ 'llama.nextn_predict_layers': ['u32', 1] }, lacking(/^blk\.[01]/))),
  ],
  [
    'a block that the keys leave without attention',
    named('deci', withKeys({ 'llama.attention.head_count': ['i32', [4, 0, 4]] }, lacking(/^blk\.1\.attn/))),
  ],
  [
    'no merges, where none are needed',
    withKeys({ 'tokenizer.ggml.model': ['string', 'llama'], 'tokenizer.ggml.merges': undefined }),
  ],
  ['a padding id of -1', withKeys({ 'tokenizer.ggml.padding_token_id': ['u32', 2 ** 32 - 1] })],
  [
    'a turn end that llama.cpp knows',
    withKeys({ 'tokenizer.chat_template': ['string', TEMPLATE], 'tokenizer.ggml.eos_token_id': ['u32', 5] }),
  ],
  [
    'a projector',
    { keys: { 'general.architecture': ['string', 'clip'] }, tensors: { 'v.blk.0.ln1.weight': ['F32', [4]] } },
  ],
  [
    'an image model',
    { keys: { 'general.architecture': ['string', 'flux'] }, tensors: { 'img_in.weight': ['F32', [4]] } },
  ],
  ['an adapter', withKeys({ 'general.type': ['string', 'adapter'] }, lacking(/ffn/))],
];

testCheck(tensorsAgainstKeys, {
  from,
  valid: SOUND.map(([name, model]) => ({ name, from: folderOf(model) })),
  invalid: [
    error('a missing tensor', lacking(/^blk\.1\.ffn_up/), 'missing', /blk.1.ffn_up.weight is missing/),
    error('a tensor missing from every block', lacking(/attn_v/), 'missing', /blk.\{0..2\}.attn_v.weight are missing/),
    warning(
      'a missing tensor in a hybrid',
      named('qwen35', lacking(/^blk\.1\.ffn_up/)),
      'missing',
      /blk.1.ffn_up.weight is missing/,
    ),
    warning(
      'an odd shape in a hybrid',
      named('qwen35', withTensors({ 'blk.2.ffn_norm.weight': [32] }, ggufLlama({ blocks: 4 }))),
      'odd shapes',
      /\[32\], but \[64\] in every other/,
    ),
    error('a head that the architecture never reads', named('gemma'), 'unused', /gemma has no use for output.weight/),
    error('a missing block', lacking(/^blk\.1\./), 'blocks', /block_count is 3, but the model holds blk.\{0,2\}/),
    error('a block too many', withKeys({ 'llama.block_count': ['u32', 2] }), 'blocks', /block_count is 2/),
    error(
      'four billion blocks',
      withKeys({ 'llama.block_count': ['u32', 4e9] }),
      'blocks',
      /block_count is 4000000000/,
    ),
    error(
      "another architecture's tensor",
      withTensors({ 'blk.0.attn_q_norm.weight': [16] }),
      'unused',
      /no use for blk.0.attn_q_norm/,
    ),
    error(
      'wrong heads',
      withKeys({ 'llama.attention.head_count_kv': ['u32', 4] }),
      'shapes',
      /\[32, 64\], but llama.attention.head_count_kv 4.* it \[64, 64\] \(likewise 5/,
    ),
    error(
      'a padded embedding',
      named('qwen35', withTensors({ 'token_embd.weight': [48, 64] })),
      'shapes',
      /a token list of 40/,
    ),
  ],
});

testCheck(architectureName, {
  from,
  invalid: [
    error(
      'no architecture',
      withKeys({ 'general.architecture': undefined }),
      'architecture',
      /no general.architecture/,
    ),
    warning('an unknown architecture', named('constructor'), 'architecture', /architecture "constructor"/),
  ],
});

testCheck(headerKeys, {
  from,
  invalid: [
    error(
      'an absent key',
      withKeys({ 'llama.attention.layer_norm_rms_epsilon': undefined }),
      'absent keys',
      /the header has no llama.attention.layer_norm_rms/,
    ),
    error('absent merges', withKeys({ 'tokenizer.ggml.merges': undefined }), 'absent keys', /no tokenizer.ggml.merges/),
    error('a signed count', withKeys({ 'llama.block_count': ['i32', 3] }), 'values', /block_count is i32, not u32/),
    error(
      'a short list of sizes',
      withKeys({ 'llama.feed_forward_length': ['i32', [96]] }),
      'values',
      /1 item for 3 blocks/,
    ),
    error(
      'too few token types',
      withKeys({ 'tokenizer.ggml.token_type': ['i32', [1]] }),
      'values',
      /1 item for 40 tokens/,
    ),
    warning(
      'an unknown tokenizer',
      withKeys({ 'tokenizer.ggml.model': ['string', 'new'] }),
      'tokenizer',
      /tokenizer "new"/,
    ),
  ],
});

testCheck(tokenList, {
  from,
  invalid: [
    error(
      'a token twice',
      withKeys({ 'tokenizer.ggml.tokens': tokensWith(9, 'tok0') }),
      'tokens',
      /"tok0" as both 2 and 9/,
    ),
    error(
      'an end beyond the tokens',
      withKeys({ 'tokenizer.ggml.eos_token_id': ['u32', 40] }),
      'tokenizer.ggml.eos_token_id',
      /eos_token_id is 40/,
    ),
    warning(
      'a start beyond the tokens',
      withKeys({ 'tokenizer.ggml.bos_token_id': ['u32', 40] }),
      'tokenizer.ggml.bos_token_id',
      /bos_token_id is 40/,
    ),
  ],
});

testCheck(embeddedTemplate, {
  from,
  invalid: [
    warning(
      'a cut template',
      withKeys({ 'tokenizer.chat_template': ['string', TEMPLATE.slice(0, -12)] }),
      'tokenizer.chat_template',
      /in tokenizer.chat_template/,
    ),
    warning(
      'a slip in the template',
      withKeys({ 'tokenizer.chat_template': ['string', TEMPLATE.replace('content', 'contnet')] }),
      'tokenizer.chat_template chat',
      /contnet stands where content seems meant/,
    ),
    warning(
      'a turn end that stops nothing',
      withKeys({
        'tokenizer.ggml.tokens': ['string', tokensWith(9, '<|end_of_turn|>')[1].with(1, '</s>')],
        'tokenizer.chat_template': ['string', TEMPLATE.replace('im_end', 'end_of_turn')],
      }),
      'end',
      /ends a turn with 9 \("<\|end_of_turn\|>"\)/,
    ),
  ],
});

test('an unknown ggml type is one warning', async () => {
  expect(await said(single(ggufLlama({ dtype: 'FORK' })))).toEqual([
    expect.stringMatching(/^warning invalid-shard: .*unknown ggml type 140/),
  ]);
});

test.each([
  ['a Llama', 'loads', ggufLlama()],
  ['a missing tensor', 'fails', lacking(/attn_v/)],
  ['an architecture outside the table', 'unknown', named('qwen35')],
  ['an unknown architecture', 'unknown', named('novel')],
])('the verdict for %s is "%s"', async (_, status, model) => {
  expect((await lint({ cwd: single(model) })).checkpoints[0].targets).toMatchObject([{ status }]);
});

describe('splits', () => {
  const [first, second, third] = ggufSplits(ggufLlama(), 3);
  const pointer = pointerText('a'.repeat(64), 5000);

  const folderWith = (...parts) => Object.fromEntries(parts.map((model, i) => [part(i + 1), inMemory(model)]));

  testCheck(splits, {
    from: folderWith(first, second, third),
    invalid: [
      ['swapped', folderWith(first, third, second), /^m-Q8_0-00002-of-00003.gguf is split 3 of 3/],
      ['from another count', folderWith(first, ggufSplits(ggufLlama(), 4)[1], third), /is split 2 of 4/],
      ['a whole model among them', folderWith(first, ggufLlama(), third), /named as a split but is none/],
      [
        'overlapping',
        folderWith(first, withTensors({ 'output_norm.weight': [64] }, second), third),
        /both hold output_norm/,
      ],
      [
        'with a gap',
        folderWith(first, lacking(/ffn_up/, second), third),
        /^the splits hold 28 tensors, but .* says 30/,
      ],
      ['unnumbered', folderOf(first), /^model.gguf is split 1 of 3/],
    ].map(([name, from, message]) => ({ name, from, message, subjects: ['splits'] })),
  });

  test('that were all renamed give one error', async () => {
    const folder = split();
    for (const i of [1, 2, 3]) renameSync(join(folder, part(i)), join(folder, `m.part${i}.gguf`));
    expect(await said(folder)).toEqual([expect.stringContaining('m.part1.gguf is split 1 of 3')]);
  });

  test('are one checkpoint, which any of them stands for', async () => {
    expect(await said(split())).toEqual([]);
    expect(await pathsIn(split(), { paths: [part(2)] })).toEqual([part(1)]);
  });

  test.each([
    ['absent', () => remove(split(), part(2)), /^error missing-shard: 1 of 3 shards does not exist: m-Q8_0-00002/],
    ['the first absent', () => remove(split(), part(1)), /^error missing-shard/],
    [
      'absent behind pointers',
      () => write(write(scratch(), part(1), pointer), part(3), pointer),
      /^error missing-shard/,
    ],
  ])('%s', async (_, build, finding) => {
    expect(await said(build())).toEqual([expect.stringMatching(finding)]);
  });
});

test('each quantization is a checkpoint, beside the safetensors or with a config that it does not use', async () => {
  const folder = put(
    put(saved(llama()), 'model.Q8_0.gguf', ggufLlama()),
    'model.F16.gguf',
    ggufLlama({ dtype: 'F16' }),
  );
  expect(await pathsIn(folder)).toEqual(['model.safetensors.index.json', 'model.F16.gguf', 'model.Q8_0.gguf']);
  expect(await pathsIn(write(single(ggufLlama()), 'config.json', llama().config))).toEqual(['model.gguf']);
});

test('in git, a change touches only its own quantization', async () => {
  const folder = put(put(initRepository(scratch()), 'a.gguf', ggufLlama()), 'b.gguf', lacking(/ffn_up/));
  const base = commit(folder);
  put(folder, 'a.gguf', ggufLlama({ blocks: 2 }));
  commit(folder);
  truncateSync(join(folder, 'a.gguf'), 5);
  const { checkpoints } = await lint({ cwd: folder, rev: 'HEAD', base });
  expect(checkpoints).toMatchObject([{ path: 'a.gguf', findings: [] }]);
  expect(checkpoints[0].change.changes.map(({ summary }) => summary)).toContain('3 layers to 2');
});

test('on the Hub, a cut split shows from range reads', async () => {
  const folder = split();
  truncateSync(join(folder, part(3)), 9000);
  const hub = await startHub(folder);
  const { status, stdout } = await cli(scratch(), [`hf://${REPOSITORY}`], { HF_ENDPOINT: hub.url }).finally(hub.close);
  expect([status, stdout]).toEqual([1, expect.stringContaining(`${part(3)} is cut short by`)]);
});

test('inspect shows the mix of types, and a missing tensor', async () => {
  const model = lacking(/blk\.1\.ffn_up/, ggufLlama({ width: 256, inner: 256, dtype: 'Q4_K' }));
  model.tensors['output.weight'][0] = 'Q8_0';
  const { stdout } = await cli(single(model), ['inspect', '.']);
  expect(stdout).toMatch(
    /architecture +llama\n.*scheme +Q4_K\n +dtypes +Q4_K 632.4 kB, Q8_0 10.9 kB, F32 7.2 kB\n.*vocabulary +40/s,
  );
  expect(stdout).toMatch(/ffn_up +#X#/);
});

test('diff compares types and keys; fix has nothing to do', async () => {
  const longer = withKeys({ 'llama.context_length': ['u32', 256] });
  const folder = put(single(ggufLlama({ dtype: 'F16' })), 'q.gguf', longer);
  const { stdout } = await cli(folder, ['diff', 'model.gguf', 'q.gguf']);
  expect(stdout).toMatch(/quantization: none to Q8_0.*key llama.context_length: 128 to 256/s);
  expect(await cli(split(), ['fix', '.'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('need no index'),
  });
});

test('diff against the source model compares the figures, and says that it cannot compare names', async () => {
  const { stdout } = await cli(scratch(), ['diff', saved(llama()), single(ggufLlama())]);
  expect(stdout).toMatch(/4 layers to 3.*GGUF has names of its own/s);
  expect(stdout).not.toMatch(/unrelated|removed|architecture/);
});

test('a quantization that was removed is reported, though another changed', async () => {
  const folder = put(put(initRepository(scratch()), 'a.Q4.gguf', ggufLlama()), 'a.Q8.gguf', ggufLlama());
  const base = commit(folder);
  commit(put(remove(folder, 'a.Q8.gguf'), 'a.Q4.gguf', ggufLlama({ blocks: 2 })));
  expect((await lint({ cwd: folder, rev: 'HEAD', base })).removed).toEqual(['a.Q8.gguf']);
});

test('a GGUF file does not answer for a broken tokenizer.json beside it, which llama.cpp never reads', async () => {
  const folder = single(ggufLlama());
  for (const name of ['tokenizer.json', 'tokenizer_config.json', 'preprocessor_config.json']) write(folder, name, '{');
  expect(await findings(folder)).toEqual([]);
});
