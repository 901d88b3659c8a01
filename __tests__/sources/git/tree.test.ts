import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { INDEX, llama, writeCheckpoint } from '../../../scripts/checkpoints.js';
import { runLint } from '../../../src/commands/lint.js';
import { lint } from '../../../src/index.js';
import { openBlobs } from '../../../src/sources/git/blobs.js';
import { editJson, remove, scratch, write } from '../../support/files.js';
import { byFolder, committed, countingGit, link, linted, repositoryWith, SHARD } from '../../support/repository.js';
import { commit, findings, git } from '../../support/run.js';

const SOUND = { a: [], b: [] };
const BROKEN = { a: ['missing-shard'], b: [] };

test('the disk, the git index and a commit are judged apart', async () => {
  const root = committed();
  git(root, 'rm', '--cached', `a/${SHARD}`);
  remove(root, `b/${SHARD}`);
  expect(await linted(root)).toEqual({ a: [], b: ['missing-shard'] });
  expect(await linted(root, { staged: true })).toEqual(BROKEN);
  expect(await linted(root, { rev: 'HEAD' })).toEqual(SOUND);
});

test('before the first commit the git index can be read, and HEAD cannot', async () => {
  const root = repositoryWith();
  expect(await linted(root, { staged: true })).toEqual({});
  git(root, 'add', '.', `:!a/${SHARD}`);
  expect(await linted(root, { staged: true })).toEqual(BROKEN);
  await expect(lint({ cwd: root, rev: 'HEAD' })).rejects.toThrow('HEAD is not a commit');
});

test('a file that is only intended to be added is not staged', async () => {
  const root = repositoryWith();
  git(root, 'add', 'a');
  git(root, 'add', '--intent-to-add', 'b');
  expect(await linted(root, { staged: true })).toEqual({ a: [] });
});

test('bad requests get a clear error', async () => {
  await expect(lint({ cwd: scratch(), staged: true })).rejects.toThrow('needs a git repository');
  const cwd = committed();
  await expect(lint({ cwd, rev: '--output=x' })).rejects.toThrow('--output=x is not a commit');
  await expect(lint({ cwd, rev: 'HEAD', staged: true })).rejects.toThrow('exclude each other');
  await expect(lint({ cwd: write(scratch(), '.git', 'junk'), base: 'main' })).rejects.toThrow('gitfile');
});

describe.each([[{ staged: true }], [{ rev: 'HEAD' }]])('%j', (mode) => {
  test('paths are relative to a subfolder, and may be awkward', async () => {
    const root = committed(repositoryWith(['top/with space', 'top/é 模型', 'top/-dash', 'top/"q"\ttab', 'other']));
    const cwd = join(root, 'top');
    expect(await linted(cwd, mode)).toEqual({ 'with space': [], 'é 模型': [], '-dash': [], '"q"\ttab': [] });
    expect(await linted(cwd, { ...mode, paths: ['-dash', '../other'] })).toEqual({ '-dash': [], '../other': [] });
  });

  test.each([
    ['is a dangling symlink', 'gone/file'],
    ['is a symlink in a loop', SHARD],
    ['leaves the repository', '../../outside/file'],
    ['leaves the repository', '/outside/file'],
  ])('a link that %s (%s) is a missing shard', async (cause, target) => {
    const root = repositoryWith(['a']);
    link(root, `a/${SHARD}`, target);
    expect(await findings(committed(root), mode)).toMatchObject([
      { rule: 'missing-shard', message: expect.stringContaining(cause) },
    ]);
  });

  test('links inside the repository are followed, and annex links and DVC entries stand in', async () => {
    const root = repositoryWith(['linked', 'annex', 'dvc']);
    renameSync(join(root, 'linked', SHARD), join(write(root, 'store/keep', ''), 'store/blob'));
    link(root, 'alias', 'store');
    link(root, `linked/${SHARD}`, '../alias/blob');
    link(root, `annex/${SHARD}`, '../.git/annex/objects/aa/bb/SHA256E--00/SHA256E--00');
    write(remove(root, `dvc/${SHARD}`), `dvc/${SHARD}.dvc`, `outs:\n- md5: 00\n  path: ${SHARD}\n`);
    expect(await linted(committed(root), mode)).toEqual({ linked: [], annex: [], dvc: [] });
    // The other shards are LFS pointers, which are a cause of their own.
    const both = ['missing-shard', 'missing-shard'];
    const broken = { linked: ['missing-shard'], annex: both, dvc: both };
    expect(await linted(root, { ...mode, require: 'weights' })).toEqual(broken);
  });

  test('a linked work tree has its own files', async () => {
    const [root, linked] = [committed(), scratch()];
    git(root, 'worktree', 'add', '--detach', linked);
    commit(remove(linked, `a/${SHARD}`));
    expect([await linted(root, mode), await linted(linked, mode)]).toEqual([SOUND, BROKEN]);
  });

  test('a submodule is linted from outside and inside it', async () => {
    const root = repositoryWith(['outer']);
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', committed(), 'sub');
    expect(await linted(committed(root), mode)).toEqual({ outer: [], 'sub/a': [], 'sub/b': [] });
    expect(await linted(join(root, 'sub'), mode)).toEqual(SOUND);
  });

  test('a sparse checkout is judged whole', async () => {
    const root = committed(remove(repositoryWith(), `a/${SHARD}`));
    git(root, 'sparse-checkout', 'set', '--cone', '--sparse-index', 'b');
    expect(await linted(root, mode)).toEqual(BROKEN);
  });

  test('a file that a partial clone lacks is no finding', async () => {
    const [origin, cwd] = [committed(write(repositoryWith(), 'b/config.json', {})), scratch()];
    git(origin, 'config', 'uploadpack.allowFilter', 'true');
    git(cwd, 'clone', '--filter=blob:none', '--sparse', `file://${origin}`, '.');
    git(cwd, 'sparse-checkout', 'set', 'a');
    expect(await linted(cwd, { ...mode, paths: ['a'] })).toEqual({ a: [] });
    await expect(lint({ cwd, ...mode })).rejects.toThrow('is not in this clone');
  });
});

