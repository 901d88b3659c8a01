import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { INDEX, llama, pointerText, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { action, checkOut, hosted, loseShard, pullRequest, push, putModel } from '../support/action.js';
import { editJson, read, remove, saved, scratch, write } from '../support/files.js';
import { TOKEN } from '../support/github.js';
import { git } from '../support/run.js';
import { hubOf, MODEL } from '../support/servers.js';

const breakGood = (root) => loseShard(root, 'good');
const editReadme = (root) => write(root, 'README.md', 'Models\n');
const touch = (name) => (root) => editJson(root, `${name}/config.json`, (config) => (config.use_cache = true));
const ONLY_GOOD = { status: 1, linted: { good: 'failed' } };
const EVERYTHING = { good: 'passed', old: 'failed' };

const moveIndexToLfs = (github) => (root) => {
  const text = read(root, `good/${INDEX}`);
  const oid = createHash('sha256').update(text).digest('hex');
  github.objects[oid] = text;
  return write(root, `good/${INDEX}`, pointerText(oid, text.length));
};

const pick = ({ status, linted }) => ({ status, linted });

describe('a pull request', () => {
  test.each([
    ['deletes a shard', breakGood, ONLY_GOOD],
    ['renames a shard', (root) => git(root, 'mv', `good/${shardName(2, 3)}`, 'elsewhere.safetensors'), ONLY_GOOD],
    [
      'deletes an index',
      (root) => remove(root, `good/${INDEX}`),
      { status: 1, linted: { [`good/${shardName(1, 3)}`]: 'failed' } },
    ],
    ['renames a folder', (root) => git(root, 'mv', 'good', 'moved'), { status: 0, linted: { moved: 'passed' } }],
    ['edits a config', touch('good'), { status: 0, linted: { good: 'passed' } }],
    ['edits the settings', (root) => write(root, '.shard-lint.json', {}), { status: 1, linted: EVERYTHING }],
  ])('that %s', async (_, change, expected) => {
    const github = await hosted();
    expect(pick(await action(github, pullRequest(github, change)))).toEqual(expected);
    expect(github.comments).toHaveLength(1);
  });

  test('is not charged with later work on the base branch, whichever commit is checked out', async () => {
    const github = await hosted();
    const stale = git(github.origin, 'rev-parse', 'main');
    const event = pullRequest(github, breakGood, touch('old'));
    expect(pick(await action(github, event, {}, checkOut(github, event.head)))).toEqual(ONLY_GOOD);
    const deep = checkOut(github, event.head, { isDeep: true });
    expect(pick(await action(github, event, { token: '' }, deep))).toEqual(ONLY_GOOD);
    expect(git(deep, 'rev-parse', '--is-shallow-repository')).toBe('false');
    const blind = await action(github, event, { token: '' }, checkOut(github, event.head));
    expect(blind.summary).toContain('The merge base could not be found');
    event.payload.pull_request.base.sha = stale;
    expect(pick(await action(github, event))).toEqual(ONLY_GOOD);
  });

  test('does not pass in silence on a checkout of another branch, or in a subfolder', async () => {
    const github = await hosted();
    const event = pullRequest(github, breakGood);
    const wrong = await action(github, event, {}, checkOut(github, 'main'));
    expect(wrong.summary).toContain('the checkout, which is not the commit of this pull request');
    const workspace = scratch();
    mkdirSync(join(workspace, 'a/b'), { recursive: true });
    checkOut(github, event.ref, { folder: join(workspace, 'a/b') });
    expect((await action(github, event, {}, workspace)).linted).toEqual({ 'a/b/good': 'failed', 'a/b/old': 'failed' });
  });

  test('is linted whole when asked, and only under the given paths', async () => {
    const github = await hosted();
    const event = pullRequest(github, editReadme);
    expect((await action(github, event, { all: true })).linted).toEqual(EVERYTHING);
    expect((await action(github, event, { all: true, paths: '\ngood\n' })).linted).toEqual({ good: 'passed' });
  });
});

test('a push and a merge group are compared with their base', async () => {
  const github = await hosted();
  const first = push(github, breakGood);
  const event = { ...push(github, editReadme), payload: first.payload };
  expect(pick(await action(github, event))).toEqual(ONLY_GOOD);
  const payload = { merge_group: { base_sha: first.payload.before } };
  expect(pick(await action(github, { ...event, name: 'merge_group', payload }))).toEqual(ONLY_GOOD);
  expect(github.requests.filter((line) => line.includes('/api/'))).toEqual([]);
});

test.each([
  ['push', { before: '0'.repeat(40) }, []],
  ['workflow_dispatch', {}, []],
  ['push', { before: 'f'.repeat(40), forced: true }, [expect.stringContaining('every checkpoint was linted')]],
])('%s with %j has no base, so everything is linted', async (name, payload, notes) => {
  const github = await hosted();
  const { linted, report } = await action(github, { ...push(github, editReadme), name, payload });
  expect([linted, report.notes]).toEqual([EVERYTHING, notes]);
});

test.each([pullRequest, push])('where git cannot have the base, the API says what changed: %p', async (happen) => {
  const github = await hosted();
  const event = happen(github, (root) => git(root, 'mv', `good/${shardName(2, 3)}`, 'elsewhere.safetensors'));
  github.fault = (line) => !line.includes('/api/') && { status: 500 };
  const result = await action(github, event, { 'only-new': true });
  expect(pick(result)).toEqual(ONLY_GOOD);
  expect(result.summary).toContain('The base commit could not be fetched, so nothing was compared with it.');
  expect(pick(await action(github, event, {}, remove(checkOut(github, event.ref), '.git')))).toEqual(ONLY_GOOD);
  github.fault = () => ({ status: 500 });
  expect((await action(github, event)).linted).toEqual({ good: 'failed', old: 'failed' });
});

test('a sparse checkout without credentials is judged by its commit', async () => {
  const github = await hosted();
  const event = pullRequest(github, touch('good'));
  const sparse = () => checkOut(github, event.ref, { sparse: 'docs', persist: false });
  expect(pick(await action(github, event, {}, sparse()))).toEqual({ status: 0, linted: { good: 'passed' } });
  const byHand = { ...event, name: 'workflow_dispatch', payload: {} };
  expect((await action(github, byHand, { paths: 'old' }, sparse())).linted).toEqual({ old: 'failed' });
});

test('in a container, where the checkout belongs to another user, the change is still judged', async () => {
  const github = await hosted();
  const event = pullRequest(github, breakGood);
  const workspace = checkOut(github, event.ref, { sparse: 'docs' });
  const result = await action(github, event, {}, workspace, { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' });
  expect([pick(result), result.report.notes]).toEqual([ONLY_GOOD, []]);
  expect(await action(github, event, {}, write(workspace, '.git/HEAD', 'junk'))).toMatchObject({
    status: 2,
    commands: [expect.stringContaining('git rev-parse failed')],
  });
});

test('an index in LFS is fetched by default, and is otherwise not checked', async () => {
  const github = await hosted((root) => remove(root, 'old'));
  const event = push(github, moveIndexToLfs(github));
  expect((await action(github, event)).outputs.result).toBe('passed');
  expect(await action(github, event, { lfs: 'none' })).toMatchObject({
    status: 0,
    outputs: { result: 'not-checked' },
    commands: [`::notice title=shard-lint::Not checked: good/${INDEX}`],
  });
});

test('what an earlier step wrote is read from the disk', async () => {
  const github = await hosted();
  const event = push(github, touch('good'));
  const workspace = checkOut(github, event.ref);
  putModel(workspace, 'built');
  expect((await action(github, event, { paths: 'built' }, workspace)).linted).toEqual({ built: 'passed' });
  const inputs = { paths: 'good', require: 'weights' };
  expect((await action(github, event, inputs, workspace)).linted).toEqual({ good: 'failed' });
  writeCheckpoint(join(workspace, 'good'), llama());
  const { linted, summary } = await action(github, event, inputs, workspace);
  expect(linted).toEqual({ good: 'passed' });
  expect(summary).not.toContain('--rev');
});

test('a model on the Hub needs no checkout, and the Hub never sees the workflow token', async () => {
  const [github, hub] = [await hosted(), await hubOf(remove(saved(llama()), shardName(2, 3)))];
  const env = { HF_ENDPOINT: hub.url };
  const result = await action(
    github,
    pullRequest(github, editReadme),
    { paths: MODEL, target: 'transformers@4' },
    scratch(),
    env,
  );
  expect(pick(result)).toEqual({ status: 1, linted: { [MODEL]: 'failed' } });
  expect(github.comments[0].body).toContain(`Reproduce: \`shard-lint --target transformers@4 --lfs index ${MODEL}\``);
  expect(JSON.stringify(hub.requests)).not.toContain(TOKEN);
});

describe('pull_request_target', () => {
  const plugin = (id) => `export default { id: '${id}', severity: 'warning', needs: ['index'],
    docs: { summary: 'A.', why: 'B.' }, check: () => [{ subject: 'a', message: 'ran', help: 'none' }] };`;
  const target = (event) => ({ ...event, name: 'pull_request_target', ref: 'main', sha: event.base });
  const rulesOf = ({ report }) => report.checkpoints.flatMap(({ findings }) => findings.map(({ rule }) => rule));

  test('lints the pull request with the settings and plugins of the base', async () => {
    const github = await hosted((root) => {
      for (const name of ['.shard-lint.json', 'ci.json']) write(root, name, { exclude: ['old'] });
      write(root, 'rule.mjs', plugin('from-base'));
    });
    const event = target(
      pullRequest(github, (root) => {
        for (const name of ['.shard-lint.json', 'ci.json']) write(root, name, { exclude: ['good'] });
        write(breakGood(root), 'rule.mjs', plugin('from-head'));
      }),
    );
    const result = await action(github, event, { plugins: 'rule.mjs' });
    expect(pick(result)).toEqual(ONLY_GOOD);
    expect(rulesOf(result)).toEqual(['missing-shard', 'from-base']);
    expect(github.comments[0].body).toContain(`/blob/${event.head}/good/${INDEX}#L`);
    const onHead = checkOut(github, event.head);
    expect(pick(await action(github, event, {}, onHead))).toEqual(ONLY_GOOD);
    expect(pick(await action(github, event, { settings: 'ci.json' }, onHead))).toEqual(ONLY_GOOD);
    for (const workspace of [onHead, checkOut(github, 'refs/pull/1/merge')]) {
      expect(await action(github, event, { plugins: 'rule.mjs' }, workspace)).toMatchObject({
        status: 2,
        commands: [expect.stringContaining('plugins load only from a checkout of the base')],
      });
    }
  });

  test('asks only its own LFS server, even on a checkout of the pull request', async () => {
    const github = await hosted((root) => remove(root, 'old'));
    const event = pullRequest(github, (root) =>
      write(moveIndexToLfs(github)(root), '.lfsconfig', `[lfs]\nurl = ${github.url}/other\n`),
    );
    expect((await action(github, target(event), {}, checkOut(github, event.head))).linted).toEqual({ good: 'passed' });
    expect(github.requests.filter((line) => line.includes('/other'))).toEqual([]);
  });

  test('fails when it cannot have the pull request, and does not lint the base in its place', async () => {
    const github = await hosted((root) => remove(root, 'old'));
    const event = target(pullRequest(github, breakGood));
    github.fault = (line) => !line.includes('/api/') && { status: 500 };
    for (const workspace of [checkOut(github, 'main'), remove(checkOut(github, 'main'), '.git')]) {
      expect(await action(github, event, {}, workspace)).toMatchObject({
        status: 2,
        commands: [expect.stringContaining('so nothing was checked')],
      });
    }
  });
});
