import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { INDEX, llama, moe, quantized, without } from '../../scripts/checkpoints.js';
import { declaredScheme } from '../../src/rules/quant/declared-scheme.js';
import { excludedModules } from '../../src/rules/quant/excluded-modules.js';
import { unexcludedHead } from '../../src/rules/quant/float-head.js';
import { unexcludedModules } from '../../src/rules/quant/float-modules.js';
import { invalidPatterns } from '../../src/rules/quant/invalid-patterns.js';
import { missingMembers } from '../../src/rules/quant/missing-members.js';
import { packedShapes } from '../../src/rules/quant/packed-shapes.js';
import { quantMethod } from '../../src/rules/quant/quant-method.js';
import { staleSettings } from '../../src/rules/quant/stale-settings.js';
import { undeclaredWeights } from '../../src/rules/quant/undeclared-weights.js';
import { declaredInConfig, declaredInSidecar } from '../../src/tensors/quant/declaration.js';
import { textFinder, widestReading } from '../../src/tensors/quant/entries.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import {
  awqConfig,
  blocks,
  bnb4,
  bnbConfig,
  bnbNested,
  ctConfig,
  ctNvfp4,
  ctPacked,
  FP8,
  fp8Config,
  gemm,
  gptq,
  gptqConfig,
  group,
  INT4,
  inLayers,
  LAYOUTS,
  linted,
  mixed,
  mlx,
  modelIn,
  modeloptConfig,
  modeloptNvfp4,
  NVFP4,
  perChannel,
  perTensor,
  renamed,
  stackedExperts,
  staticNvfp4,
  transformersNvfp4,
  verdictsOn,
  vision,
  withConfig,
  withTensors,
} from '../support/quantized.js';

const ERROR = ['error quant-config-mismatch'];
const WARNING = ['warning quant-config-mismatch'];
const w4a16 = (fields = {}, weights = {}) => ctConfig('pack-quantized', group({ ...INT4, ...weights }), fields);
const autoRound = { quant_method: 'auto-round', bits: 4, group_size: 32 };
const butLayer1 = (name) => !name.includes('layers.1.');

async function expectOne(model, view, expected) {
  expect((await linted(model, view)).findings).toMatchObject([
    { rule: 'quant-config-mismatch', severity: 'error', ...expected },
  ]);
}

