import { expect, test } from '@jest/globals';
import { llama, quantised } from '../../scripts/checkpoints.js';
import { matchInTime, pythonPattern, wildcardOrPattern } from '../../src/quant/patterns.js';
import { blocks, ctConfig, ctPacked, fp8Config, gptq, gptqConfig, group, INT4, judged } from '../support/quantised.js';

const NAME = 'model.layers.12.mlp.up_proj';

test.each([
  ['model\\.layers', true],
  ['layers', false],
  ['(?i)MODEL', true],
  ['\\Amodel.*proj\\Z', true],
  ['(?P<m>m)odel.*(?P=m)lp', true],
  ['model.layers.\\d{,2}\\.', true],
])('the Python pattern %s gives %s', (pattern, matches) => {
  expect(pythonPattern(pattern)(NAME)).toBe(matches);
});

test.each([
  ['model.layers.1*', true],
  ['model.layers.2*', false],
  ['*.mlp', true],
  ['model.layers.**', true],
  ['*.1[!2].*', false],
  ['model.layers.*.mlp', true],
  ['re:.*up_proj$', true],
  ['*[', false],
])('the entry %s gives %s', (entry, matches) => {
  expect(wildcardOrPattern(entry)(NAME)).toBe(matches);
});

test.each(['a*+', '(?>a)', '(?x) a', '(?#note)a', '\\p{L}', '(unclosed'])(
  '%s is reported, not guessed at',
  (pattern) => {
    expect(matchInTime(1, () => pythonPattern(pattern)(NAME)).unmatched).toContain(pattern);
  },
);

const ENDLESS = '(.*)*(.*)*!';
const ct = (fields, groups = group(INT4)) => ctConfig('pack-quantized', groups, fields);

test.each([
  ['too long', ct({ ignore: [`re:${ENDLESS}`] }), ctPacked()],
  ['too long', gptqConfig({ dynamic: { [ENDLESS]: { bits: 8 } } }), gptq()],
  ['only Python', ct({}, [group(INT4), group(INT4, { targets: ['re:(?>model).*'] })]), ctPacked()],
  ['only Python', fp8Config({ modules_to_not_convert: ['model.*+'] }), blocks],
  ['too large', ct({ ignore: [`re:${'(?:a|b)?x'.repeat(100_000)}`] }), ctPacked()],
])(
  'a pattern that cannot be matched is a stated skip: %s',
  async (reason, config, pack) => {
    const { findings, skipped } = await judged(quantised(llama(), config, pack, (name) => !name.includes('layers.1.')));
    expect(findings).toEqual([]);
    expect(skipped).toContainEqual({ rule: 'quant-config-mismatch', reason: expect.stringContaining(reason) });
  },
  30_000,
);
