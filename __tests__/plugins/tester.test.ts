import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { edit, safetensors, testCheck } from '../../src/index.js';
import { PROJECT, scratch, write } from '../support/files.js';

const weights = (dtype) => safetensors({ 'head.weight': [dtype, [65536, 65536]] });
const wide = { name: 'F32', change: [edit.write('model.safetensors', weights('F32'))], subjects: ['F32'] };
const from = { 'config.json': { model_type: 'mine' }, 'model.safetensors': weights('BF16') };
const rule = {
  id: 'team/wide',
  severity: 'warning',
  needs: ['tensors'],
  docs: { summary: 'A summary.', why: 'A reason.' },
  *check({ tensors }) {
    const [found] = [...(tensors?.byName.values() ?? [])].filter(({ layout }) => layout?.dtype === 'F32');
    if (found)
      yield { subject: 'F32', message: `${found.name} is F32`, help: 'save in 16 bits', tensors: [found.name] };
  },
};

testCheck(
  rule,
  {
    from,
    valid: [{ change: [edit.set('config.json', ['text_config', 'dtype'], 'float32')] }],
    invalid: [{ ...wide, message: /is F32$/, help: '16 bits', file: 'model.safetensors', tensors: ['head.weight'] }],
  },
  test,
);

test.each([
  [
    'a folder that is not clean',
    { from: { ...from, 'model.safetensors': weights('F32') } },
    'allows the folder as it is',
  ],
  ['a valid case with a finding', { valid: [{ change: wide.change }] }, 'found: warning team/wide'],
  [
    'an invalid case with none',
    { invalid: [{ ...wide, change: [edit.unset('config.json', 'model_type')] }] },
    'found: nothing',
  ],
  ['another subject', { invalid: [{ ...wide, subjects: ['F64'] }] }, 'wanted [F64]'],
  ['another severity', { invalid: [{ ...wide, severity: 'error' }] }, 'wrong severity'],
  ['another message', { invalid: [{ ...wide, message: 'F64' }] }, 'the message lacks F64'],
  ['a skip that is not given', { invalid: [{ ...wide, skipped: 'headers' }] }, 'no skip has headers'],
  ['findings of other rules', { others: [] }, 'the other checks found'],
  ['a repeated case', { invalid: [wide, wide] }, 'repeats another'],
  [
    'an edit that does nothing',
    { valid: [{ change: [edit.replace('config.json', 'yours', 'ours')] }] },
    'changes nothing',
  ],
  ['an edit of no file', { valid: [{ change: [edit.remove('tokenizer.json')] }] }, 'there is no tokenizer.json'],
  ['no invalid case', { invalid: [] }, 'give invalid cases'],
])('it fails on %s', async (_, cases, message) => {
  await expect(testCheck(rule, { from, invalid: [wide], ...cases })).rejects.toThrow(message);
});

test('it fails on a rule that is silent behind pointers', async () => {
  await expect(testCheck({ ...rule, needs: [] }, { from, invalid: [wide] })).rejects.toThrow(
    'neither a finding nor a skip',
  );
});

test('the list of layers refuses an import from above, and I/O in a rule', () => {
  const root = write(
    scratch(),
    'rules/a.ts',
    "import type { A } from '../report/a.js';\nimport 'node:fs';\nimport '../util/b.js';",
  );
  const { status, stderr } = spawnSync(process.execPath, ['scripts/layers.js', root], {
    cwd: PROJECT,
    encoding: 'utf8',
  });
  expect([status, stderr.match(/(?<=: ).*/g)]).toEqual([1, ['report is not below rules', 'rules does no I/O']]);
});

test.each([
  ['no invalid cases', { from, valid: [] }, 'give invalid cases'],
  ['no subjects', { from, invalid: [{ change: wide.change }] }, 'a list of its subjects'],
  ['no folder', { invalid: [wide] }, 'as `from`'],
  ['an edit outside a list', { from, invalid: [{ ...wide, change: wide.change[0] }] }, 'a list of edits'],
])('cases with %s are refused in words', (_, cases, message) =>
  expect(testCheck(rule, cases)).rejects.toThrow(message),
);
