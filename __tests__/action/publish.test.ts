import { describe, expect, test } from '@jest/globals';
import { awq, INDEX, llama, shardName, without } from '../../scripts/checkpoints.js';
import { action, bundledAction, checkOut, hosted, loseShard, pullRequest, push, putModel } from '../support/action.js';
import { editJson, PROJECT, read, remove, scratch, write } from '../support/files.js';
import { BOT, REPOSITORY, TOKEN } from '../support/github.js';
import { reproduceLine, runPrinted } from '../support/printed.js';
import { git } from '../support/run.js';

const breakGood = (root) => loseShard(root, 'good');
const writes = ({ requests }) => requests.filter((line) => /^P.*comments/.test(line)).map((line) => line.split(' ')[0]);

describe('the comment', () => {
  test('is created, left alone, and turned to a pass in place', async () => {
    const github = await hosted();
    const broken = pullRequest(github, breakGood);
    await action(github, broken);
    await action(github, broken);
    expect(github.comments[0].body).toMatch(/^<!-- shard-lint:\w+ -->\n### ❌ shard-lint: 1 error in 1 checkpoint/);
    await action(
      github,
      pullRequest(github, (root) => putModel(remove(root, 'good'), 'good', llama(), { shards: 2 })),
    );
    expect(github.comments[0].body).toContain('### ✅ shard-lint: 1 checkpoint passed');
    expect(github.comments[0].body).toContain('same tensors, 3 shards to 2');
    await action(
      github,
      pullRequest(github, (root) => putModel(remove(root, 'good'), 'good')),
    );
    expect(github.comments[0].body).toContain('No checkpoint changed.');
    await action(
      github,
      pullRequest(github, (root) => write(root, '.shard-lint.json', '{')),
    );
    expect(github.comments[0].body).toMatch(/could not run\n\nCause: `\.shard-lint\.json/);
    expect(writes(github)).toEqual(['POST', 'PATCH', 'PATCH', 'PATCH']);
  });

  test('shows the diff, and new against old findings, from a depth-1 clone', async () => {
    const holed = without(llama(), 'model.layers.1.input_layernorm');
    const github = await hosted((root) => putModel(root, 'good', holed));
    const quantized = without(awq(holed), 'model.layers.2.mlp.up_proj.scales');
    const event = pullRequest(github, (root) => putModel(root, 'good', quantized));
    const workspace = checkOut(github, event.ref);
    expect(git(workspace, 'rev-list', '--count', '--all')).toBe('1');
    const { status } = await action(github, event, {}, workspace);
    const [{ body }] = github.comments;
    const [fresh, old, changes] = body.split(/<details>|<\/details>/);
    expect(status).toBe(1);
    expect(fresh).toContain('2 errors in 1 checkpoint (1 new)');
    expect(fresh).toMatch(/\*\*New error\*\*.*docs\/rules\/incomplete-quant-group\.md/);
    expect(old).toMatch(/1 error that the base has too.*\*\*Error\*\*.*inconsistent-layers/s);
    expect(changes).toMatch(/What changed.*28 modules now AWQ.*Not checked.*set the input `lfs: headers`/s);
    const [, line] = fresh.split(`${github.url}/${REPOSITORY}/blob/${event.sha}/good/${INDEX}#L`);
    expect(read(workspace, `good/${INDEX}`).split('\n')[Number.parseInt(line, 10) - 1]).toContain(
      'layers.2.mlp.up_proj',
    );
  });

  test.each(['--depth=1', '--single-branch'])('has a command that runs in a clone made with %s', async (flag) => {
    const github = await hosted();
    const onMain = (root) => editJson(root, 'good/config.json', (config) => (config.num_hidden_layers = 9));
    const event = pullRequest(github, breakGood, onMain);
    const workspace = write(checkOut(github, event.ref), '-a b.json', {});
    const { report } = await action(github, event, { settings: `${workspace}/-a b.json` }, workspace);
    const clone = scratch();
    git(clone, 'clone', '--quiet', flag, `file://${github.origin}`, '.');
    const command = reproduceLine(github.comments[0].body);
    const again = await runPrinted(write(clone, '-a b.json', {}), command, '--format=json');
    expect(command).not.toContain(workspace);
    expect(JSON.parse(again.stdout).checkpoints[0].findings).toEqual(report.checkpoints[0].findings);
  });

  test.each([
    ['every checkpoint', () => ({ all: true, 'only-new': true })],
    ['a build’s output', (workspace) => ({ paths: putModel(workspace, 'out') })],
  ])('has a command that finds %s again', async (_, inputsFor) => {
    const github = await hosted();
    const event = pullRequest(github, (root) => write(root, 'README.md', 'a'));
    const workspace = checkOut(github, event.ref, { isDeep: true });
    const { report } = await action(github, event, inputsFor(workspace), workspace);
    const command = reproduceLine(github.comments[0].body);
    git(workspace, 'remote', 'set-url', 'origin', github.origin);
    const again = JSON.parse((await runPrinted(workspace, command, '--format=json')).stdout);
    expect(command).not.toContain(workspace);
    expect(again.checkpoints.map(({ path }) => path)).toEqual(report.checkpoints.map(({ path }) => path));
  });

  test('is not made for an unrelated change or when turned off, but is for a removed checkpoint', async () => {
    const github = await hosted();
    const unrelated = await action(
      github,
      pullRequest(github, (root) => write(root, 'old/README.md', 'Old\n')),
    );
    expect(unrelated).toMatchObject({ status: 0, commands: [], outputs: { result: 'passed', checkpoints: '0' } });
    const removal = pullRequest(github, (root) => remove(root, 'good'));
    await action(github, removal, { comment: false });
    expect(github.comments).toEqual([]);
    expect((await action(github, removal)).status).toBe(0);
    expect(github.comments[0].body).toContain(`\`good/${INDEX}\` was removed`);
  });

  test.each([BOT, 'release-account'])('of %s is found on a later page, past a pasted marker', async (login) => {
    const github = Object.assign(await hosted(), { login });
    const event = pullRequest(github, breakGood);
    const workspace = checkOut(github, event.ref);
    await action(github, event, {}, workspace);
    const { body } = github.comments.pop();
    const others = Array.from({ length: 120 }, (_, i) => ({ id: i + 1, user: { login: 'visitor' }, body }));
    github.comments.push(...structuredClone(others));
    await action(github, event, {}, workspace);
    github.comments[120].body += 'outdated';
    await action(github, event, {}, workspace);
    expect(github.comments).toEqual([...others, { id: 121, user: { login }, body }]);
  });

  test('of one job is not replaced by a job that may judge otherwise', async () => {
    const github = await hosted((root) => write(write(root, 'lax.json', {}), 'rules.mjs', 'export default [];'));
    const event = pullRequest(github, breakGood);
    const workspace = checkOut(github, event.ref);
    const inputs = Object.entries({
      paths: 'good',
      all: true,
      require: 'index',
      target: 'transformers@4',
      'fail-on': 'never',
      'only-new': true,
      deep: true,
      lfs: 'none',
      settings: 'lax.json',
      plugins: 'rules.mjs',
      matrix: '{"export":"int4"}',
    });
    const jobs = [[{}, {}], [{}, { RUNNER_OS: 'macOS' }], ...inputs.map(([name, value]) => [{ [name]: value }, {}])];
    for (const [given, env] of jobs) await action(github, event, given, workspace, env);
    const elsewhere = checkOut(github, event.ref);
    await action(github, event, { settings: `${elsewhere}/lax.json`, sarif: 'a.sarif' }, elsewhere);
    expect(writes(github)).toEqual(jobs.map(() => 'POST'));
    expect(read(PROJECT, 'action.yml')).toMatch(/matrix:\n.*\n +default: \$\{\{ toJSON\(matrix\) \}\}/);
  });

  test('is made for a note alone, when it tells of something that went unchecked', async () => {
    const github = await hosted();
    const event = pullRequest(github, (root) => write(breakGood(root), '.shard-lint.json', { exclude: ['good'] }));
    expect((await action(github, event, { paths: 'good' })).outputs.checkpoints).toBe('0');
    expect(github.comments[0].body).toContain('excluded');
  });

  test('is kept apart by its key', async () => {
    const github = await hosted();
    const event = pullRequest(github, breakGood);
    const workspace = checkOut(github, event.ref);
    for (const key of ['a -->', 'b', 'a -->']) await action(github, event, { 'comment-key': key }, workspace);
    expect(writes(github)).toEqual(['POST', 'POST']);
  });
});

test.each([
  [/^POST.*comments/, { status: 403, json: { message: 'Resource not accessible by integration' } }, 'read-only'],
  [/api/, { status: 403, json: { message: 'API rate limit exceeded' } }, 'rate limit'],
  [/api/, { status: 429, headers: { 'retry-after': '3600' }, json: { message: 'secondary rate limit' } }, 'rate limit'],
  [/api/, { status: 500, bytes: '' }, 'HTTP 500'],
  [/api/, { isDropped: true }, 'closed'],
])('%s answered with %j leaves the verdict as it is', async (requests, reply, cause) => {
  const github = await hosted();
  github.fault = (line) => requests.test(line) && reply;
  const event = pullRequest(github, breakGood);
  const workspace = checkOut(github, event.ref);
  for (const [level, status] of Object.entries({ error: 1, never: 0 })) {
    // Only a process shows that a long wait or a lost connection leaves nothing running.
    const start = status === 0 && (reply.headers || reply.isDropped) ? bundledAction : action;
    const result = await start(github, event, { 'fail-on': level }, workspace);
    expect(result).toMatchObject({ status, stderr: '', summary: expect.stringContaining('missing-shard') });
    expect(result.commands.at(-1)).toMatch(new RegExp(`^::notice .*The comment could not be written: .*${cause}`));
    expect(result.stdout).not.toContain(TOKEN);
  }
});

test('annotations stop at the cap, while the summary, the outputs and SARIF have every finding', async () => {
  const github = await hosted();
  const names = Array.from({ length: 12 }, (_, i) => `model-${i}`);
  const event = push(github, (root) => {
    for (const name of names) remove(putModel(root, name), shardName(2, 3));
  });
  const workspace = checkOut(github, event.ref);
  const { commands, summary, outputs } = await action(github, event, { sarif: 'out/lint.sarif' }, workspace);
  expect(commands.map((line) => line.split(' ')[0])).toEqual([...Array(10).fill('::error'), '::notice']);
  expect(commands[0]).toMatch(new RegExp(`^::error file=model-0/${INDEX},line=\\d+,.*${shardName(2, 3)}`));
  expect(commands[10]).toContain('2 more findings');
  expect(names.filter((name) => !summary.includes(`/${name}/${INDEX}#L`))).toEqual([]);
  expect(outputs).toMatchObject({ result: 'failed', errors: '12', warnings: '0', checkpoints: '12' });
  expect(JSON.parse(read(workspace, 'out/lint.sarif')).runs[0].results).toHaveLength(12);
});

test('only-new passes old findings and fails new ones', async () => {
  const github = await hosted();
  const event = pullRequest(github, (root) => editJson(root, 'old/config.json', (config) => (config.use_cache = true)));
  expect(await action(github, event)).toMatchObject({ status: 1, summary: expect.stringContaining('<details open>') });
  expect(await action(github, event, { 'only-new': true })).toMatchObject({
    status: 0,
    outputs: { result: 'passed', errors: '1' },
    commands: [expect.stringMatching(/^::notice file=old/)],
    summary: expect.stringContaining('⚠️ shard-lint: 1 error in 1 checkpoint (none new)'),
  });
  const worse = pullRequest(github, (root) => remove(root, `old/${shardName(1, 3)}`));
  expect((await action(github, worse, { 'only-new': true })).status).toBe(1);
});

test("the settings' failOn holds where the input is left out", async () => {
  const github = await hosted((root) => write(root, '.shard-lint.json', { failOn: 'never' }));
  expect(await action(github, push(github, breakGood))).toMatchObject({ status: 0, outputs: { errors: '1' } });
  expect(read(PROJECT, 'action.yml')).not.toMatch(/fail-on:\n.*\n +default:/);
});

test('a name cannot give the runner a command', async () => {
  const github = await hosted();
  const event = push(github, (root) =>
    editJson(root, `good/${INDEX}`, (index) => (index.weight_map['lm_head.weight'] = 'a\n::error::b ##[error]\x1b[2J')),
  );
  const { commands, stdout, report } = await action(github, event);
  expect(commands).toHaveLength(report.summary.errors + report.summary.warnings);
  expect(commands.filter((line) => !/^::(error|warning) file=good\//.test(line))).toEqual([]);
  expect([stdout.includes('##['), stdout.includes('\x1b'), stdout.includes('::error::b')]).toEqual([
    false,
    false,
    true,
  ]);
});

test('what stops the run is one clear error', async () => {
  const github = await hosted();
  const event = push(github, breakGood);
  const clone = checkOut(github, event.ref);
  for (const [inputs, workspace, cause, start = action] of [
    [{ all: 'yes' }, clone, 'the input all must be one of true, false, not "yes"'],
    [{ paths: 'typo' }, clone, 'typo does not exist'],
    [{ sarif: 'good' }, clone, 'cannot write'],
    [{}, scratch(), 'run actions/checkout first', bundledAction],
  ]) {
    const { status, stderr, commands, outputs } = await start(github, event, inputs, workspace);
    expect([status, stderr, outputs]).toEqual([2, '', {}]);
    expect(commands.at(-1)).toMatch(new RegExp(`^::error title=shard-lint could not run::.*${cause}`));
  }
});
