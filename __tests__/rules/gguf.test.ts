import { renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { llama, pointerText } from '../../scripts/checkpoints.js';
import { REPOSITORY, startHub } from '../../scripts/hub-stand-in.js';
import { ggufFile, ggufLlama, ggufSplits, writeSparse } from '../../scripts/weight-files.js';
import { compile } from '../../src/data/expression.js';
import { ggufArchitecture } from '../../src/data/gguf.js';
import { featureNames } from '../../src/data/releases.js';
import { lint } from '../../src/index.js';
import { architectureName } from '../../src/rules/gguf/architecture-name.js';
import { embeddedTemplate } from '../../src/rules/gguf/embedded-template.js';
import { headerKeys } from '../../src/rules/gguf/header-keys.js';
import { readerLimits } from '../../src/rules/gguf/reader-limits.js';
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

function mamba(shapes = {}) {
  const sizes = { conv_kernel: 4, inner_size: 128, state_size: 16, time_step_rank: 8 };
  const keys = Object.entries(sizes).map(([key, size]) => [`llama.ssm.${key}`, ['u32', size]]);
  const block = {
    'ssm_in.weight': [256, 64],
    'ssm_conv1d.weight': [128, 4],
    'ssm_conv1d.bias': [128],
    'ssm_x.weight': [40, 128],
    'ssm_dt.weight': [128, 8],
    'ssm_dt.bias': [128],
    ssm_a: [128, 16],
    ssm_d: [128],
    'ssm_out.weight': [64, 128],
    ...shapes,
  };
  const tensors = Object.fromEntries(Object.entries(block).map(([name, shape]) => [`blk.0.${name}`, shape]));
  const norms = lacking(/ffn|attn_[qkvo]/, ggufLlama({ blocks: 1 }));
  return named('mamba', withKeys(Object.fromEntries(keys), withTensors(tensors, norms)));
}
const EXPERTS = { gate_inp: [4, 64], up_exps: [4, 96, 64], down_exps: [4, 64, 96] };
const withExperts = withTensors(
  Object.fromEntries(
    [0, 1, 2].flatMap((i) => Object.entries(EXPERTS).map(([name, shape]) => [`blk.${i}.ffn_${name}.weight`, shape])),
  ),
  lacking(/ffn_(up|gate|down)/),
);
const withTemplate = (part) => withKeys({ 'tokenizer.chat_template': ['string', TEMPLATE + part] });
const asSentencePiece = (keys) => withKeys({ 'tokenizer.ggml.model': ['string', 'llama'], ...keys });
const withFiveAxes = (name) => ({
  keys: { 'general.architecture': ['string', name] },
  tensors: { a: ['F32', [1, 1, 1, 1, 2]] },
});
const inF16 = (name, model = ggufLlama()) => ({
  ...model,
  tensors: { ...model.tensors, [name]: ['F16', model.tensors[name][1]] },
});

const SOUND = [
  ['a tied head', lacking(/^output\.weight/)],
  [
    'biases, scales and rope factors',
    withTensors({ 'blk.0.attn_k.bias': [32], 'blk.0.attn_k.scale': [1], 'rope_freqs.weight': [8] }),
  ],
  ['fused attention', withTensors(fusedQkv, lacking(/attn_[qkv]\./))],
  ['an axis of one', withTensors({ 'output_norm.weight': [1, 64] })],
  [
    'sizes that differ by block',
    named('deci', withKeys({ 'llama.feed_forward_length': ['i32', [96, 96, 0]] }, lacking(/^blk\.2\.ffn/))),
  ],
  ['a Mamba', mamba()],
  [
    'a block for further tokens alone',
    named('glm4', withKeys({ 'llama.nextn_predict_layers': ['u32', 1] }, lacking(/^blk\.[01]/))),
  ],
  [
    'a block that the keys leave without attention',
    named(
      'deci',
      withKeys(
        { 'llama.attention.head_count': ['i32', [4, 0, 4]], 'llama.attention.head_count_kv': ['i32', [2, 0, 2]] },
        lacking(/^blk\.1\.attn/),
      ),
    ),
  ],
  [
    'no merges, where none are needed',
    withKeys({ 'tokenizer.ggml.model': ['string', 'bert'], 'tokenizer.ggml.merges': undefined }),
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
    error(
      'a turned convolution',
      mamba({ 'ssm_conv1d.weight': [4, 128] }),
      'shapes',
      /conv_kernel 4 make it \[128, 4\]/,
    ),
    error(
      'experts that only the keys have',
      withKeys(
        { 'llama.expert_count': ['u32', 4], 'llama.expert_used_count': ['u32', 2] },
        lacking(/ffn_(up|gate|down)/),
      ),
      'missing',
      /ffn_down_exps/,
    ),
    error(
      'a size that is left out',
      withKeys({ 'llama.feed_forward_length': undefined }),
      'shapes',
      /the absence of llama.feed_forward_length makes it \[0, 64\]/,
    ),
    error('a value head', withTensors({ 'v_head.summary.weight': [1, 64] }), 'unused', /no use for v_head/),
    error('a norm in F16', inF16('output_norm.weight'), 'types', /output_norm.weight is in half precision/),
    warning(
      'a name that a later release may read',
      named('mistral3', withTensors({ 'blk.0.ffn_norm_ada_up.weight': [64, 32] })),
      'unused',
      /no use for blk.0.ffn_norm_ada_up/,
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
    error('a padded embedding', withTensors({ 'token_embd.weight': [48, 64] }), 'shapes', /a token list of 40/),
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

testCheck(readerLimits, {
  from,
  valid: [{ name: 'a file for another program', from: folderOf(withFiveAxes('flux')) }],
  invalid: [
    error('five axes', withFiveAxes('clip'), 'reader', /a has more than 4 axes/),
    error('a long name', withTensors({ ['n'.repeat(64)]: [1] }, withFiveAxes('clip')), 'reader', /more than 63 bytes/),
    error('an empty key', withKeys({ '': ['u32', 1] }), 'reader', /a key has no name/),
  ],
});

testCheck(headerKeys, {
  from,
  valid: [
    {
      name: 'a pre-tokenizer that is not read',
      from: folderOf(withKeys({ 'tokenizer.ggml.model': ['string', 'bert'], 'tokenizer.ggml.pre': ['string', 'x'] })),
    },
  ],
  invalid: [
    error(
      "a key of the architecture's",
      withKeys({ 'mamba.ssm.conv_kernel': undefined }, mamba()),
      'absent keys',
      /conv_kernel/,
    ),
    error(
      'three sections of four',
      named('qwen2vl', withKeys({ 'llama.rope.dimension_sections': ['i32', [2, 3, 3]] })),
      'values',
      /has 3 items, not 4/,
    ),
    error(
      'a rotary size that is not the head',
      withKeys({ 'llama.rope.dimension_count': ['u32', 8] }),
      'values',
      /make it 16/,
    ),
    warning(
      'a list that later releases take',
      withKeys({ 'llama.expert_count': ['u32', 4], 'llama.expert_used_count': ['i32', [2, 4, 2]] }, withExperts),
      'lists',
      /each block/,
    ),
    warning(
      'an unknown pre-tokenizer',
      withKeys({ 'tokenizer.ggml.pre': ['string', 'mine'] }),
      'pre-tokenizer',
      /"mine"/,
    ),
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
    error('byte-level tokens as SentencePiece', asSentencePiece(), 'byte tokens', /a prompt with a space/),
    warning(
      'no bytes to fall back on',
      asSentencePiece({ 'tokenizer.ggml.tokens': tokensWith(9, '▁') }),
      'byte tokens',
      /a newline/,
    ),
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
  valid: [
    { name: 'a lacking filter that no plain chat reaches', from: folderOf(withTemplate('{{ tools|count if tools }}')) },
    { name: 'a remainder', from: folderOf(withTemplate('{% set a = 3 % 2 %}')) },
  ],
  invalid: [
    ...[
      ['{% set a = messages|count %}', /the filter count on list values/],
      ["{% set a = '%s' % 'a' %}", /"%" between string and string/],
      ["{% set a = 'ab'.find('b') %}", /the method find/],
      ['{% if tools %}{% with a = 1 %}{% endwith %}{% endif %}', /uses \{% with %\}/],
      ['{% if tools %}{% raw %}a{% endraw %}{% endif %}', /uses \{% raw %\}/],
      ["{% set a = '\\u00e9' %}", /the escape \\u/],
    ].map(([part, message]) => error(part, withTemplate(part), 'tokenizer.chat_template features', message)),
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
  ['a Mamba', 'loads', mamba()],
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

test('diff names a quantization by its file type', async () => {
  const mixed = withKeys({ 'general.file_type': ['u32', 15] });
  const { stdout } = await cli(put(single(ggufLlama()), 'q.gguf', mixed), ['diff', 'model.gguf', 'q.gguf']);
  expect(stdout).toContain('quantization: Q8_0 to Q4_K_M');
});

test('every formula of the tables compiles', () => {
  const formulas = featureNames('llama.cpp', 'architecture').flatMap((name) => {
    const { keys, tensors } = ggufArchitecture(name);
    const rows = [...keys.values(), ...tensors.values()];
    return rows.flatMap(({ types: _, ...row }) => Object.values(row).flat()).filter((text) => text !== true);
  });
  expect(formulas.length).toBeGreaterThan(1000);
  for (const text of formulas) compile(text);
});

test('diff compares types and keys; fix has nothing to do', async () => {
  const longer = withKeys({ 'llama.context_length': ['u32', 256] });
  const folder = put(single(ggufLlama({ dtype: 'F16' })), 'q.gguf', longer);
  const { stdout } = await cli(folder, ['diff', 'model.gguf', 'q.gguf']);
  expect(stdout).toMatch(/quantization: none to Q8_0.*key llama.context_length: 128 to 256/s);
  expect(await cli(split(), ['fix', '.'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Nothing to change'),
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

test('a finding over several keys lists them, so that a baseline accepts no more', async () => {
  const keys = { 'llama.context_length': undefined, 'llama.attention.layer_norm_rms_epsilon': undefined };
  const { checkpoints } = await lint({ paths: [single(withKeys(keys))] });
  expect(checkpoints[0].findings[0].items.toSorted()).toEqual(Object.keys(keys).sort());
});
