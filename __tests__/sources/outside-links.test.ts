import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editJson, remove, saved, scratch, write } from '../support/files.js';
import { link, repositoryWith, SHARD } from '../support/repository.js';
import { cli, findings, verdicts } from '../support/run.js';

const SECRET = 'hf_SECRETvalue';
const FORMATS = ['text', 'json', 'sarif', 'markdown'];

const secretFile = (content = `${SECRET}\n`) => join(write(scratch(), 'file', content), 'file');

function moveBehindLink(folder, name, target) {
  mkdirSync(dirname(target), { recursive: true });
  renameSync(join(folder, name), target);
  link(folder, name, target);
  return folder;
}

/** Runs each command, and returns the status of the first. */
async function statusWithoutLeak(cwd, path = '.') {
  const commands = [
    ...FORMATS.map((format) => [path, '--format', format]),
    [path, '--deep'],
    ['inspect', path, '--format', 'json'],
    ['targets', path, '--format', 'json'],
    ['diff', saved(llama()), path, '--format', 'json'],
    ['fix', path],
  ];
  const results = [];
  for (const args of commands) results.push(await cli(cwd, args));
  expect(JSON.stringify(results)).not.toMatch(/SECRET|hf_S|unexpected failure|undefined|must be one of/);
  return results[0].status;
}

test.each([
  ['config.json', SECRET],
  ['config.json', { ...llama().config, hidden_act: SECRET }],
  [INDEX, SECRET],
  [INDEX, { metadata: {}, weight_map: { [SECRET]: `${SECRET}.safetensors` } }],
  [SHARD, SECRET],
  ['tokenizer_config.json', SECRET],
  ['chat_template.jinja', `{{ ${SECRET} | ${SECRET} `],
  ['modules.json', [{ idx: 0, name: '0', path: SECRET, type: 'sentence_transformers.models.Pooling' }]],
])('%s, linked from outside and broken, fails without being quoted (%#)', async (name, content) => {
  const folder = saved(llama());
  link(folder, name, secretFile(content));
  expect(await statusWithoutLeak(folder)).toBe(1);
});

test.each([
  ['a chain of links', (root) => link(root, 'hop', secretFile()), '../hop'],
  ['a linked folder', (root) => link(root, 'away', dirname(secretFile())), '../away/file'],
  [
    'the parent of a linked folder',
    (root) => link(write(root, 'file', '{}'), 'away', join(write(dirname(secretFile()), 'in/x', ''), 'in')),
    '../away/../file',
  ],
  ["git's own folder", (root) => write(root, '.git/credentials', SECRET), '../.git/credentials'],
  ['a Hub cache in the tree', (root) => write(root, '.hf/stored_tokens', SECRET), '../.hf/stored_tokens'],
])('nothing is quoted through %s', async (_, prepare, target) => {
  const root = repositoryWith(['a']);
  prepare(root);
  link(root, 'a/config.json', target);
  expect(await statusWithoutLeak(root, 'a')).toBe(1);
});

test('the working directory is not the tree of a named path, or of a clone in it', async () => {
  const home = write(scratch(), 'key', SECRET);
  link(writeCheckpoint(join(home, 'model'), llama()), 'config.json', '../key');
  expect(await statusWithoutLeak(home, 'model')).toBe(1);
  expect(await statusWithoutLeak(home, 'model/config.json')).toBe(1);
  expect((await cli(home)).stdout).toContain(SECRET);
  mkdirSync(join(home, 'model/.git'));
  expect((await cli(home)).stdout).not.toContain(SECRET);
});

test('a linked folder is quoted only when the user names it, and never for the Action', async () => {
  const root = scratch();
  link(root, 'model', write(saved(llama()), 'config.json', SECRET));
  expect(await statusWithoutLeak(root)).toBe(1);
  expect((await cli(root, ['model'])).stdout).toContain(SECRET);
  expect(JSON.stringify(await lint({ cwd: root, paths: ['model'], frontEnd: 'action' }))).not.toContain(SECRET);
});

test('a sound model passes with any of its files outside, and the link is named', async () => {
  for (const name of readdirSync(saved(llama()))) {
    const cwd = moveBehindLink(saved(llama()), name, join(scratch(), 'file'));
    const [checkpoint] = (await lint({ cwd, require: 'weights' })).checkpoints;
    expect(checkpoint).toMatchObject({ status: 'passed', findings: [], headersRead: 3 });
    expect(checkpoint.skipped[0].reason).toContain(`${name} is linked from outside`);
  }
});

test('a finding that does not rest on the linked file keeps its details', async () => {
  const cwd = moveBehindLink(remove(saved(llama()), SHARD), 'config.json', join(scratch(), 'file'));
  expect(await findings(cwd)).toMatchObject([{ rule: 'missing-shard', message: expect.stringContaining(SHARD) }]);
});

test.each([
  'hub/models--a--b/blobs/0123abcd',
  `hub/blobs/ab/${'ab'.repeat(32)}`,
  'clone/.git/annex/objects/Xx/Yy/KEY/KEY',
])('a link to %s is read in full', async (target) => {
  const folder = editJson(saved(llama()), 'config.json', (config) => Object.assign(config, { hidden_act: 'sillu' }));
  const cwd = moveBehindLink(folder, 'config.json', join(scratch(), target));
  expect(await findings(cwd)).toMatchObject([{ message: expect.stringContaining('sillu') }]);
});

test('a link within the work tree is read in full, also from outside the named path', async () => {
  const root = write(repositoryWith(['a']), 'shared/config.json', 'plain text');
  link(root, 'a/config.json', '../shared/config.json');
  expect((await cli(root, ['a'])).stdout).toContain('plain text');
});

test('a plugin is never given the text', async () => {
  const cwd = saved(llama());
  link(cwd, 'NOTICE', secretFile());
  const given = [];
  function check({ documents }) {
    given.push(documents.get('NOTICE'));
    return [];
  }
  const docs = { summary: 'a', why: 'b' };
  await lint({ cwd, rules: [{ id: 'team/notice', severity: 'error', needs: [], reads: ['NOTICE'], docs, check }] });
  expect(given).toMatchObject([{ state: 'unreadable' }]);
  expect(JSON.stringify(given)).not.toContain(SECRET);
});

test('linked settings apply, and are not quoted', async () => {
  const cwd = remove(saved(llama()), SHARD);
  for (const content of [SECRET, { [SECRET]: 1 }, { rules: { 'secret-rule': 'off' } }]) {
    link(cwd, '.shard-lint.json', secretFile(content));
    const result = await cli(cwd);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('does not hold valid settings') });
    expect(result.stderr).not.toMatch(/secret/i);
  }
  link(cwd, '.shard-lint.json', secretFile({ rules: { 'missing-shard': 'warning' }, exclude: [SECRET] }));
  expect(await verdicts(cwd)).toEqual(['warning missing-shard', 'warning unused-ignore']);
  expect(await statusWithoutLeak(cwd)).toBe(0);
});

test('inspect and diff say that a linked config was not read', async () => {
  const cwd = moveBehindLink(saved(llama()), 'config.json', join(scratch(), 'file'));
  for (const args of [
    ['inspect', '.'],
    ['diff', saved(llama()), '.'],
  ])
    expect((await cli(cwd, args)).stdout).toContain('config.json, which is linked from outside');
});
