import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { main } from '../../src/cli/main.js';
import { editText, remove, scratch, write } from '../support/files.js';
import { committed, countingGit, link, repositoryWith, SHARD, script } from '../support/repository.js';
import { CLI, cli, commit, git } from '../support/run.js';

const hook = (cwd, ...args) => main(['hook', ...args], cwd);
const REFUSED = { status: 1, stdout: expect.stringContaining('missing-shard') };
const SILENT = { status: 0, stdout: '', stderr: '' };
const broken = (folder = 'a') => committed(remove(repositoryWith([folder, 'b']), `${folder}/${SHARD}`));

test('a commit that only deletes a shard is refused, from any folder', async () => {
  const root = committed();
  git(root, 'rm', `a/${SHARD}`);
  expect([await hook(root), await hook(join(root, 'a'))]).toMatchObject([REFUSED, REFUSED]);
  expect(await hook(join(root, 'b'))).toMatchObject(REFUSED);
});

test('a shard that was never added is missing, also from the first commit', async () => {
  const root = repositoryWith();
  git(root, 'add', '.', `:!a/${SHARD}`);
  expect(await hook(root)).toMatchObject({ status: 1, stdout: expect.stringContaining('on disk but not staged') });
  git(root, 'add', '.');
  expect(await hook(root)).toMatchObject({ status: 0, stdout: expect.not.stringContaining('--lfs') });
});

test('a commit that deletes what a shard links to is refused', async () => {
  const root = repositoryWith();
  link(root, `a/${SHARD}`, `../b/${SHARD}`);
  git(committed(root), 'rm', '-r', 'b');
  expect(await hook(root)).toMatchObject(REFUSED);
});

test('old faults elsewhere, and the removal of a whole checkpoint, pass in silence', async () => {
  const root = write(broken(), 'app/config.json', {});
  git(remove(root, 'b'), 'add', '--all');
  expect(await hook(root, 'app/config.json')).toEqual(SILENT);
});

test('new settings put every checkpoint to the test', async () => {
  const root = write(broken(), '.shard-lint.json', {});
  git(root, 'add', '--all');
  expect(await hook(root)).toMatchObject(REFUSED);
});

test('passed names count when nothing is staged, whatever they are', async () => {
  const root = write(broken('-é a'), '-é a/README.md', '');
  expect(await hook(root, '-é a/README.md', `-é a/${INDEX}`)).toMatchObject(REFUSED);
  expect(await hook(root, '--require', 'index', '-é a/README.md', '-é a/config.json')).toMatchObject({ status: 0 });
  expect(await hook(root, '--requir=index')).toMatchObject({ status: 2 });
});

test('a checkout is not judged', async () => {
  const env = { PRE_COMMIT_CHECKOUT_TYPE: '1', PRE_COMMIT_FROM_REF: '0'.repeat(40), PRE_COMMIT_TO_REF: 'HEAD' };
  expect(await cli(broken(), ['hook'], env)).toEqual(SILENT);
});

test('a range of commits is judged at its end', async () => {
  const root = committed();
  const to = commit(remove(root, `a/${SHARD}`));
  git(root, 'checkout', 'HEAD~');
  expect(await cli(root, ['hook'], { PRE_COMMIT_FROM_REF: 'HEAD', PRE_COMMIT_TO_REF: to })).toMatchObject(REFUSED);
});

test.each([
  ['commit --all', ['--all'], false],
  ['a commit of named paths', [SHARD], false],
  ['a linked work tree', ['--all'], true],
])('as a git hook it sees what goes into %s', async (_, args, isLinked) => {
  const root = committed();
  script(root, '.git/hooks/pre-commit', `exec '${process.execPath}' '${CLI}' hook`);
  const tree = isLinked ? scratch() : root;
  if (isLinked) git(root, 'worktree', 'add', '--detach', tree);
  expect(() => git(remove(join(tree, 'a'), SHARD), 'commit', '--message=x', ...args)).toThrow('missing-shard');
});

test('an unrelated commit costs one git process, and does not load the engine', async () => {
  const root = write(broken(), 'a/README.md', '');
  git(root, 'add', '--all');
  expect(await countingGit(root, ['hook'])).toEqual({ ...SILENT, processes: 1 });
  jest.resetModules();
  jest.unstable_mockModule('../../src/commands/lint.js', () => {
    throw new Error('the engine was loaded');
  });
  const fresh = await import('../../src/cli/main.js');
  expect(await fresh.main(['hook'], root)).toEqual(SILENT);
  expect((await fresh.main(['hook', `a/${INDEX}`], root)).stderr).toContain('the engine was loaded');
  jest.unstable_unmockModule('../../src/commands/lint.js');
});

test('weights that go from the top of a repository and leave their config are refused', async () => {
  const root = committed(write(repositoryWith(['.']), 'docs/a.md', ''));
  git(root, 'rm', 'model*');
  expect(await hook(root)).toMatchObject({ status: 1, stdout: expect.stringContaining('the weights are gone') });
});