describe.each(['headers', 'pointers'])('with %s', (view) => {
  test.each([
    ['bitsandbytes', bnbConfig(), ERROR],
    ['AWQ', awqConfig(), ERROR],
    ['GPTQ', gptqConfig(), ERROR],
    ['FP8', fp8Config(), ERROR],
    ['compressed-tensors', w4a16(), ERROR],
    ['ModelOpt', modeloptConfig('NVFP4'), ERROR],
    ['MXFP4', { quant_method: 'mxfp4' }, ERROR],
    ['MLX', { bits: 4, group_size: 64 }, WARNING],
    ['EXL2', { quant_method: 'exl2' }, WARNING],
  ])('a config for %s over plain weights', async (_, quantization_config, verdicts) => {
    expect(await verdictsOn(llama({ quantization_config }), view)).toEqual(verdicts);
  });

  test.each([
    ['bitsandbytes stored as BF16', ERROR],
    ['bitsandbytes int8', ERROR],
    ['AWQ gemm', ERROR],
    ['GPTQ with desc_act', ERROR],
    ['FP8 in blocks', ERROR],
    ['compressed-tensors W4A16', ERROR],
    ['gpt-oss MXFP4', ERROR],
    ['MLX affine', ERROR],
    ['AQLM', ERROR],
    ['EXL2', []],
  ])('%s with no quantization_config', async (name, verdicts) => {
    expect(await verdictsOn(withConfig(modelIn(LAYOUTS[name]), { quantization_config: undefined }), view)).toEqual(
      verdicts,
    );
  });

  test('a config of another scheme', () =>
    expectOne(quantized(llama(), bnbConfig(), gemm), view, {
      message: expect.stringMatching(/declares bitsandbytes .* are AWQ/),
    }));

  test.each([
    [bnbConfig(), bnb4, 'model.layers.1.mlp.up_proj to llm_int8_skip_modules'],
    [awqConfig(), gemm, 'model.layers.1.mlp.up_proj to modules_to_not_convert'],
    [w4a16(), ctPacked(), 'model.layers.1.mlp.up_proj to ignore'],
    [modeloptConfig('NVFP4', { ignore: ['model.layers.9*'] }), staticNvfp4, 'model.layers.1.mlp.up_proj to ignore'],
    [gptqConfig(), gptq(), '"-:model.layers.1.mlp.up_proj$": {} to dynamic'],
    [autoRound, gptq(), '"model.layers.1.mlp.up_proj": {"bits": 16} to extra_config'],
  ])('a float module names the entry to add: %#', (config, pack, entry) =>
    expectOne(
      quantized(llama(), config, pack, (name) => !name.includes('1.mlp.up')),
      view,
      { help: expect.stringContaining(`add ${entry},`) },
    ),
  );

  test.each([
    ['a layer', llama(), butLayer1],
    ['one projection in every layer', llama(), (name) => !name.includes('down_proj')],
    ['every expert', moe(), (name) => !name.includes('.experts')],
  ])('%s in float under FP8', (_, model, isPacked) =>
    expectOne(quantized(model, fp8Config(), blocks, isPacked), view, { file: 'config.json' }),
  );

  test('a projection in float in every layer is a warning under GPTQ', async () => {
    const model = quantized(llama(), gptqConfig(), gptq(), (name) => !name.includes('down_proj'));
    expect(await verdictsOn(model, view)).toEqual(WARNING);
  });

  test.each([
    ['modules_to_not_convert excludes 3', awqConfig({ modules_to_not_convert: ['model.layers.1.mlp'] }), gemm],
    ['llm_int8_skip_modules excludes 4', bnbConfig({ llm_int8_skip_modules: ['o_proj', 'lm_head'] }), bnb4],
    ['ignore excludes 4', w4a16({ ignore: ['re:.*gate', 'lm_head'] }), ctPacked()],
    [
      'llm_int8_skip_modules excludes 12',
      bnbConfig({ llm_int8_skip_modules: ['model.layers.*.mlp', 'lm_head'] }),
      bnb4,
    ],
    ['ignore excludes 4', modeloptConfig('NVFP4', { ignore: ['model.layers.1.self_attn*'] }), staticNvfp4],
    ['exclude excludes 4', { quant_method: 'quark', exclude: ['*.o_proj'] }, perTensor],
    ['dynamic skips 7', gptqConfig({ dynamic: { '-:model.layers.0': {} } }), gptq()],
  ])('%s modules that are packed', (start, config, pack) =>
    expectOne(quantized(llama(), config, pack), view, {
      message: expect.stringContaining(`${start} modules that are packed`),
    }),
  );

  test.each([
    ['the other 4-bit type', quantized(llama(), bnbConfig({ bnb_4bit_quant_type: 'fp4' }), bnb4)],
    ['nested scales that are not declared', quantized(llama(), bnbConfig(), bnbNested)],
    [
      'a cache scheme with no scales',
      quantized(llama(), ctConfig('float-quantized', group(FP8), { kv_cache_scheme: FP8 }), perTensor),
    ],
    [
      'a float layer that may be offloaded',
      quantized(llama(), bnbConfig({ llm_int8_enable_fp32_cpu_offload: true }), bnb4, butLayer1),
    ],
    [
      'packed weights under the model’s own code',
      quantized(llama({ auto_map: { AutoModel: 'maker/model--modeling.Model' } }), undefined, gemm),
    ],
    [
      'a config in a sidecar only',
      { ...quantized(llama(), undefined, gptq()), files: { 'quantize_config.json': { bits: 4, group_size: 32 } } },
    ],
  ])('%s is a warning', async (_, model) => {
    expect(await verdictsOn(model, view)).toEqual(WARNING);
  });
});

test('scales left beside dequantized weights are a warning', async () => {
  expect(await verdictsOn(quantized(llama(), undefined, (o, i) => perChannel(o, i, 'BF16')))).toEqual(WARNING);
});

