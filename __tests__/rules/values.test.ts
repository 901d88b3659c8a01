import { mkdirSync, readFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awq, fp8, llama, moe, quantized, shardName, writeCheckpoint, writeShard } from '../../scripts/checkpoints.js';
import { ggufFile, ggufLlama, legacyTorchFile, torchFile, writeSparse } from '../../scripts/weight-files.js';
import { readChecksums } from '../../src/formats/checksums.js';
import { lint } from '../../src/index.js';
import { saved, scratch, write } from '../support/files.js';
import { configured, having } from '../support/models.js';
import { bnb4, bnbConfig, LAYOUTS, modelIn } from '../support/quantized.js';
import { cli, commit, initRepository, verdicts } from '../support/run.js';
import { objectPath, toPointers } from '../support/servers.js';
import { deeply, edited, filled, savedWith, sha256Of, zeros } from '../support/values.js';

const put =
  (hex, index = 0) =>
  (bytes) =>
    bytes.write(hex, (index * hex.length) / 2, 'hex');
const NAN = put('c07f', 3 * 128 + 5);
const ONE_FILE = { shards: 1, index: null, nameOf: () => 'model.safetensors' };
const scanned = async (model, edits, options = undefined) => deeply(await savedWith(model, edits, options));
const NOT_FINITE = ['error weights'];

describe('non-finite-values', () => {
  test('names the tensor, the count and the place, and only with --deep', async () => {
    const folder = await savedWith(llama(), { '1.mlp.down': NAN });
    expect((await deeply(folder)).findings).toMatchObject([
      {
        message: expect.stringContaining('model.layers.1.mlp.down_proj.weight holds 1 NaN value, at [3, 5]'),
        tensors: ['model.layers.1.mlp.down_proj.weight'],
        file: 'model.safetensors.index.json',
      },
    ]);
    expect(await verdicts(folder)).not.toContain('error non-finite-values');
  });

  test('many tensors are one finding', async () => {
    const { findings } = await scanned(llama(), { down_proj: NAN, lm_head: put('807f80ff') });
    expect(findings).toMatchObject([
      { message: expect.stringContaining('5 tensors hold 4 NaN and 2 infinite values') },
    ]);
  });

  test.each([
    ['minus infinity in a mask', 'attn.masked_bias', '80ff', []],
    ['infinity in a mask', 'attn.masked_bias', '807f', NOT_FINITE],
    ['NaN in a mask', 'causal_mask', 'c07f', NOT_FINITE],
    ['minus infinity in a bias', 'q_proj.bias', '80ff', NOT_FINITE],
    ['infinity as a limit', 'linear.input_max', '807f', []],
    ['infinity in another buffer', 'best_loss', '807f', ['warning buffers']],
  ])('%s', async (_, name, hex, expected) => {
    expect((await scanned(having(llama(), { [name]: [8] }), { [`^${name}`]: put(hex) })).verdicts).toEqual(expected);
  });

  test('packed bits under a float dtype are no values', async () => {
    const model = modelIn(LAYOUTS['bitsandbytes stored as BF16']);
    expect((await scanned(model, { 'proj.weight$': put('ffff') })).verdicts).toEqual([]);
    expect((await scanned(model, { absmax: put('ffffffff') })).verdicts).toEqual(NOT_FINITE);
  });

  test.each([
    ['embed_tokens', 90, false, []],
    ['embed_tokens', 89, false, NOT_FINITE],
    ['embed_tokens', 90, true, NOT_FINITE],
    ['lm_head', 90, false, NOT_FINITE],
  ])('in %s, row %d with 90 tokens, tied: %s', async (name, row, tie_word_embeddings, expected) => {
    const folder = await savedWith(llama({ tie_word_embeddings }), { [name]: put('c07f', row * 64) });
    const vocab = Object.fromEntries(Array.from({ length: 90 }, (_, id) => [`t${id}`, id]));
    write(folder, 'tokenizer_config.json', {});
    write(folder, 'tokenizer.json', { added_tokens: [], model: { type: 'BPE', vocab, merges: [] } });
    expect((await deeply(folder)).verdicts).toEqual(expected);
  });

  test.each([
    ['pytorch_model.bin', torchFile(llama().tensors), '1.mlp.down', '1 NaN value'],
    ['pytorch_model.bin', legacyTorchFile(llama().tensors), '1.mlp.down', '1 NaN value'],
    ['model.gguf', ggufFile(ggufLlama()), '1.ffn_down', '1 NaN block scale, at [0, 0]'],
  ])('in %s', async (name, chunks, tensor, text) => {
    const folder = write(scratch(), 'config.json', llama().config);
    writeSparse(join(folder, name), chunks);
    expect(await deeply(await filled(folder))).toMatchObject({ findings: [], skipped: [] });
    expect((await deeply(await edited(folder, { [tensor]: put('ff7f') }))).findings).toMatchObject([
      {
        file: name,
        message: expect.stringContaining(`${tensor}${name.endsWith('bin') ? '_proj' : ''}.weight holds ${text}`),
      },
    ]);
  });
});