test('an index that takes over the shards below it mends them', async () => {
  const root = repositoryWith(['a'], { nameOf: (number) => `w/${shardName(number, 3)}` });
  git(root, 'add', '.', `:!a/${INDEX}`);
  git(root, 'commit', '--message=x');
  git(
    editText(root, `a/w/${SHARD}`, (text) => `${text}\n`),
    'add',
    '.',
  );
  expect(await hook(root)).toMatchObject({ status: 0 });
});

test('a partial clone need not have the files of the commit before', async () => {
  const [origin, cwd] = [committed(), scratch()];
  writeCheckpoint(join(remove(origin, 'a', 'b'), 'c'), llama({ num_hidden_layers: 3 }), { pointers: true });
  git(committed(origin), 'config', 'uploadpack.allowFilter', 'true');
  git(cwd, 'clone', '--filter=blob:none', `file://${origin}`, '.');
  const env = { PRE_COMMIT_FROM_REF: 'HEAD~', PRE_COMMIT_TO_REF: 'HEAD' };
  expect(await cli(cwd, ['hook'], env)).toMatchObject({ status: 0, stdout: expect.stringContaining('passed') });
});

test('a push that includes the root commit is judged at the pushed branch', async () => {
  const root = committed();
  git(root, 'checkout', '-b', 'broken');
  commit(remove(root, `a/${SHARD}`));
  const pushing = (branch) => cli(root, ['hook', `a/${INDEX}`], { PRE_COMMIT_LOCAL_BRANCH: `refs/heads/${branch}` });
  expect(await pushing('main')).toMatchObject({ status: 0, stdout: expect.stringContaining('2 checkpoints passed') });
  git(root, 'checkout', 'main');
  expect(await pushing('broken')).toMatchObject(REFUSED);
});

test.each([
  [['.git/COMMIT_EDITMSG'], {}],
  [['--quiet', '.git/MERGE_MSG'], {}],
  [[], { PRE_COMMIT_COMMIT_MSG_SOURCE: 'message' }],
  [[], { PRE_COMMIT_REWRITE_COMMAND: 'amend' }],
])('a stage with no change to judge is left alone: %j %j', async (args, env) => {
  const root = committed();
  git(root, 'rm', `a/${SHARD}`);
  expect(await cli(root, ['hook', ...args], env)).toEqual(SILENT);
});

test.each(['chat_template.jinja', 'generation_config.json', 'additional_chat_templates/tools.jinja'])(
  'the hook names %s when it was never added, even if git ignores it',
  async (name) => {
    const root = write(repositoryWith(['a']), '.gitignore', 'generation_config.json');
    git(root, 'add', '.');
    for (const file of [name, 'train.py', 'notes.txt', 'optimizer.pt']) write(root, `a/${file}`, '{}');
    const { status, stdout } = await hook(root);
    expect([status, stdout.match(/^warning\[unstaged-file\]: \S+/gm)]).toEqual([
      0,
      [`warning[unstaged-file]: ${name}`],
    ]);
    git(root, 'add', '--force', `a/${name}`);
    expect((await hook(root)).stdout).not.toContain('unstaged-file');
  },
);

test('an unstaged file that the model cannot do without is one finding', async () => {
  const root = repositoryWith(['a']);
  git(root, 'add', '.', ':!a/config.json');
  const { stdout } = await hook(root);
  expect(stdout).toContain('config.json is on disk but not staged: run');
  expect(stdout).not.toContain('unstaged-file');
});

test('a file of no known name is silent, and away from models does not load the engine', async () => {
  const root = write(write(broken(), 'a/results.json', {}), 'src/app.ts', '');
  git(root, 'add', 'a');
  expect(await hook(root)).toEqual(SILENT);
  git(root, 'reset');
  git(root, 'add', 'src');
  jest.resetModules();
  jest.unstable_mockModule('../../src/commands/lint.js', () => {
    throw new Error('the engine was loaded');
  });
  expect(await (await import('../../src/cli/main.js')).main(['hook'], root)).toEqual(SILENT);
  jest.unstable_unmockModule('../../src/commands/lint.js');
});

test('--only-new lets a commit touch a broken model, but not break it further', async () => {
  const root = editText(broken(), 'a/config.json', (text) => `${text}\n`);
  git(root, 'add', '--all');
  expect(await hook(root)).toMatchObject(REFUSED);
  expect(await hook(root, '--only-new')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('also in the base'),
  });
  git(root, 'rm', `b/${SHARD}`);
  expect(await hook(root, '--only-new')).toMatchObject(REFUSED);
});

test('--only-new still lints the files that are passed, and counts all of a first commit', async () => {
  expect((await hook(broken(), '--only-new', 'a/config.json')).stdout).toContain('also in the base');
  const root = remove(repositoryWith(), `a/${SHARD}`);
  git(root, 'add', '--all');
  expect(await hook(root, '--only-new')).toMatchObject(REFUSED);
});