test.each([
  ['says 8 bits, but the shapes give 4', awqConfig({ bits: 8 }), gemm],
  ['says group size 64, but the shapes give 32', awqConfig({ group_size: 64 }), gemm],
  ['says 4 bits, but the shapes give 8', gptqConfig(), gptq(8)],
  ['says group size -1, but the shapes give 32', gptqConfig({ group_size: -1 }), gptq()],
  ['columns, as scales has', gptqConfig(), gemm],
  ['says 8 bits in groups of 32', w4a16({}, { num_bits: 8 }), ctPacked()],
  ['says 4 bits in groups of 16', w4a16({}, { group_size: 16 }), ctPacked()],
  ['says group size 32', ctConfig('nvfp4-pack-quantized', group({ ...NVFP4, group_size: 32 })), ctNvfp4],
  ['says group size 32', modeloptConfig('NVFP4', { group_size: 32 }), staticNvfp4],
  ['says 4 bits in groups of 32', { bits: 4, group_size: 32 }, mlx(8)],
  ['says blocks of [16, 16]', fp8Config({ weight_block_size: [16, 16] }), blocks],
])('shapes contradict the config: %s', async (text, config, pack) => {
  const model = quantized(llama(), config, pack);
  await expectOne(model, 'headers', { message: expect.stringContaining(text) });
  // Behind pointers, only too few bytes show.
  expect(await verdictsOn(model, 'pointers')).toEqual(
    text.startsWith('says 8 bits') ? ['warning implausible-size'] : [],
  );
});

test('the group for a class applies to the modules that no name picks', () => {
  const config = ctConfig('pack-quantized', [
    group(INT4),
    group({ ...INT4, num_bits: 8 }, { targets: ['re:.*down_proj'] }),
  ]);
  return expectOne(
    mixed(llama(), config, (name) => ctPacked(/down|1\.mlp\.up/.test(name) ? 8 : 4)),
    'headers',
    {
      message: expect.stringMatching(/^model.layers.1.mlp.up_proj: /),
    },
  );
});

test('MXFP4 blocks and scales must fit each other', () =>
  expectOne(
    stackedExperts({ quant_method: 'mxfp4' }, (o, i) => ({
      _blocks: ['U8', [o, i / 32, 16]],
      _scales: ['U8', [o, i / 16]],
    })),
    'headers',
    {
      message: expect.stringContaining('do not fit each other'),
    },
  ));

const CONFIG = 'config.json';
const setting = (field, value) => edit.set(CONFIG, ['quantization_config', field], value);
const awqFiles = checkpointFiles(quantized(llama(), awqConfig(), gemm));
const bnbFiles = checkpointFiles(quantized(llama(), bnbConfig(), bnb4));
/** Where a text first stands in a JSON file of a folder in memory. */
const lineOf = (json, text) =>
  JSON.stringify(json, null, 2)
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;

testCheck(quantMethod, {
  from: checkpointFiles(vision()),
  valid: [{ change: [edit.set(CONFIG, 'quantization_config', null)] }],
  invalid: [{}, null].map((value) => ({
    change: [edit.set(CONFIG, 'quantization_config', value)],
    target: 'transformers@4',
    others: undefined,
    subjects: ['no settings'],
    message: /names no quant_method, so transformers 4.+ fails$/,
  })),
});

testCheck(undeclaredWeights, {
  from: awqFiles,
  invalid: [{ change: [edit.unset(CONFIG, 'quantization_config')], subjects: ['undeclared'] }],
});

testCheck(invalidPatterns, {
  from: awqFiles,
  invalid: [{ change: [setting('modules_to_not_convert', ['*.gate'])], subjects: ['refused pattern'] }],
});

testCheck(declaredScheme, {
  from: awqFiles,
  invalid: [{ change: [edit.set(CONFIG, 'quantization_config', bnbConfig())], subjects: ['scheme'] }],
});

testCheck(packedShapes, {
  from: awqFiles,
  invalid: [{ change: [setting('group_size', 64)], subjects: ['shapes: group size'] }],
});

testCheck(unexcludedHead, {
  from: bnbFiles,
  invalid: [{ change: [setting('llm_int8_skip_modules', [])], subjects: ['float head'] }],
});

testCheck(excludedModules, {
  from: awqFiles,
  invalid: [
    { change: [setting('modules_to_not_convert', ['o_proj'])], subjects: ['excluded by modules_to_not_convert'] },
  ],
});

const otherType = { change: [setting('bnb_4bit_quant_type', 'fp4')], subjects: ['bnb_4bit_quant_type'] };
testCheck(staleSettings, {
  from: bnbFiles,
  invalid: [
    { ...otherType, name: 'the other type', severity: 'warning', message: /are nf4, so transformers 4.+ fails$/ },
    { ...otherType, name: 'the other type, for transformers 4', target: 'transformers@4' },
  ],
});