describe('zeroed-values', () => {
  const HOLE = ['error hole in model.safetensors'];
  const rows =
    (from, to, rowBytes = 128) =>
    (bytes) =>
      bytes.fill(0, from * rowBytes, to * rowBytes);
  const columns =
    (kept, rowBytes = 128) =>
    (bytes) => {
      for (let at = 0; at < bytes.length; at += rowBytes) bytes.fill(0, at + kept(at / rowBytes), at + rowBytes);
    };
  const last = (length) => (_, file) => file.fill(0, file.length - length);

  test.each([
    ['a tail within the last tensor', { lm_head: last(1000) }, HOLE],
    ['a tail over many tensors', { lm_head: last(100_001) }, HOLE],
    ['nothing but zeros', { '': zeros }, HOLE],
    ['a page in the middle', { '1.mlp.up': (bytes) => bytes.fill(0, 1000, 5096) }, HOLE],
    [
      'zeros that end with a row',
      { '1.mlp.up': (bytes) => bytes.fill(0, 1000, 5120) },
      ['warning hole in model.safetensors'],
    ],
    ['an embedding of negative zeros', { embed_tokens: (bytes) => bytes.fill('0080', 'hex') }, ['error zero tokens']],
    ['a head', { lm_head: zeros }, ['error zero tokens']],
    ['a norm', { '2.input_layernorm': zeros }, ['error zero norm']],
    ['a matrix', { '1.mlp.down': zeros }, ['warning zero matrix']],
    ['the outputs of an added layer', { '3.(mlp.down|self_attn.o)_': zeros }, ['warning zero matrix']],
    ['unused rows', { 'embed_tokens|lm_head': rows(70, 96) }, []],
    ['pruned rows', { up_proj: rows(10, 60) }, []],
    [
      'padded rows and columns',
      { lm_head: (bytes) => [rows(70, 96), columns(() => 80)].map((edit) => edit(bytes)) },
      [],
    ],
    ['a triangle', { lm_head: (bytes) => [rows(70, 96), columns((row) => 2 + row)].map((edit) => edit(bytes)) }, []],
  ])('%s', async (_, edits, expected) => {
    expect((await scanned(llama(), edits, ONE_FILE)).verdicts).toEqual(expected);
  });

  test('a tail within the blocks of MXFP4', async () => {
    const model = { tensors: { 'experts.down_proj_blocks': ['U8', [2, 64, 8, 16]] } };
    expect((await scanned(model, { blocks: last(1000) }, ONE_FILE)).verdicts).toEqual(HOLE);
    expect((await scanned(model, { blocks: last(1024) }, ONE_FILE)).verdicts).toEqual([]);
  });

  test('a missing tail hides nothing elsewhere', async () => {
    const { verdicts } = await scanned(llama(), { embed_tokens: zeros, lm_head: last(20_000) });
    expect(verdicts).toEqual([`error hole in ${shardName(3, 3)}`, 'error zero tokens']);
  });

  test.each([
    ['biases', having(llama(), { 'a.bias': [4096], 'b.bias': [4096] }), /bias/, []],
    ['token types', having(llama(), { 'embeddings.token_type_embeddings.weight': [2, 512] }), /token_type/, []],
    ['Gemma’s norms', configured(llama(), { model_type: 'gemma2' }), /norm/, []],
    ['Qwen4’s norms', configured(llama(), { model_type: 'qwen4_moe_text' }), /norm/, []],
    ['a nested Gemma’s norms', configured(llama(), { text_config: { model_type: 'gemma3_text' } }), /norm/, []],
    ['every norm of an unknown model', llama({ model_type: 'novel' }), /norm/, []],
    ['one norm of an unknown model', llama({ model_type: 'novel' }), /model\.norm/, ['warning zero norm']],
    ['an expert that pads a layer', moe(), /experts\.3\./, ['warning zero matrix']],
    ['AWQ’s zero points', awq(llama()), /qzeros/, []],
    ['AWQ’s scales', awq(llama()), /1.mlp.up_proj.scales/, ['error scales: weights']],
    ['FP8’s scales', fp8(llama()), /scale_inv/, ['error scales: weights']],
    ['absmax', quantized(llama(), bnbConfig(), bnb4), /absmax/, ['error scales: weights']],
    ['a quantized matrix with its scales', fp8(llama()), /1.mlp.down/, ['warning zero matrix']],
    [
      'an input scale',
      modelIn(LAYOUTS['static FP8 for vLLM']),
      /1.mlp.up_proj.input_scale/,
      ['warning scales: activations'],
    ],
    ['HQQ’s settings', modelIn(LAYOUTS.HQQ), /quant_(scale|zero)/, []],
  ])('zeros in %s', async (_, model, { source }, expected) => {
    expect((await scanned(model, { [source]: zeros }, ONE_FILE)).verdicts).toEqual(expected);
  });

  test('some zero scales are a warning where the quantizer writes none', async () => {
    expect((await scanned(awq(llama()), { '1.mlp.up_proj.scales': put('0000') })).verdicts).toEqual([
      'warning scales: some',
    ]);
    expect((await scanned(quantized(llama(), bnbConfig(), bnb4), { absmax: put('00000000') })).verdicts).toEqual([]);
  });

  test.each([
    ['lora_B', ['warning zero fresh']],
    ['1.q_proj.lora_B', []],
  ])('an adapter with zeros in %s', async (pattern, expected) => {
    const folder = write(scratch(), 'adapter_config.json', { peft_type: 'LORA', r: 8, target_modules: ['q_proj'] });
    const halves = [0, 1].flatMap((layer) => [
      [`base_model.model.layers.${layer}.q_proj.lora_A.weight`, ['F32', [8, 64]]],
      [`base_model.model.layers.${layer}.q_proj.lora_B.weight`, ['F32', [64, 8]]],
    ]);
    writeShard(join(folder, 'adapter_model.safetensors'), halves);
    expect((await deeply(await edited(await filled(folder), { [pattern]: zeros }))).verdicts).toEqual(expected);
  });

  test.each([
    [
      'scales over values',
      (bytes) => bytes.set(bytes.map((byte, i) => (i % 34 < 2 ? 0 : byte))),
      ['error scales: weights'],
    ],
    ['a whole matrix', zeros, ['warning zero matrix']],
  ])('zeros in GGUF: %s', async (_, edit, expected) => {
    const folder = scratch();
    writeSparse(join(folder, 'model.gguf'), ggufFile(ggufLlama()));
    expect((await deeply(await edited(await filled(folder), { '1.ffn_down': edit }))).verdicts).toEqual(expected);
  });
});

