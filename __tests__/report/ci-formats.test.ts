import { expect, test } from '@jest/globals';
import { parse } from 'junit2json';
import { reportConcise } from '../../src/report/concise.js';
import { reportGitLab } from '../../src/report/gitlab.js';
import { reportJUnit } from '../../src/report/junit.js';
import { checkpoint, finding, HOSTILE, report, reportNaming } from '../support/reports.js';

const fromRoot = (file) => `models/${file}`;
const gitlab = (given) => JSON.parse(reportGitLab(given, fromRoot));
const junit = (given, onlyNew = false) => parse(reportJUnit(given, fromRoot, onlyNew));
const casesOf = ({ testsuite }) => testsuite.flatMap(({ testcase }) => testcase);
const WARNING = finding({ severity: 'warning' });

test('Code Quality has the fields that GitLab reads', () => {
  expect(gitlab(report([checkpoint([finding()])]))).toEqual([
    {
      description: 'a shard is missing. Fix: add it',
      check_name: 'missing-shard',
      fingerprint: expect.stringMatching(/^[\da-f]{32}$/),
      severity: 'major',
      location: { path: 'models/a/model.safetensors.index.json', lines: { begin: 7 } },
    },
  ]);
  expect(gitlab(report([checkpoint([])]))).toEqual([]);
});

test('a fingerprint survives an edit, and is never repeated', () => {
  const prints = (...findings) => gitlab(report([checkpoint(findings)])).map(({ fingerprint }) => fingerprint);
  expect(prints(finding({ line: 9, message: 'other words' }))).toEqual(prints(finding()));
  expect(new Set(prints(finding(), WARNING, finding({ subject: 'other' }))).size).toBe(3);
});

test('a JUnit reader finds failures, passes and skips, each under a name of its own', async () => {
  const skipped = [{ rule: 'a', reason: 'shard headers' }];
  const read = await junit(report([checkpoint([finding(), WARNING]), checkpoint([], { path: 'b', skipped })]));
  expect(read).toMatchObject({ tests: 4, failures: 1 });
  const line = 'a/model.safetensors.index.json:7:5: error[missing-shard] a shard is missing';
  expect(casesOf(read)).toMatchObject([
    { name: 'missing-shard shards', failure: [{ message: line, inner: `${line}\nhelp: add it` }] },
    { name: 'missing-shard shards-2', 'system-out': [expect.stringContaining('warning[')] },
    { name: 'no findings', classname: 'models/b' },
    { name: 'not checked', skipped: [{ message: 'shard headers' }] },
  ]);
});

test.each([
  ['a warning', report([checkpoint([WARNING])]), false, 0],
  ['a warning that fails the run', report([checkpoint([WARNING], { status: 'failed' })]), false, 1],
  ['an old error under --only-new', report([checkpoint([finding({ new: false })])]), true, 0],
  ['an error in the settings', report([], { findings: [finding()] }), false, 1],
  ['no checkpoint', report([]), false, 0],
])('%s is one case', async (_, given, onlyNew, failures) => {
  expect(await junit(given, onlyNew)).toMatchObject({ tests: 1, failures });
});

test('concise has a line for each finding, and then the summary', () => {
  expect(reportConcise(report([checkpoint([finding()])])).split('\n')).toEqual([
    'a/model.safetensors.index.json:7:5: error[missing-shard] a shard is missing',
    expect.stringMatching(/^1 error in 1 checkpoint/),
    '',
  ]);
});

test.each([...HOSTILE, ']]></failure>"\uffff\0'])('%j stays text', async (name) => {
  const given = reportNaming(name);
  expect(casesOf(await junit(given))).toHaveLength(3);
  expect(reportJUnit(given, fromRoot)).toMatch(/^[\n -\ud7ff\ue000-\ufffd]*$/);
  expect(gitlab(given)).toHaveLength(2);
  expect(reportConcise(given).split('\n')).toHaveLength(6);
});