const floatLayer = checkpointFiles(quantized(llama(), w4a16(), ctPacked(), butLayer1));
testCheck(unexcludedModules, {
  from: awqFiles,
  invalid: [
    {
      name: 'a layer, at the list to edit',
      from: floatLayer,
      subjects: ['float modules'],
      file: CONFIG,
      line: lineOf(floatLayer[CONFIG], '"ignore"'),
    },
  ],
});

const noScales = checkpointFiles(without(quantized(llama(), awqConfig(), gemm), 'model.layers.2.mlp.up_proj.scales'));
testCheck(missingMembers, {
  from: awqFiles,
  valid: [
    {
      name: 'a group that is split over shards',
      from: checkpointFiles(quantized(llama(), awqConfig(), gemm), { shards: 40 }),
    },
  ],
  invalid: [
    {
      name: 'the module, the member and the scheme, at the line of the module',
      from: noScales,
      subjects: ['awq scales'],
      message: /^model.layers.2.mlp.up_proj has no scales; AWQ needs qweight, qzeros and scales$/,
      file: INDEX,
      line: lineOf(noScales[INDEX], 'model.layers.2.mlp.up_proj.q'),
    },
  ],
});

test.each([
  ['an unknown method', quantized(llama(), { quant_method: 'novel' }, gemm), 'unknown'],
  [
    'a cache scheme with no scales',
    quantized(llama(), ctConfig('float-quantized', group(FP8), { kv_cache_scheme: FP8 }), perTensor),
    'loads',
  ],
  ['nested scales that are not declared', quantized(llama(), bnbConfig(), bnbNested), 'loads'],
  ['plain weights under a config', llama({ quantization_config: awqConfig() }), 'fails'],
])('the verdict for %s', async (_, model, status) => {
  expect((await linted(model)).targets).toMatchObject([{ status }]);
});

const fp8 = (model = llama()) => quantized(model, fp8Config(), blocks);

test.each(['headers', 'pointers'])('many experts without scales are one finding, in ranges (%s)', async (view) => {
  const model = without(
    fp8(moe({ num_hidden_layers: 6 })),
    /layers\.[1-3]\.mlp\.experts\.\d\.up_proj\.weight_scale_inv/,
  );
  expect((await linted(model, view)).findings).toMatchObject([
    {
      rule: 'incomplete-quant-group',
      severity: 'error',
      message: expect.stringContaining(
        '12 modules have no weight_scale_inv: model.layers.{1..3}.mlp.experts.{0..3}.up_proj',
      ),
    },
  ]);
});

test('a member that only the config calls for says so', async () => {
  const model = without(quantized(llama(), gptqConfig({ desc_act: true }), gptq()), /g_idx/);
  expect((await linted(model)).findings[0].message).toMatch(/28 modules have no g_idx: .*; config.json calls for it$/);
});

test('behind pointers, a bare weight may have been left in float, and the help says so', async () => {
  const { findings: found } = await linted(without(fp8(), 'model.layers.2.mlp.up_proj.weight_scale_inv'), 'pointers');
  expect(found[0].help).toContain('add model.layers.2.mlp.up_proj to modules_to_not_convert');
});

test('with no config, several bare weights are a warning', async () => {
  const model = without(fp8(), /layers\.[12]\.mlp\.up_proj\.weight_scale_inv/);
  expect(await verdictsOn(model, 'index alone')).toEqual(['warning incomplete-quant-group']);
});

test('a bare weight in a draft layer is a warning', async () => {
  const model = withConfig(fp8(moe({ num_hidden_layers: 5 })), { num_hidden_layers: 4, num_nextn_predict_layers: 1 });
  const bare = without(model, 'model.layers.4.self_attn.o_proj.weight_scale_inv');
  expect(await verdictsOn(bare, 'pointers')).toEqual(['warning incomplete-quant-group']);
});

const ENDLESS = '(.*)*(.*)*!';
const ct = (fields, groups = group(INT4)) => ctConfig('pack-quantized', groups, fields);

test.each([
  ['model.layers.1*', true],
  ['model.layers.2*', false],
  ['*.mlp', true],
  ['model.layers.**', true],
  ['*.1[!2].*', false],
  ['*.1[0-3].*', true],
  ['model.layers.*.mlp', true],
  ['re:.*up_proj$', true],
  ['*[', false],
])('the entry %s gives %s', (entry, matches) => {
  expect(widestReading(entry)('model.layers.12.mlp.up_proj')).toBe(matches);
});

