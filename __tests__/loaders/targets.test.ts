import { describe, expect, test } from '@jest/globals';
import { llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { newestRelease, probedReleases } from '../../src/data/releases.js';
import { breaksSomeUses, fails, POLICY } from '../../src/engine/problem.js';
import { severityOf, targetsOf, verdictsOf, withEffects } from '../../src/engine/severity.js';
import { lint } from '../../src/index.js';
import { scopeOf } from '../../src/loaders/scope.js';
import { parseTargets } from '../../src/loaders/target.js';
import { evidence } from '../../src/report/wording.js';
import { remove, saved, scratch, write } from '../support/files.js';
import { cli } from '../support/run.js';

const NEWEST = newestRelease('transformers');
const parsed = (given) => parseTargets(given, '--target');
const MODEL = { loader: 'transformers', format: 'safetensors', names: [], folders: [] };
const ADAPTER = { ...MODEL, loader: 'peft' };
const scope = (given = [], candidate = MODEL) => scopeOf(candidate, parsed(given));

describe('syntax', () => {
  test.each([
    ['transformers', `transformers@${NEWEST}`, [NEWEST]],
    ['Transformers@4.57.6', 'transformers@4.57', ['4.57']],
    ['transformers@4', 'transformers@4', ['4.57', NEWEST]],
    ['transformers@5', 'transformers@5', [NEWEST]],
    ['transformers@99', 'transformers@99', ['99.0']],
    ['transformers@4.57+', 'transformers@4.57+', probedReleases('transformers').filter((one) => /^(4.57|5)/.test(one))],
    ['llama.cpp@b9000', 'llama.cpp@b9000', ['b9000']],
  ])('%s', (text, name, versions) => {
    const [target] = parsed(text);
    expect([target.name, target.releases.map(({ version }) => version)]).toEqual([name, versions]);
  });

  test('lists may be repeated or have commas, and name a target once', () => {
    expect(parsed(['peft@0.18, transformers@4.57', 'peft@0.18']).map(({ name }) => name)).toEqual([
      'peft@0.18',
      'transformers@4.57',
    ]);
  });

  test.each([
    ['nonsense', 'known are transformers'],
    ['transformer==4.51', 'write it as transformers or transformers@'],
    ['', 'names no loader'],
    ['transformers@', 'names no release'],
    ['transformers@latest', 'names no release'],
    ['transformers@4.51@5', 'names no release'],
    ['transformers@b9222', 'names no release'],
    ['llama.cpp@1.0', 'write it as llama.cpp@b'],
  ])('%j is refused', (text, advice) => expect(() => parsed(text)).toThrow(advice));
});

describe('severity', () => {
  const [OLD, NEW] = [{ before: '5.0' }, { since: '5.0' }];
  test.each([
    ['damage', fails('any'), [], 'error'],
    ['damage, for a target that does not apply', fails('any'), ['peft'], 'error'],
    ['an old failure', fails('transformers', OLD), [], 'off'],
    ['an old failure, for that release', fails('transformers', OLD), ['transformers@4.57'], 'error'],
    ['an old failure, for a range', fails('transformers', OLD), ['transformers@4.57+'], 'error'],
    ['an old failure, for the nearest release', fails('transformers', OLD), ['transformers@3.0'], 'error'],
    ['an advisory one', fails('transformers', { ...OLD, isAdvisory: true }), [], 'warning'],
    [
      'an advisory one, for that release',
      fails('transformers', { ...OLD, isAdvisory: true }),
      ['transformers@4'],
      'error',
    ],
    ['an advisory one that the default has', fails('transformers', { ...NEW, isAdvisory: true }), [], 'warning'],
    ['a new failure, for an old release', fails('transformers', NEW), ['transformers@4.57'], 'warning'],
    ['a new failure, for both', fails('transformers', NEW), ['transformers@4'], 'error'],
    ['a failure in one of two probed releases', fails('transformers', OLD), ['transformers@4.99'], 'warning'],
    ['a failure in both', fails('own'), ['transformers@4.99'], 'error'],
    ['a failure of another loader', fails('peft'), [], 'off'],
    ['a failure of some uses', breaksSomeUses('transformers'), ['transformers'], 'warning'],
  ])('%s', (_, impact, targets, severity) => {
    expect(severityOf({ impacts: [impact] }, scope(targets))).toBe(severity);
    expect(severityOf({ impacts: [impact], unproven: true }, scope(targets))).not.toBe('error');
  });

  test('a library under a target is at its newest release unless it is named', () => {
    const impacts = [fails('transformers', OLD)];
    expect(severityOf({ impacts }, scope(['peft'], ADAPTER))).toBe('off');
    expect(targetsOf({ impacts }, scope(['transformers@4.57'], ADAPTER))).toEqual([
      'transformers@4.57',
      `peft@${newestRelease('peft')}`,
    ]);
  });

  test.each([
    ['fails', { problems: [{ impacts: [fails('own')] }] }],
    ['unknown', { problems: [{ impacts: [fails('own')], unproven: true }] }],
    ['unknown', { doubted: [{ impacts: [fails('own')] }] }],
    ['unknown', { doubted: [{ impacts: [fails('any')] }] }],
    ['loads', { problems: [{ impacts: [POLICY, breaksSomeUses('own'), fails('transformers', OLD)] }] }],
  ])('the verdict is %s for %j', (status, found) => {
    expect(verdictsOf(scope(), { problems: [], doubted: [], ...found })).toMatchObject([{ status }]);
  });

  test('a message gets the loader and its releases from the impacts', () => {
    const impacts = [
      fails('transformers', { since: '4.57', before: '5.0', does: 'fails' }),
      fails('own', { does: 'warns' }),
    ];
    expect(withEffects('it is odd', impacts, scope())).toBe(
      'it is odd, so transformers 4.57 fails, and transformers warns',
    );
  });
});

describe('reports', () => {
  const savedBy5 = llama({
    rope_parameters: { rope_theta: 500000, rope_type: 'default' },
    transformers_version: '5.17.0',
  });
  const statuses = ({ targets }) => Object.fromEntries(targets.map(({ target, status }) => [target, status]));

  test('a pass names what it is for, in every format', async () => {
    const folder = saved(llama());
    for (const format of ['text', 'markdown', 'github'])
      expect((await cli(folder, ['--format', format])).stdout).toContain(
        `1 checkpoint passed for transformers ${NEWEST}`,
      );
    expect(JSON.parse((await cli(folder, ['--format=sarif'])).stdout).runs[0].properties.targets).toEqual([
      `transformers ${NEWEST}`,
    ]);
  });

  test('each target has its verdict, and a finding names those that it holds for', async () => {
    const target = ['transformers@4.57', 'transformers', 'peft@0.18'];
    const [checkpoint] = (await lint({ cwd: saved(savedBy5), target })).checkpoints;
    expect(statuses(checkpoint)).toEqual({
      'transformers@4.57': 'fails',
      [`transformers@${NEWEST}`]: 'loads',
      'peft@0.18': 'not-applicable',
    });
    expect(checkpoint.findings).toMatchObject([{ rule: 'unsupported-by-target', targets: ['transformers@4.57'] }]);
  });

  test.each([
    ['transformers@9.1', `no data for transformers 9.1, so it went by the nearest release, ${NEWEST}.`],
    ['transformers@9.1', 'Whether it loads in transformers 9.1 is not known.'],
    ['llama.cpp@b9222', 'Whether it loads in llama.cpp b9222 is not known.'],
    ['peft@0.18', 'No checkpoint here is for peft 0.18.'],
  ])('--target %s says: %s', async (target, text) => {
    expect(await cli(saved(llama()), ['--target', target])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(text),
    });
  });

  test('a warning does not hide that a target is unknown', async () => {
    const check = () => [{ message: 'a doubt', help: 'look at it' }];
    const rule = { id: 'team/doubt', severity: 'warning', needs: [], docs: { summary: 'A.', why: 'B.' }, check };
    const report = await lint({ cwd: saved(llama()), target: ['llama.cpp', 'transformers'], rules: [rule] });
    expect(report.summary).toEqual({ errors: 0, warnings: 1, failed: false });
    expect(evidence(report)).toMatch(/^Whether it loads in llama.cpp b\d+ is not known/);
  });

  test('an engine leaves the errors that no loader survives', async () => {
    expect((await cli(remove(saved(llama()), shardName(1, 3)), ['--target', 'llama.cpp'])).status).toBe(1);
  });

  test('an override has its own target, and the flag beats both', async () => {
    const root = write(scratch(), '.shard-lint.json', {
      target: ['transformers@4.57'],
      overrides: [{ path: 'b', target: 'transformers' }],
    });
    for (const name of ['a', 'b']) writeCheckpoint(`${root}/${name}`, savedBy5);
    const outcome = async (target) => (await lint({ cwd: root, target })).checkpoints.map(({ status }) => status);
    expect([await outcome(), await outcome('transformers')]).toEqual([
      ['failed', 'passed'],
      ['passed', 'passed'],
    ]);
  });

  test.each([
    [{ target: 'vlm' }, ':2:3: target "vlm" names no loader'],
    [{ target: 4 }, 'target must be a string or a list'],
    [{ overrides: [{ path: 'a', target: ['peft@x'] }] }, ':5:7: target "peft@x" names no release'],
  ])('the setting %j is refused', async (settings, text) => {
    expect(await cli(write(saved(llama()), '.shard-lint.json', settings))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(text),
    });
  });
});