test('a read that comes after the end starts no git, which would keep Node running', async () => {
  const root = committed();
  const blobs = openBlobs({ root });
  blobs.close();
  const late = blobs.open(git(root, 'rev-parse', `HEAD:a/${INDEX}`));
  await expect(late.finally(blobs.close)).rejects.toThrow('was stopped');
});

// Git 2.39 expands such a folder by itself; 2.56 does not.
test('a sparse index hides no model that lies two folders deep', async () => {
  const root = committed(remove(committed(repositoryWith(['models/a', 'b'])), `models/a/${SHARD}`));
  git(root, 'sparse-checkout', 'set', '--cone', '--sparse-index', 'b');
  const broken = { 'models/a': ['missing-shard'] };
  expect(await linted(root, { staged: true })).toEqual({ ...broken, b: [] });
  expect(await linted(root, { staged: true, base: 'HEAD~' })).toEqual(broken);
});

test('a bare repository is read with --rev, also inside a work tree', async () => {
  const origin = committed(remove(committed(), `a/${SHARD}`));
  for (const parent of [scratch(), committed()]) {
    git(parent, 'clone', '--bare', origin, 'bare.git');
    const cwd = join(parent, 'bare.git');
    expect(await linted(cwd, { rev: 'HEAD' })).toEqual(BROKEN);
    expect(await linted(cwd, { rev: 'HEAD', base: 'HEAD~' })).toEqual({ a: ['missing-shard'] });
    await expect(lint({ cwd, staged: true })).rejects.toThrow('pass --rev');
    await expect(lint({ cwd, base: 'HEAD~' })).rejects.toThrow('pass --rev');
  }
});

test('an unresolved conflict is named', async () => {
  const root = committed(repositoryWith(['a']));
  const note = (text) => commit(editJson(root, `a/${INDEX}`, ({ metadata }) => Object.assign(metadata, { text })));
  const theirs = note('theirs');
  git(root, 'reset', '--hard', 'HEAD~');
  note('ours');
  expect(() => git(root, 'merge', theirs)).toThrow();
  expect(await findings(root, { staged: true })).toMatchObject([
    { rule: 'invalid-index', message: expect.stringContaining('unresolved merge conflict') },
  ]);
});

test('headers are read from shards committed without LFS, large and small', async () => {
  const root = repositoryWith([]);
  writeCheckpoint(root, llama({ vocab_size: 260_000, tie_word_embeddings: true }));
  expect((await lint({ cwd: committed(root), rev: 'HEAD' })).checkpoints).toMatchObject([
    { status: 'passed', headersRead: 3 },
  ]);
});

test.each([[['--staged']], [['--base=HEAD']]])('%s starts no more git processes for more checkpoints', async (args) => {
  const counts = [];
  for (const length of [1, 20]) {
    const folders = Array.from({ length }, (_, i) => `model-${i}`);
    const root = committed(repositoryWith(folders));
    for (const folder of folders) editJson(root, `${folder}/config.json`, (config) => Object.assign(config, { a: 1 }));
    const { stdout, processes } = await countingGit(root, [...args, '--format=json']);
    expect(Object.keys(byFolder(JSON.parse(stdout)))).toHaveLength(length);
    counts.push(processes);
  }
  expect(counts[1]).toBe(counts[0]);
});

test('where it may fetch, a partial clone gets the blobs of whole folders at once, and no others', async () => {
  const folders = Array.from({ length: 8 }, (_, i) => `model-${i}`);
  const origin = repositoryWith([]);
  for (const [i, folder] of folders.entries())
    writeCheckpoint(join(origin, folder), llama({ vocab_size: 100 + i }), { pointers: true, shards: 6 });
  git(committed(write(origin, 'model-0/photo.png', 'large')), 'config', 'uploadpack.allowFilter', 'true');
  async function fetching(paths) {
    const cwd = scratch();
    git(cwd, 'clone', '--filter=blob:none', '--sparse', `file://${origin}`, '.');
    const packs = () => readdirSync(join(cwd, '.git/objects/pack')).filter((name) => name.endsWith('.pack')).length;
    const before = packs();
    const { checkpoints } = await runLint({ cwd, paths, rev: 'HEAD', gitFetch: {} });
    const missing = git(cwd, 'rev-list', '--objects', '--missing=print', 'HEAD');
    const lacks = (path) => missing.includes(`?${git(cwd, 'rev-parse', `HEAD:${path}`)}`);
    const lacking = ['model-0/photo.png', 'model-1/config.json'].filter(lacks).length;
    return {
      passed: checkpoints.filter(({ status }) => status === 'passed').length,
      fetches: packs() - before,
      lacking,
    };
  }
  expect(await fetching(['model-0'])).toEqual({ passed: 1, fetches: 1, lacking: 2 });
  expect(await fetching([])).toEqual({ passed: 8, fetches: 3, lacking: 1 });
});