test('the lookup of plain entries agrees with trying each', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '.'), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(fc.array(text), text, (entries, name) => {
      const { partOf, startOf } = textFinder(entries);
      expect(partOf(name)).toBe(entries.some((entry) => name.includes(entry)));
      expect(startOf(name)).toBe(entries.some((entry) => name.startsWith(entry)));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('600 plain names do not hide the missing scales of a large mixture of experts', async () => {
  const names = Array.from({ length: 600 }, (_, i) => `model.layers.${i}.self_attn.indexer.k_norm`);
  const config = fp8Config({ modules_to_not_convert: ['lm_head', ...names] });
  const model = quantized(
    moe({ num_hidden_layers: 13, n_routed_experts: 256 }),
    config,
    blocks,
    (name) => !name.includes('experts'),
  );
  const { findings, skipped } = await linted(model, 'pointers');
  const [{ severity, tensors }] = findings.filter(({ rule }) => rule === 'quant-config-mismatch');
  expect([severity, tensors.length]).toEqual(['error', 12 * 256 * 3]);
  expect(skipped.filter(({ rule }) => rule.includes('quant'))).toEqual([
    { rule: 'quant-config-mismatch', reason: expect.stringMatching(/^shard headers: /) },
  ]);
});

describe('a pattern that cannot be matched', () => {
  test.each([
    ['too long', gptqConfig({ dynamic: { [`-:${ENDLESS}`]: {} } }), gptq()],
    ['only Python', ct({}, [group(INT4), group(null, { targets: ['re:(?>model).*'] })]), ctPacked()],
    ['only Python', fp8Config({ modules_to_not_convert: ['lm_head', 'model.*+'] }), blocks],
  ])('is a stated skip for the modules that it may cover: %s', async (reason, config, pack) => {
    const { findings, skipped } = await linted(quantized(llama(), config, pack, butLayer1));
    expect(findings).toEqual([]);
    expect(skipped).toContainEqual({ rule: 'quant-config-mismatch', reason: expect.stringContaining(reason) });
  });

  test.each([
    ['a packed module that another entry excludes', ct({ ignore: ['re:(?>a)', 'lm_head', 're:.*o_proj'] }), ctPacked()],
    ['a float module that starts otherwise', ct({ ignore: ['re:visual(?>a)', 'lm_head'] }), ctPacked(), butLayer1],
    [
      'a float module, where it only changes the bits',
      gptqConfig({ dynamic: { '(?>a)': { bits: 8 } } }),
      gptq(),
      butLayer1,
    ],
    [
      'the bits of modules that an earlier override takes',
      gptqConfig({ dynamic: { '.*mlp': { bits: 8 }, '(?>a)': {} } }),
      gptq(),
    ],
  ])('does not hide %s', async (_, config, pack, isPacked = undefined) => {
    expect(await verdictsOn(quantized(llama(), config, pack, isPacked))).toEqual(ERROR);
  });
});

describe('an entry that Python refuses', () => {
  test.each([
    [fp8Config({ modules_to_not_convert: ['lm_head', '*.mlp.gate'] }), blocks],
    [fp8Config({ ignored_layers: ['lm_head', 'visual('] }), blocks],
    [bnbConfig({ llm_int8_skip_modules: ['lm_head', '*.mlp.gate'] }), bnb4],
    [awqConfig({ modules_to_not_convert: ['visual.**'] }), gemm],
    [ct({ ignore: ['lm_head', 're:*.mlp.gate'] }), ctPacked()],
    [ct({}, group(INT4, { targets: ['Linear', 're:['] })), ctPacked()],
    [gptqConfig({ dynamic: { '-:*.mlp.gate': {} } }), gptq()],
  ])('is an error where the loader compiles it: %#', async (config, pack) => {
    expect((await linted(quantized(llama(), config, pack))).findings).toMatchObject([
      { severity: 'error', subject: 'refused pattern' },
    ]);
  });

  test.each([
    [modeloptConfig('NVFP4', { ignore: ['*.mlp.gate', '*.mlp.gate*'] }), staticNvfp4],
    [fp8Config({ ignore: ['*.mlp.gate'] }), blocks],
    [ct({ ignore: ['lm_head', '*.mlp.gate'] }), ctPacked()],
    [gptqConfig({ dynamic: { '-:visual\\.\\p{L}': {} } }), gptq()],
  ])('is sound elsewhere: %#', async (config, pack) => {
    expect(await verdictsOn(quantized(llama(), config, pack))).toEqual([]);
  });

  test('gets a pattern that means the same', async () => {
    const listing = (entry) => quantized(moe(), fp8Config({ modules_to_not_convert: ['lm_head', entry] }), blocks);
    const [{ help }] = (await linted(listing('*.mlp.gate'))).findings;
    expect(await verdictsOn(listing(JSON.parse(help.slice(help.indexOf('"')))))).toEqual([]);
  });
});

describe.each(['headers', 'pointers'])('the head, with %s', (view) => {
  const empty = { modules_to_not_convert: [] };
  const bnb = (model) => quantized(model, bnbConfig({ llm_int8_skip_modules: ['visual'] }), bnb4);

  test.each([
    [bnbConfig({ llm_int8_skip_modules: [] }), bnb4],
    [fp8Config(empty), blocks],
    [fp8Config({ ignored_layers: ['visual'] }), blocks],
    [{ quant_method: 'fbgemm_fp8', ...empty }, perChannel],
    [ct({ ignore: [] }), ctPacked()],
    [ct({ ignore: null }), ctPacked()],
    ...['EETQ', 'BitNet', 'Metal', 'HIGGS'].map((name) => [{ ...LAYOUTS[name].config, ...empty }, LAYOUTS[name].pack]),
  ])('in float must be in a list: %j', async (config, pack) => {
    expect((await linted(quantized(llama(), config, pack), view)).findings).toMatchObject([
      { severity: 'error', tensors: ['lm_head.weight'], help: expect.stringMatching(/^add lm_head to /) },
    ]);
  });

  test.each([
    ['AWQ', quantized(llama(), awqConfig(empty), gemm), []],
    ['no list', quantized(llama(), bnbConfig(), bnb4), []],
    [
      'targets by name',
      quantized(llama(), ct({ ignore: [] }, group(INT4, { targets: ['re:.*_proj'] })), ctPacked()),
      [],
    ],
    ['a head that is untied by default', bnb(llama({ tie_word_embeddings: undefined })), ['error']],
    ['a tied head', bnb(llama({ tie_word_embeddings: true })), []],
    ['the model’s code', bnb(llama({ auto_map: { AutoModel: 'custom.Model' } })), ['warning']],
    [
      'a multimodal model',
      withConfig(quantized(vision(), bnbConfig({ llm_int8_skip_modules: [] }), bnb4), { tie_word_embeddings: false }),
      ['error'],
    ],
  ])('in float under %s', async (_, model, severities) => {
    const heads = (await linted(model, view)).findings.filter(({ subject }) => subject === 'float head');
    expect(heads.map(({ severity }) => severity)).toEqual(severities);
  });

  test.each([
    [['lm_head*'], ERROR],
    [['*head'], ERROR],
    [['lm*'], []],
  ])('packed, with the wildcards %j', async (ignore, verdicts) => {
    const head = renamed({ tensors: staticNvfp4(96, 64) }, (member) => `lm_head.${member}`).tensors;
    const model = without(quantized(llama(), modeloptConfig('NVFP4', { ignore }), staticNvfp4), 'lm_head');
    expect(await verdictsOn(withTensors(model, head), view)).toEqual(verdicts);
  });
});

test.each([
  [{ quantization_config: { quant_method: 'AWQ' } }, 'awq', ['quantization_config']],
  [{ quantization_config: { load_in_8bit: true } }, 'bitsandbytes', ['quantization_config']],
  [{ quantization_config: { quant_method: 'modelopt_mixed' } }, 'modelopt', ['quantization_config']],
  [{ text_config: { quantization_config: { quant_method: 'fp8' } } }, 'fp8', ['text_config', 'quantization_config']],
  [{ quantization: { bits: 4 }, quantization_config: { quant_method: 'fp8' } }, 'mlx', ['quantization']],
])('config.json %j declares %s', (value, method, key) => {
  expect(declaredInConfig({ path: 'config.json', value })).toMatchObject({ method, key });
});

test.each([null, {}, [], 'awq', 4])('a quantization_config of %j declares nothing', (quantization_config) => {
  expect(declaredInConfig({ path: 'config.json', value: { quantization_config } })).toBeUndefined();
});

test.each([
  ['quant_config.json', { w_bit: 4, q_group_size: 64, version: 'GEMM' }, { schemes: ['awq'], bits: 4, groupSize: 64 }],
  ['quantize_config.json', { bits: 8, group_size: -1 }, { schemes: ['gptq'], bits: 8, groupSize: -1 }],
  ['quantize_config.json', { method: 'gptq', format: 'bitblas' }, { schemes: [] }],
  ['hf_quant_config.json', { quantization: { quant_algo: 'NVFP4', group_size: 16 } }, { groupSize: 16 }],
])('%s with %j', (name, value, recipe) => {
  expect(declaredInSidecar({ name, path: name, json: { value } })).toMatchObject({ recipe });
});

const ODD = JSON.parse(
  '[null, true, 0, -1, 1e308, 2.5, "", "constructor", "__proto__", "re:", "(", [], [null, 1, [""]], [0, 0], {}, {"__proto__": {"bits": 8}, "constructor": null, "": 1, "toString": {"weights": 1}}]',
);
const FIELDS = [
  ...[
    'quant_method',
    'bits',
    'group_size',
    'format',
    'version',
    'mode',
    'dynamic',
    'extra_config',
    'config_groups',
    'ignore',
  ],
  ...[
    'modules_to_not_convert',
    'modules_in_block_to_quantize',
    'block_name_to_quantize',
    'weight_block_size',
    'quant_algo',
  ],
  ...[
    'quantized_layers',
    'layer_quant_config',
    'global_quant_config',
    'sparsity_config',
    'kv_cache_scheme',
    '__proto__',
  ],
];

test(
  'no value of any field stops a run',
  () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...Object.values(LAYOUTS).filter(({ config }) => config)),
        fc.array(fc.tuple(fc.constantFrom(...FIELDS), fc.constantFrom(...ODD)), { minLength: 4 }),
        async (layout, fields) => {
          const quantization_config = Object.fromEntries([...Object.entries(layout.config), ...fields]);
          const { findings } = await linted(withConfig(modelIn(layout), { quantization_config }));
          for (const { message, help } of findings) expect(message + help).not.toMatch(/undefined|NaN|\[object/);
        },
      ),
      { seed: 1, numRuns: 150 },
    ),
  60_000,
);

