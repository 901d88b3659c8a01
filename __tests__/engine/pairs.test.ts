import { expect, test } from '@jest/globals';
import { fails } from '../../src/engine/problem.js';
import { severityOf, withEffects } from '../../src/engine/severity.js';
import { scopeOf } from '../../src/loaders/scope.js';
import { parseTargets } from '../../src/loaders/target.js';

const ADAPTER = {
  loader: 'peft',
  format: 'safetensors',
  names: ['adapter_config.json', 'adapter_model.safetensors'],
  folders: [],
};
const scope = (targets) => scopeOf(ADAPTER, parseTargets(targets, 'target'));
const impacts = [fails('peft', { before: '0.16', with: { loader: 'transformers', since: '4.52' }, does: 'fails' })];

test.each([
  ['peft@0.15,transformers@4.52', 'error'],
  ['peft@0.15,transformers@4.51', 'off'],
  ['peft@0.16,transformers@4.52', 'off'],
  ['peft@0.15', 'error'],
  ['transformers@4.52', 'off'],
  ['peft@0.10+,transformers@4.40+', 'error'],
])('an impact on a pair of releases, for %s, is %s', (targets, severity) => {
  expect(severityOf({ impacts }, scope(targets))).toBe(severity);
});

test('a message names both libraries', () => {
  expect(withEffects('it is old', impacts, scope('peft'))).toMatch(
    /^it is old, so peft 0.10 to 0.15 with transformers 4.52 to [\d.]+ fails$/,
  );
});
