import { expect, test } from '@jest/globals';
import { bisect } from '../../scripts/data/bisect.js';
import { tablesOf } from '../../scripts/data/differences.js';

test('a release is asked only for what the releases around it disagree on', () => {
  const versions = [0, 1, 2, 3, 4, 5, 6, 7, 8];
  const truth = (version) => ({ same: 1, changes: version < 3 ? 'old' : 'new', ...(version > 6 && { comes: 1 }) });
  const asked = [];
  const askFor = (version, keys) => {
    asked.push(...keys.map((key) => `${key} ${version}`));
    return Object.fromEntries(Object.entries(truth(version)).filter(([key]) => keys.includes(key)));
  };
  expect(bisect(versions, truth(0), truth(8), askFor, Object.is)).toEqual(versions.map((each) => [each, truth(each)]));
  expect(asked.sort()).toEqual(['changes 2', 'changes 3', 'changes 4', 'comes 4', 'comes 6', 'comes 7']);
});

test('each fact has its own ranges, and what the newest does is not stored', () => {
  const empty = { defaults: {}, fields: [], reads: [], aliases: {}, anyTypeIn: [], layerNames: [], tying: {} };
  const reading = (config, rope, sample) => ({
    configs: { a: { ...empty, ...config }, b: empty },
    samples: { a: sample },
    names: { rope },
  });
  const names = { prefix: 'model', foreign: ['w'] };
  expect(
    tablesOf([
      ['4.40', reading({}, [], names)],
      ['4.41', reading({ reads: ['head_dim'] }, ['yarn'], names)],
      ['5.0', reading({ reads: ['head_dim'] }, ['yarn'], {})],
    ]),
  ).toEqual({
    differences: { a: { unread: [{ before: '4.41', value: ['head_dim'] }], names: [{ before: '5.0', value: names }] } },
    'differences-names': { rope: [{ since: '4.41', names: ['yarn'] }] },
  });
});