const { quant_method: _, ...gptqSettings } = gptqConfig();

test.each([
  ['{} over plain weights', llama({ quantization_config: {} }), 'error', 'remove quantization_config'],
  ['{} over packed weights', quantized(llama(), {}, gptq()), 'error', 'restore the quantization_config'],
  ['{} beside a text config', withConfig(vision(), { quantization_config: {} }), 'warning', 'remove'],
  ['a string', llama({ quantization_config: 'awq' }), 'error', 'remove quantization_config'],
  ['no method', quantized(llama(), gptqSettings, gptq()), 'error', 'add "quant_method": "gptq"'],
  ['no method and no clue', llama({ quantization_config: { bits: 4 } }), 'error', 'add the quantizer’s quant_method'],
  ['GPTQ in capitals', quantized(llama(), gptqConfig({ quant_method: 'GPTQ' }), gptq()), 'error', 'write "gptq"'],
  [
    'a dash for an underscore',
    quantized(llama(), { quant_method: 'fbgemm-fp8' }, perChannel),
    'error',
    'write "fbgemm_fp8"',
  ],
  [
    'nvfp4, which is not loaded again',
    quantized(llama(), { quant_method: 'nvfp4' }, transformersNvfp4),
    'warning',
    'float weights',
  ],
  [
    'static NVFP4 with no input scale',
    quantized(llama(), modeloptConfig('NVFP4'), modeloptNvfp4),
    'warning',
    'W4A16_NVFP4',
  ],
])('a quantization_config with %s', async (_, model, severity, help) => {
  expect((await linted(model, 'pointers')).findings).toMatchObject([
    { rule: 'quant-config-mismatch', severity, help: expect.stringContaining(help) },
  ]);
});

