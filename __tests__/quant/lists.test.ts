import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { llama, moe, quantized, without } from '../../scripts/checkpoints.js';
import { textFinder, widestReading } from '../../src/tensors/quant/entries.js';
import {
  awqConfig,
  blocks,
  bnb4,
  bnbConfig,
  ctConfig,
  ctPacked,
  fp8Config,
  gemm,
  gptq,
  gptqConfig,
  group,
  INT4,
  judged,
  LAYOUTS,
  modeloptConfig,
  perChannel,
  renamed,
  staticNvfp4,
  verdictsOn,
  vision,
  withConfig,
  withTensors,
} from '../support/quantized.js';

const ERROR = ['error quant-config-mismatch'];
const ENDLESS = '(.*)*(.*)*!';
const ct = (fields, groups = group(INT4)) => ctConfig('pack-quantized', groups, fields);
const butLayer1 = (name) => !name.includes('layers.1.');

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

test('600 plain names do not hide the lost scales of a large mixture of experts', async () => {
  const names = Array.from({ length: 600 }, (_, i) => `model.layers.${i}.self_attn.indexer.k_norm`);
  const config = fp8Config({ modules_to_not_convert: ['lm_head', ...names] });
  const model = quantized(
    moe({ num_hidden_layers: 13, n_routed_experts: 256 }),
    config,
    blocks,
    (name) => !name.includes('experts'),
  );
  const { findings, skipped } = await judged(model, 'pointers');
  const [{ severity, tensors }] = findings.filter(({ rule }) => rule === 'quant-config-mismatch');
  expect([severity, tensors.length]).toEqual(['error', 12 * 256 * 3]);
  expect(skipped.filter(({ rule }) => rule.includes('quant'))).toEqual([]);
});

describe('a pattern that cannot be matched', () => {
  test.each([
    ['too long', gptqConfig({ dynamic: { [`-:${ENDLESS}`]: {} } }), gptq()],
    ['only Python', ct({}, [group(INT4), group(null, { targets: ['re:(?>model).*'] })]), ctPacked()],
    ['only Python', fp8Config({ modules_to_not_convert: ['lm_head', 'model.*+'] }), blocks],
  ])('is a stated skip for the modules that it may cover: %s', async (reason, config, pack) => {
    const { findings, skipped } = await judged(quantized(llama(), config, pack, butLayer1));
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
    expect((await judged(quantized(llama(), config, pack))).findings).toMatchObject([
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
    const [{ help }] = (await judged(listing('*.mlp.gate'))).findings;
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
    expect((await judged(quantized(llama(), config, pack), view)).findings).toMatchObject([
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
    const heads = (await judged(model, view)).findings.filter(({ subject }) => subject === 'float head');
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
