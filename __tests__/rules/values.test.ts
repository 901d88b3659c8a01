import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awq, fp8, llama, moe, quantized, shardName, writeShard } from '../../scripts/checkpoints.js';
import { ggufFile, ggufLlama, legacyTorchFile, torchFile, writeSparse } from '../../scripts/weight-files.js';
import { saved, scratch, write } from '../support/files.js';
import { configured, having } from '../support/models.js';
import { bnb4, bnbConfig, LAYOUTS, modelIn } from '../support/quantized.js';
import { verdicts } from '../support/run.js';
import { deeply, edited, filled, savedWith, zeros } from '../support/values.js';

const put =
  (hex, index = 0) =>
  (bytes) =>
    bytes.write(hex, (index * hex.length) / 2, 'hex');
const NAN = put('c07f', 3 * 128 + 5);
const ONE_FILE = { shards: 1, index: null, nameOf: () => 'model.safetensors' };
const judged = async (model, edits, options = undefined) => deeply(await savedWith(model, edits, options));
const NOT_FINITE = ['error not finite, error'];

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
    const { findings } = await judged(llama(), { down_proj: NAN, lm_head: put('807f80ff') });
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
    ['infinity in another buffer', 'best_loss', '807f', ['warning not finite, warning']],
  ])('%s', async (_, name, hex, expected) => {
    expect((await judged(having(llama(), { [name]: [8] }), { [`^${name}`]: put(hex) })).verdicts).toEqual(expected);
  });

  test('packed bits under a float dtype are no values', async () => {
    const model = modelIn(LAYOUTS['bitsandbytes stored as BF16']);
    expect((await judged(model, { 'proj.weight$': put('ffff') })).verdicts).toEqual([]);
    expect((await judged(model, { absmax: put('ffffffff') })).verdicts).toEqual(NOT_FINITE);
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
    expect((await judged(llama(), edits, ONE_FILE)).verdicts).toEqual(expected);
  });

  test('a tail within the blocks of MXFP4', async () => {
    const model = { tensors: { 'experts.down_proj_blocks': ['U8', [2, 64, 8, 16]] } };
    expect((await judged(model, { blocks: last(1000) }, ONE_FILE)).verdicts).toEqual(HOLE);
    expect((await judged(model, { blocks: last(1024) }, ONE_FILE)).verdicts).toEqual([]);
  });

  test('a lost tail hides nothing elsewhere', async () => {
    const { verdicts } = await judged(llama(), { embed_tokens: zeros, lm_head: last(20_000) });
    expect(verdicts).toEqual([`error hole in ${shardName(3, 3)}`, 'error zero tokens']);
  });

  test.each([
    ['biases', having(llama(), { 'a.bias': [4096], 'b.bias': [4096] }), /bias/, []],
    ['token types', having(llama(), { 'embeddings.token_type_embeddings.weight': [2, 512] }), /token_type/, []],
    ['Gemma’s norms', configured(llama(), { model_type: 'gemma2' }), /norm/, []],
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
    expect((await judged(model, { [source]: zeros }, ONE_FILE)).verdicts).toEqual(expected);
  });

  test('some zero scales are a warning where the quantizer writes none', async () => {
    expect((await judged(awq(llama()), { '1.mlp.up_proj.scales': put('0000') })).verdicts).toEqual([
      'warning scales: some',
    ]);
    expect((await judged(quantized(llama(), bnbConfig(), bnb4), { absmax: put('00000000') })).verdicts).toEqual([]);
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