test.each([
  ['null', llama({ quantization_config: null })],
  ['a flag of bitsandbytes beside any method', quantized(llama(), bnbConfig({ quant_method: 'BitsAndBytes' }), bnb4)],
  ['ModelOpt’s settings alone', quantized(llama(), { quant_algo: 'W4A16_NVFP4' }, modeloptNvfp4)],
  [
    'NVFP4 for the weights only',
    quantized(llama(), modeloptConfig('NVFP4', { config_groups: { a: group(NVFP4) } }), modeloptNvfp4),
  ],
  ['master weights', llama({ quantization_config: { quant_method: 'fouroversix', keep_master_weights: true } })],
])('a quantization_config with %s is sound', async (_, model) => {
  expect((await linted(model, 'pointers')).findings).toEqual([]);
});

const nvfp4 = ctConfig('nvfp4-pack-quantized', group(NVFP4));

describe.each(['headers', 'pointers'])('with %s', (view) => {
  test('a merge keeps the 4-bit config over plain weights', async () => {
    expect(await verdictsOn(llama({ quantization_config: bnbConfig() }), view)).toEqual(ERROR);
  });

  test('the float experts of a draft layer are not in the ignore list', async () => {
    const model = withConfig(
      renamed(moe({ num_hidden_layers: 5 }), (name) => name.replace('model.layers.4.', 'mtp.layers.0.')),
      { num_hidden_layers: 4, num_nextn_predict_layers: 1 },
    );
    const { findings } = await linted(
      quantized(model, w4a16({ ignore: ['lm_head'] }), ctPacked(), (name) => !/^mtp.*experts/.test(name)),
      view,
    );
    expect(findings).toMatchObject([
      {
        severity: 'warning',
        message: expect.stringContaining('speculative decoding in vLLM'),
        help: expect.stringContaining('add mtp.layers.0.mlp.experts.{0..3}.down_proj'),
      },
    ]);
  });

  test('modules_in_block_to_quantize leaves out attention that is packed', async () => {
    const config = gptqConfig({ modules_in_block_to_quantize: [['mlp.gate_proj', 'mlp.up_proj', 'mlp.down_proj']] });
    expect(await verdictsOn(quantized(llama(), config, gptq()), view)).toEqual(ERROR);
  });

  test('the ignore list names the vision tower as it once was called', async () => {
    const model = quantized(vision(), w4a16({ ignore: ['lm_head', 're:visual\\..*'] }), ctPacked(), (name) =>
      name.includes('language_model'),
    );
    expect(await verdictsOn(model, view)).toEqual(WARNING);
  });

  test('a float router has no override, which cannot be told from a router that needs none', async () => {
    const config = { quant_method: 'auto-round', bits: 4, group_size: 32, extra_config: {} };
    expect(await verdictsOn(quantized(moe(), config, gptq()), view)).toEqual([]);
  });

  test('scaled weights come without a quantization_config', async () => {
    expect(await verdictsOn(quantized(llama(), undefined, perChannel), view)).toEqual(ERROR);
  });

  test('weight-only NVFP4 has no input scales, in either producer’s spelling', async () => {
    expect(await verdictsOn(quantized(llama(), nvfp4, ctNvfp4), view)).toEqual([]);
    expect(await verdictsOn(quantized(llama(), modeloptConfig('W4A16_NVFP4'), modeloptNvfp4), view)).toEqual([]);
  });
});

