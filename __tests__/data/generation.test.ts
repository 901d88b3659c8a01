import { describe, expect, test } from '@jest/globals';
import { describeChanges } from '../../scripts/data/changes.js';
import { factsIn, featuresIn, mergeDifferences, mergeFacts, mergeFeatures } from '../../scripts/data/merge.js';
import { patchOf } from '../../scripts/data/older-entries.js';
import { manifest, pinsOf, releasesOf } from '../../scripts/environments.js';
import { inputsOf, typeDifferences } from '../../src/data/libraries.js';
import { featureNames, probedReleases, releasesWithout, supports } from '../../src/data/releases.js';

describe('merging the answers of releases', () => {
  test('a feature has a closed range, with its gaps', () => {
    const answers = [
      ['4.9', { type: ['kept', 'also', 'gone', 'back'] }],
      ['4.10', { type: ['kept', 'also', 'new'] }],
      ['5.0', { type: ['kept', 'also', 'new', 'back'], rope: ['yarn'] }],
    ];
    expect(mergeFeatures(answers)).toEqual({
      rope: [{ since: '5.0', names: ['yarn'] }],
      type: [
        { names: ['also', 'kept'] },
        { except: [{ since: '4.10', before: '5.0' }], names: ['back'] },
        { before: '4.10', names: ['gone'] },
        { since: '4.10', names: ['new'] },
      ],
    });
    const stored = { probed: answers.map(([version]) => version), features: mergeFeatures(answers) };
    for (const [version, { type }] of answers)
      expect(featuresIn(stored, version).type.sort()).toEqual([...type].sort());
  });

  test('each fact of a row has runs of its own, and a release is read back as it answered', () => {
    const answers = [
      ['0.9', { A: { lora: false, takes: ['x'] }, B: { lora: true } }],
      ['0.10', { A: { lora: true } }],
      ['0.11', { A: { lora: true, takes: ['x'] } }],
    ];
    const table = mergeFacts(answers);
    expect(table.A).toEqual({
      lora: [
        { before: '0.10', value: false },
        { since: '0.10', value: true },
      ],
      takes: [
        { before: '0.10', value: ['x'] },
        { since: '0.11', value: ['x'] },
      ],
    });
    const probed = answers.map(([version]) => version);
    for (const [version, rows] of answers) expect(factsIn(table, probed, version)).toEqual({ B: {}, ...rows });
  });

  test('an older entry is stored as the paths that differ', () => {
    expect(
      patchOf(
        { a: { b: 'a long value that stays', c: [1] }, d: 1 },
        { a: { b: 'a long value that stays', c: [2] }, e: null },
      ),
    ).toEqual([[['a', 'c'], [2]], [['d']], [['e'], null]]);
  });

  test('releases that differ alike share a row, which ends with their major', () => {
    const answers = [
      ['4.40', { a: { theta: 1 } }],
      ['4.41', { a: { theta: 1 }, b: {} }],
      ['4.57', { a: { theta: 2 }, b: {} }],
      ['5.17', {}],
    ];
    expect(mergeDifferences(answers)).toEqual({
      a: [
        { before: '4.57', theta: 1 },
        { since: '4.57', before: '5.0', theta: 2 },
      ],
      b: [{ since: '4.41', before: '5.0' }],
    });
  });
});

test('changes are said in words', () => {
  const state = (files) => new Map(Object.entries(files).map(([name, value]) => [name, JSON.stringify(value)]));
  const entry = (library, size) => ({ library, classes: { M: { tensors: [{ name: 'w', shape: [size] }] } } });
  const old = state({
    'catalogue/a.json': entry('1', 2),
    'loaders/x.json': { probed: ['1.0'], features: { type: [{ names: ['a'] }] } },
    'tables/x/config.json': { dtypes: ['half'], rope: { also: [] } },
  });
  const now = state({
    'catalogue/a.json': entry('2', 3),
    'catalogue/b.json': entry('2', 3),
    'loaders/x.json': {
      probed: ['1.0', '1.1'],
      features: { type: [{ names: ['a'] }, { since: '1.1', names: ['b'] }] },
    },
    'tables/x/config.json': { dtypes: ['float'], rope: { also: ['su'] } },
  });
  expect(describeChanges(old, old)).toEqual(['Nothing changed.']);
  expect(describeChanges(old, now)).toEqual([
    'catalogue: types added: b',
    'catalogue/a: tensors changed: M.w',
    'loaders/x: releases added: 1.1',
    'loaders/x: types added: b',
    'tables/x/config: dtypes added: float',
    'tables/x/config: dtypes removed: half',
    'tables/x/config: rows changed: rope',
    'Files changed: 4',
  ]);
});

describe('the store', () => {
  test.each(Object.keys(manifest.loaders))('has every pinned release of %s', (loader) => {
    expect(probedReleases(loader)).toEqual(releasesOf(loader));
    for (const version of releasesOf(loader))
      expect(pinsOf(`${loader}@${version}`)[0].replace(/=+/, ' ')).toContain(`${loader} ${version.replace('b', '')}`);
  });

  test('names the features of the newest release alone', () => {
    expect(featureNames('peft', 'method')).toContain('LORA');
    expect(featureNames('peft', 'task')).toContain('CAUSAL_LM');
    expect(supports('transformers', 'class/BeitFeatureExtractor', '4.57')).toBe(true);
    expect(featureNames('transformers', 'class')).not.toContain('BeitFeatureExtractor');
  });

  test.each(['constructor', '__proto__', 'llama/x', ''])('knows nothing named "%s"', (name) => {
    expect([inputsOf(name), typeDifferences(name, 'rope'), featureNames('peft', name)]).toEqual([undefined, [], []]);
    expect(releasesWithout('transformers', `type/${name}`)).toEqual([{}]);
  });
});
