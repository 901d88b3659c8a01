import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { editJson, PROJECT, read, remove, scratch, write } from '../support/files.js';
import { committed, repositoryWith, SHARD, script } from '../support/repository.js';
import { CLI, cli, commit, findings, git, run } from '../support/run.js';

const broken = () => remove(repositoryWith(), `a/${SHARD}`);

test('--output writes the format, and prints the text report', async () => {
  const root = broken();
  const { stdout } = await cli(root);
  expect(await cli(root, ['--format', 'json', '--output', 'reports/a.json'])).toEqual({
    stdout,
    stderr: '',
    status: 1,
  });
  expect(JSON.parse(read(root, 'reports/a.json')).summary.errors).toBe(1);
  await cli(root, ['--output', 'a.txt'], { FORCE_COLOR: '1' });
  expect(read(root, 'a.txt')).toBe(stdout);
  const stderr = 'shard-lint: cannot write the report to a (EISDIR)\n';
  expect(await cli(root, ['--output', 'a'])).toEqual({ stdout, stderr, status: 2 });
});

test('--select shows some rules, even one that is off, and does not claim that the model loads', async () => {
  const root = editJson(broken(), 'a/config.json', (config) => Object.assign(config, { hidden_act: 'nonesuch' }));
  write(root, '.shard-lint.json', { rules: { 'missing-shard': 'off' } });
  const rules = async (...select) => (await findings(root, { select })).map(({ rule }) => rule);
  expect(await rules('missing-shard')).toEqual(['missing-shard']);
  expect(await rules('missing-shard', 'invalid-config')).toHaveLength(2);
  const { stdout, status } = await cli(root, ['a', '--select', 'invalid-index, invalid-shard', '--format', 'json']);
  expect([status, JSON.parse(stdout).checkpoints[0].targets[0].status]).toEqual([0, 'unknown']);
  expect(await cli(root, ['--select', 'nonesuch'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching('no rule'),
  });
});

test('the GitLab job of the manual fails a merge request only for what is new, in a shallow clone', async () => {
  const job = parse(/```yaml\n(shard-lint:.*?)```/s.exec(read(PROJECT, 'docs/ci.md'))[1])['shard-lint'];
  const bin = dirname(script(scratch(), 'shard-lint', `exec '${process.execPath}' '${CLI}' "$@"`));
  const origin = broken();
  const base = commit(origin);
  async function pipeline(env) {
    const clone = join(scratch(), 'clone');
    git(origin, 'clone', '--quiet', '--depth=1', `file://${origin}`, clone);
    const options = { cwd: clone, env: { ...job.variables, ...env, PATH: `${bin}:${process.env.PATH}` } };
    const { status } = await run('sh', ['-euc', job.script.join('\n')], options);
    return [status, JSON.parse(read(clone, job.artifacts.reports.codequality)).length];
  }
  committed(write(origin, 'notes.txt', 'a'));
  expect(await pipeline({})).toEqual([1, 1]);
  expect(await pipeline({ CI_MERGE_REQUEST_TARGET_BRANCH_SHA: '', CI_MERGE_REQUEST_DIFF_BASE_SHA: base })).toEqual([
    0, 1,
  ]);
  committed(remove(origin, `b/${SHARD}`));
  expect(await pipeline({ CI_MERGE_REQUEST_TARGET_BRANCH_SHA: base })).toEqual([1, 2]);
});

test('the published schema suggests rule ids and targets, and takes others too', () => {
  const schema = JSON.parse(read(PROJECT, 'schemas/settings.schema.json'));
  const { rules, ruleId, targetName } = schema.definitions;
  expect(Object.keys(rules.properties)).toEqual(ruleId.anyOf[0].enum);
  expect(ruleId.anyOf[0].enum).toContain('missing-shard');
  expect(targetName.anyOf[0].enum).toEqual(expect.arrayContaining(['vllm', 'transformers@4.51']));
  const isValid = new Ajv({ allowUnionTypes: true }).compile(schema);
  const ignore = [{ rule: 'team/licence', subject: 'a', tensor: ['b'], reason: 'c' }];
  expect(isValid({ rules: { 'team/licence': 'off' }, target: 'transformers@4.51+', ignore })).toBe(true);
  expect(isValid({ rules: { 'missing-shard': 'loud' } })).toBe(false);
});