test('a hole over the records of a .bin is a damaged file', async () => {
  const folder = write(scratch(), 'config.json', llama().config);
  writeSparse(join(folder, 'pytorch_model.bin'), torchFile(llama().tensors));
  await edited(await filled(folder), { lm_head: (_, file) => file.fill(0, 50_000, 150_000) });
  expect(await verdicts(folder)).not.toContain('error invalid-shard');
  expect(await verdicts(folder, { deep: true })).toContain('error invalid-shard');
});

test('pointers with no object, and damaged files, are stated skips', async () => {
  expect(await deeply(saved(llama(), { pointers: true }))).toMatchObject({
    findings: [],
    skipped: [
      expect.stringMatching(/^the hashes of .* LFS pointer/),
      expect.stringMatching(/^the values of .* LFS pointer/),
    ],
  });
  const folder = write(await savedWith(llama(), { lm_head: NAN }), shardName(1, 3), 'cut short');
  expect(await deeply(folder)).toMatchObject({
    verdicts: NOT_FINITE,
    skipped: [`the values of ${shardName(1, 3)}: damaged or unreadable`],
  });
});

const SHARD = shardName(2, 3);
const HASH = 'ab'.repeat(32);

const sums = (folder, ...names) =>
  write(folder, 'SHA256SUMS', names.map((name) => `${sha256Of(folder, name)}  ${name}\n`).join(''));

