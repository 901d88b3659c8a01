import { expect, test } from '@jest/globals';
import { annotationLines, reportGitHub } from '../../src/report/annotations.js';
import { remove } from '../support/files.js';
import { checkpoint, finding, HOSTILE, report, reportNaming } from '../support/reports.js';
import { committed, repositoryWith, SHARD } from '../support/repository.js';
import { cli } from '../support/run.js';

const linesOf = (...findings) => annotationLines(report([checkpoint(findings)]), (file) => `top/${file}`);

test('an annotation has its place from the root, with properties and message escaped', () => {
  expect(linesOf(finding({ file: 'a,b:c%', message: '50% lost' }))).toEqual([
    '::error file=top/a%2Cb%3Ac%25,line=7,endLine=7,col=5,endColumn=9,title=shard-lint missing-shard::50%25 lost%0AFix: add it',
  ]);
});

test('a file on the Hub is named in the message', () => {
  expect(linesOf(finding({ file: 'hf://a/b/config.json' }))).toEqual([
    '::error title=shard-lint missing-shard::hf://a/b/config.json: a shard is missing%0AFix: add it',
  ]);
});

test('errors come first and new before old, ten of each severity, and the rest are counted', () => {
  const many = (length, fields) => Array(length).fill(finding(fields));
  const lines = linesOf(...many(11, { severity: 'warning' }), ...many(10, { new: false }), ...many(2, { new: true }));
  expect(lines.map((line) => line.split(' ')[0] + (line.includes('also in the base') ? ' old' : ''))).toEqual([
    ...Array(2).fill('::error'),
    ...Array(8).fill('::error old'),
    ...Array(10).fill('::warning'),
    '::notice',
  ]);
  expect(lines.at(-1)).toContain('3 more findings');
});

test.each(HOSTILE)('%j gives the runner no command', (name) => {
  const text = reportGitHub(reportNaming(name), (file) => file);
  const commands = text.split('\n').filter((line) => /^\s*::/.test(line));
  const ours = /^::error file=[^,:]+,line=7,endLine=7,col=5,endColumn=9,title=[\w -]+::/;
  expect(commands).toEqual([expect.stringMatching(ours), expect.stringMatching(ours)]);
  expect(commands[0].match(/%0A/g)).toHaveLength(1);
  expect(text.replaceAll('\n', ' ')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\p{Zl}]|##\[/u);
});

test('under only-new an old finding is a notice, and takes no place of a new one', () => {
  const findings = [...Array(12).fill(finding({ new: false })), finding({ new: true, severity: 'warning' })];
  const lines = annotationLines(report([checkpoint(findings)]), String, true);
  expect(lines.map((line) => line.split(' ')[0])).toEqual(['::warning', ...Array(7).fill('::notice')]);
  expect(lines.at(-1)).toContain('6 more findings');
});

test('--format github follows --only-new', async () => {
  const root = committed(remove(repositoryWith(['a']), `a/${SHARD}`));
  const args = ['--format=github', '--base=HEAD', '--all'];
  expect((await cli(root, args)).stdout).toMatch(/^::error file=a/);
  expect((await cli(root, [...args, '--only-new'])).stdout).toMatch(/^::notice file=a/);
});