test('an override declares 8 bits for a module that is packed in 4', async () => {
  const config = gptqConfig({ dynamic: { '+:.*layers\\.2\\.mlp\\.down_proj': { bits: 8 } } });
  expect((await linted(quantized(llama(), config, gptq()))).findings).toMatchObject([
    {
      severity: 'error',
      message: expect.stringContaining('model.layers.2.mlp.down_proj: the config says 8 bits, but the shapes give 4'),
    },
  ]);
});

test('a 4-bit weight has no quant_state', async () => {
  const model = without(quantized(llama(), bnbConfig(), bnb4), 'model.layers.0.mlp.up_proj.weight.quant_state');
  expect(await verdictsOn(model, 'index alone')).toEqual(['error incomplete-quant-group']);
});

test('one projection has its own width in every layer', async () => {
  const overrides = [0, 1, 2, 3].map((i) => [`model.layers.${i}.self_attn.kv_b_proj`, { bits: 8, group_size: 32 }]);
  const model = inLayers(llama({ architectures: ['LatentForCausalLM'] }), {
    'self_attn.kv_b_proj.weight': ['BF16', [128, 32]],
  });
  const config = { bits: 4, group_size: 32, ...Object.fromEntries(overrides) };
  expect(await verdictsOn(mixed(model, config, (name) => mlx(name.includes('kv_b') ? 8 : 4)))).toEqual([]);
});