function flipBit(folder, name) {
  const bytes = readFileSync(join(folder, name));
  bytes[bytes.length - 2] ^= 1;
  return write(folder, name, bytes);
}

/** A commit of pointers, with their objects in the store. */
async function committed() {
  const folder = initRepository(await savedWith(llama()));
  const [bytes, oid] = [readFileSync(join(folder, SHARD)), sha256Of(folder, SHARD)];
  toPointers(folder, /\.safetensors$/, join(folder, '.git/lfs'));
  commit(folder);
  return { folder, bytes, object: `.git/lfs/${objectPath(oid)}` };
}

test.each([
  [`${HASH}  a b.bin`, 'a b.bin'],
  [`${HASH} *./a.bin\r\n`, 'a.bin'],
  [`\ufeff${HASH.toUpperCase()} a.bin`, 'a.bin'],
  [`# made today\n\n${HASH}  .\\unet\\a.bin`, 'unet/a.bin'],
  [`\\${HASH}  a\\nb\\\\c`, 'a\nb\\c'],
  [`SHA256 (a (1).bin) = ${HASH}`, 'a (1).bin'],
  [`SHA2-256(a.bin)= ${HASH}`, 'a.bin'],
])('the line %j', (text, name) => {
  expect(readChecksums(text)).toMatchObject({ checksums: [{ name, sha256: HASH }], unreadLines: [] });
});

test('SHA256SUMS covers weights and for other files', async () => {
  const folder = sums(write(await savedWith(llama()), 'notes/a.txt', 'text'), 'config.json', SHARD, 'notes/a.txt');
  expect(await deeply(folder)).toMatchObject({ findings: [], skipped: [] });
  expect((await deeply(flipBit(flipBit(folder, SHARD), 'notes/a.txt'))).findings).toMatchObject([
    { severity: 'error', file: 'SHA256SUMS', line: 2, message: expect.stringContaining(SHARD) },
    { severity: 'warning', file: 'SHA256SUMS', line: 3 },
  ]);
});

test('SHA256SUMS says what it could not check, and names nothing outside the folder', async () => {
  const outer = write(scratch(), 'outside', 'text');
  const folder = await filled(writeCheckpoint(join(outer, 'model'), llama()));
  write(folder, 'SHA256SUMS', `${HASH}  gone.gguf\n${HASH}  ../outside\n${HASH}  SHA256SUMS\nd41d8cd9  config.json\n`);
  expect(await deeply(folder)).toMatchObject({
    findings: [{ severity: 'warning', line: 4 }],
    skipped: ['the hashes of gone.gguf and ../outside: absent'],
  });
});

test('an empty SHA256SUMS is a stated skip', async () => {
  const { skipped } = await deeply(write(await savedWith(llama()), 'SHA256SUMS', ''));
  expect(skipped).toEqual(['the listed hashes: SHA256SUMS lists no file']);
});

test('a list in the folder above counts, and each file is read once', async () => {
  const root = await savedWith(llama());
  await filled(writeCheckpoint(join(root, 'part'), llama()));
  flipBit(sums(root, SHARD, `part/${SHARD}`), `part/${SHARD}`);
  const totals = new Map();
  const { findings } = await deeply(root, { onDeepProgress: ({ path, totalBytes }) => totals.set(path, totalBytes) });
  expect(findings).toMatchObject([{ severity: 'error', file: 'SHA256SUMS', line: 2 }]);
  const [top, part] = totals.values();
  expect(top).toBe(part);
});

test.each([{}, { staged: true }, { rev: 'HEAD' }])(
  'an object in the LFS store must fit its name: %j',
  async (options) => {
    const { folder, object } = await committed();
    expect(await deeply(folder, options)).toMatchObject({ findings: [], skipped: [] });
    const bytes = readFileSync(join(folder, object));
    // The NaN follows from the damage.
    write(folder, object, bytes.fill(0xff, bytes.length - 2));
    expect((await deeply(folder, options)).verdicts).toEqual([`error lfs-store: ${SHARD}`]);
  },
);

test('a file in the work tree must fit its pointer in git', async () => {
  const { folder, bytes } = await committed();
  expect((await deeply(write(folder, SHARD, bytes))).verdicts).toEqual([]);
  expect((await deeply(flipBit(folder, SHARD))).verdicts).toEqual([`error pointer: ${SHARD}`]);
  const resaved = await savedWith(llama(), {}, { metadata: { format: 'pt', note: 'saved anew' } });
  write(folder, SHARD, readFileSync(join(resaved, SHARD)));
  expect((await deeply(folder)).verdicts).toEqual([`warning pointer: ${SHARD}`]);
});

