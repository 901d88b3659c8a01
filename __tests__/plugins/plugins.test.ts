import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { defineRule, lint } from '../../src/index.js';
import { saved, scratch, write } from '../support/files.js';
import { cli } from '../support/run.js';

const docs = { summary: 'A summary.', why: 'A reason.' };
const source = (check, fields = '') =>
  `export default { id: 'team/rule', severity: 'error', needs: ['tensors'], docs: ${JSON.stringify(docs)}, ${check}, ${fields} };`;
const withPlugin = (text, args = []) =>
  cli(write(saved(llama()), 'my rules.mjs', text), [...args, '--plugin', 'my rules.mjs']);

test('a plugin’s finding gets a position, and its page is explained', async () => {
  const plugin = source("*check() { yield { message: 'no', help: 'do', tensors: ['lm_head.weight'] }; }");
  const { status, stdout } = await withPlugin(plugin);
  expect(status).toBe(1);
  expect(stdout).toContain(`error[team/rule]: no\n  --> ${INDEX}:6:5`);
  expect((await withPlugin(plugin, ['explain', 'team/rule'])).stdout).toContain('A reason.');
});

test.each([
  [
    source("*check() { throw new Error('boom'); }"),
    'rule team/rule failed on model.safetensors.index.json: plugin my rules.mjs threw: boom',
  ],
  [source("async check() { throw new Error('late'); }"), 'not be async'],
  [source("check: () => [{ message: 'no help' }]"), 'needs a message and a help text'],
  [source("check: () => [{ message: 'a', help: 'b', at: { line: 3 } }]"), 'a location names'],
  [source('check() {}', "id: 'missing-shard'"), 'the id missing-shard is taken'],
  [source('check() {}', "needs: ['weights']"), 'a list from: checkpoint'],
  ['export const rule = {};', 'as the default'],
  ['throw new Error("at import");', 'plugin my rules.mjs cannot be loaded: at import'],
  ['not javascript', 'plugin my rules.mjs cannot be loaded'],
])('a faulty plugin is named in one line, with status 2: %#', async (text, message) => {
  const { status, stdout, stderr } = await withPlugin(text);
  expect({ status, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    status: 2,
    stdout: '',
    lines: [expect.stringContaining(message)],
  });
});

test('a rule is skipped, visibly, without the facts that it needs', async () => {
  const check = ({ headers }) => [
    { message: `${headers.length} headers`, help: 'none', at: { file: INDEX, key: undefined } },
  ];
  const rules = [defineRule({ id: 'headers', severity: 'warning', needs: ['headers'], docs, check })];
  const reportOn = async (pointers) => (await lint({ cwd: saved(llama(), { pointers }), rules })).checkpoints[0];
  expect((await reportOn(false)).findings).toMatchObject([
    { rule: 'headers', severity: 'warning', message: '3 headers' },
  ]);
  expect((await reportOn(true)).skipped).toContainEqual({
    rule: 'headers',
    reason: expect.stringContaining('--lfs headers'),
  });
});

test.each([
  ['a name', () => 'config.json', 'models/a/config.json'],
  ['a name after ./', () => './config.json', 'models/a/config.json'],
  ['a path from the facts', ({ config }) => config.path, 'models/a/config.json'],
  ['a name in reads', () => 'models/a/card.json', 'models/a/models/a/card.json'],
  ['a path from documents', ({ documents }) => documents.get('models/a/card.json').path, 'models/a/models/a/card.json'],
])('at.file may be %s', async (_, fileOf, file) => {
  const cwd = scratch();
  write(writeCheckpoint(join(cwd, 'models/a'), llama()), 'models/a/card.json', { a: 1, vocab_size: 2 });
  const check = (facts) => [{ message: 'no', help: 'do', at: { file: fileOf(facts), key: ['vocab_size'] } }];
  const rule = { id: 'team/rule', severity: 'error', needs: ['config'], reads: ['models/a/card.json'], docs, check };
  const [{ findings }] = (await lint({ cwd, rules: [rule] })).checkpoints;
  expect(findings).toMatchObject([{ file, excerpt: { text: expect.stringContaining('vocab_size') } }]);
});