test('a blob of the Hub’s cache must fit its name', async () => {
  const cache = scratch();
  const folder = await filled(writeCheckpoint(join(cache, 'snapshots/abc'), llama()));
  const blob = `blobs/${sha256Of(folder, SHARD)}`;
  mkdirSync(join(cache, 'blobs'));
  renameSync(join(folder, SHARD), join(cache, blob));
  symlinkSync(`../../${blob}`, join(folder, SHARD));
  expect((await deeply(folder)).verdicts).toEqual([]);
  flipBit(cache, blob);
  expect((await deeply(folder)).verdicts).toEqual([`error hub-cache: ${SHARD}`]);
});

test('a blob that is a link into the shared store is compared with its own name, not the Xet hash', async () => {
  const cache = scratch();
  const folder = await filled(writeCheckpoint(join(cache, 'models--a--b/snapshots/abc'), llama()));
  const [blob, shared] = [`blobs/${sha256Of(folder, SHARD)}`, `blobs/ab/${HASH}`];
  for (const path of ['blobs/ab', 'models--a--b/blobs']) mkdirSync(join(cache, path), { recursive: true });
  renameSync(join(folder, SHARD), join(cache, shared));
  symlinkSync(`../../${shared}`, join(cache, 'models--a--b', blob));
  symlinkSync(`../../${blob}`, join(folder, SHARD));
  expect((await deeply(folder)).verdicts).toEqual([]);
  flipBit(cache, shared);
  expect((await deeply(folder)).verdicts).toEqual([`error hub-cache: ${SHARD}`]);
});

/** What `hf download --local-dir` leaves for a shard of a subfolder, some seconds from now. */
async function downloaded(seconds) {
  const root = scratch();
  const folder = await filled(writeCheckpoint(join(root, 'part'), llama()));
  const metadata = `${'c'.repeat(40)}\n${sha256Of(folder, SHARD)}\n${Date.now() / 1000 + seconds}\n`;
  write(root, `.cache/huggingface/download/part/${SHARD}.metadata`, metadata);
  return folder;
}

test('a download into a local folder must fit its metadata', async () => {
  const folder = await downloaded(600);
  expect(await deeply(folder)).toMatchObject({ findings: [], skipped: [] });
  expect((await deeply(flipBit(folder, SHARD))).verdicts).toEqual([`error download: ${SHARD}`]);
});

test('metadata is a stated skip for a file that was written since, or replaced by an older one', async () => {
  const folder = flipBit(await downloaded(-600), SHARD);
  const skip = { findings: [], skipped: [expect.stringContaining('written since the download')] };
  expect(await deeply(folder)).toMatchObject(skip);
  utimesSync(join(folder, SHARD), 1000, 1000);
  expect(await deeply(folder)).toMatchObject(skip);
});

test('a deep run says how much it read and hashed', async () => {
  const folder = await savedWith(llama());
  const output = async (format) => (await cli(folder, ['--deep', `--format=${format}`])).stdout;
  const sizes = [1, 2, 3].map((number) => readFileSync(join(folder, shardName(number, 3))).length);
  expect(await output('text')).toMatch(/Read [\d.]+ kB in 3 files, and hashed nothing/);
  sums(folder, SHARD);
  expect(await output('markdown')).toMatch(/Read [\d.]+ kB in 3 files, and hashed [\d.]+ kB in 1 file\./);
  expect(JSON.parse(await output('json')).checkpoints[0].deep).toEqual({
    filesRead: 3,
    bytesRead: sizes[0] + sizes[1] + sizes[2],
    filesHashed: 1,
    bytesHashed: sizes[1],
  });
  toPointers(folder);
  expect(await output('text')).toContain('Read no tensor data, and hashed nothing.');
});

test('weights that git holds itself are read from the commit', async () => {
  const folder = initRepository(await savedWith(llama(), { lm_head: (bytes) => bytes.fill(0xff, 0, 2) }));
  commit(folder);
  const { checkpoints } = await lint({ cwd: await filled(folder), rev: 'HEAD', deep: true });
  expect(checkpoints[0].findings.map(({ rule }) => rule)).toContain('non-finite-values');
});
