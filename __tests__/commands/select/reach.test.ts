import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { INDEX, llama, writeCheckpoint } from '../../../scripts/checkpoints.js';
import { runLint } from '../../../src/commands/lint.js';
import { lint } from '../../../src/index.js';
import { editText, remove, scratch, write } from '../../support/files.js';
import { embedder, pipeline, writeAdapter } from '../../support/parts.js';
import { byFolder, committed, link, linted, repositoryWith, SHARD } from '../../support/repository.js';
import { cli, commit, git } from '../../support/run.js';

const touch = (root, path) => editText(root, path, (text) => `${text}\n`);
const move = (root, from, to) => renameSync(join(root, from), join(root, to));
const addSubmodule = (root, origin, path) =>
  git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', origin, path);

function withAdapter(base = 'models/base', root = repositoryWith(['models/base', 'other'])) {
  writeAdapter(join(root, 'lora'), { base_model_name_or_path: base });
  return committed(root);
}

const FRONT_ENDS = {
  '--base': ['--base=HEAD'],
  '--staged': ['--base=HEAD', '--staged'],
  '--rev': ['--base=HEAD~', '--rev=HEAD'],
  'the hook': ['hook'],
};

describe.each(Object.entries(FRONT_ENDS))('%s', (name, args) => {
  /** Judges what was done to the work tree since the last commit. */
  async function judge(root, ...more) {
    if (name === '--rev') commit(root);
    else git(root, 'add', '--all');
    const { status, stdout, stderr } = await cli(root, [...args, ...more]);
    const errors = [...stdout.matchAll(/^error\[(.*?)\].*\n {2}--> ([^:\n]*)/gm)].map(
      ([, rule, file]) => `${rule} ${file}`,
    );
    return { status, errors, output: stdout + stderr };
  }
  const failsWith = (...errors) => ({ status: 1, errors });
  const ON_ADAPTER = failsWith('base-mismatch lora/adapter_config.json');
  const smaller = (root, folder) =>
    writeCheckpoint(join(root, folder), llama({ num_hidden_layers: 1 }), { pointers: true });

  test.each([
    ['replaced', (root) => smaller(remove(root, 'models/base'), 'models/base')],
    ['moved', (root) => move(root, 'models/base', 'models/renamed')],
    ['deleted', (root) => remove(root, 'models')],
  ])('a base that is %s is a finding on its adapter', async (_, change) => {
    const root = withAdapter('../models/base');
    change(root);
    expect(await judge(root)).toMatchObject(ON_ADAPTER);
  });

  test('an adapter may follow its base, and one on another base is left alone', async () => {
    const root = withAdapter();
    move(root, 'models/base', 'models/renamed');
    editText(root, 'lora/adapter_config.json', (text) => text.replace('models/base', 'models/renamed'));
    expect(await judge(root)).toMatchObject({ status: 0 });
    expect((await judge(touch(committed(root), 'other/config.json'))).output).toContain('1 checkpoint passed');
  });

  test.each([
    ['leads elsewhere', (root) => link(root, 'current', 'small')],
    ['is deleted', (root) => remove(root, 'current')],
    ['loses its target', (root) => remove(root, 'models')],
  ])('a link to a base that %s is a finding on the adapter', async (_, change) => {
    const root = repositoryWith(['models/base']);
    smaller(root, 'small');
    link(root, 'current', 'models/base');
    change(withAdapter('current', root));
    expect(await judge(root)).toMatchObject(ON_ADAPTER);
  });

  test("a tokenizer class's own file counts", async () => {
    const root = write(repositoryWith(['a']), 'a/tokenizer_config.json', { tokenizer_class: 'PhobertTokenizer' });
    committed(write(write(root, 'a/vocab.txt', 'a 1\n'), 'a/bpe.codes', 'a b 1\n'));
    expect(await judge(remove(root, 'a/bpe.codes'))).toMatchObject({
      status: 1,
      output: expect.stringContaining('bpe.codes'),
    });
  });

  test('a shard of any name counts', async () => {
    const root = committed(repositoryWith(['a'], { nameOf: (number) => `parts/${number}.pkl` }));
    expect(await judge(remove(root, 'a/parts/2.pkl'))).toMatchObject(failsWith(`missing-shard a/${INDEX}`));
  });

  test('a file that a plugin reads counts', async () => {
    const plugin = `export default { id: 'card', severity: 'error', needs: [], reads: ['README.md'], docs: { summary: '', why: '' },
      *check({ documents }) { if (!documents.get('README.md').text) yield { message: 'no card', help: 'write one' }; } };`;
    const file = join(write(scratch(), 'card.mjs', plugin), 'card.mjs');
    const root = committed(write(repositoryWith(), 'a/README.md', 'text'));
    expect(await judge(remove(root, 'a/README.md'), '--plugin', file)).toMatchObject(failsWith(`card a/${INDEX}`));
  });

  test("a link's target of any name counts", async () => {
    const root = write(repositoryWith(['a']), 'store/keep', '');
    move(root, `a/${SHARD}`, 'store/0123');
    link(root, `a/${SHARD}`, '../store/0123');
    expect(await judge(remove(committed(root), 'store/0123'))).toMatchObject(failsWith(`missing-shard a/${INDEX}`));
  });

  test.each([
    ['.gitattributes', ['a/x', 'b']],
    ['a/.gitattributes', ['a/x']],
    ['docs/.gitattributes', []],
    ['a/dvc.lock', ['a/x']],
  ])('%s touches %j', async (path, folders) => {
    const root = committed(remove(repositoryWith(['a/x', 'b']), `a/x/${SHARD}`, `b/${SHARD}`));
    const { errors } = await judge(write(root, path, '*.safetensors filter=lfs\n*.txt text\n'));
    expect(errors).toEqual(folders.map((folder) => `missing-shard ${folder}/${INDEX}`));
  });

  test.each([
    ['a pipeline', pipeline, 'scheduler', 'scheduler_config.json'],
    ['an embedder', embedder, '1_Pooling', 'config.json'],
  ])('%s changes with its linked part', async (_, make, part, config) => {
    const root = repositoryWith([]);
    make(join(root, 'whole'));
    move(root, `whole/${part}`, 'shared');
    link(root, `whole/${part}`, '../shared');
    committed(write(root, 'shared/keep', ''));
    expect(await linted(root, { rev: 'HEAD' })).toMatchObject({
      whole: expect.not.arrayContaining(['invalid-pipeline']),
    });
    expect(await judge(remove(root, `shared/${config}`))).toMatchObject(
      failsWith(expect.stringMatching(/^invalid-pipeline whole/)),
    );
  });

  test('a model behind a link is linted once', async () => {
    const root = repositoryWith(['.store/a', 'b']);
    link(root, 'a.fp16', '.store/a');
    link(root, 'alias', 'b');
    remove(committed(root), `.store/a/${SHARD}`, `b/${SHARD}`);
    const { errors } = await judge(root);
    expect(errors).toEqual([`missing-shard a.fp16/${INDEX}`, `missing-shard b/${INDEX}`]);
  });

  test('a submodule is linted when it is added and when it moves', async () => {
    const root = committed(repositoryWith(['outer']));
    addSubmodule(root, committed(), 'sub');
    expect(await judge(root)).toMatchObject({ status: 0, output: expect.stringContaining('2 checkpoints passed') });
    commit(root);
    commit(remove(join(root, 'sub'), `a/${SHARD}`));
    expect(await judge(root)).toMatchObject(failsWith(`missing-shard sub/a/${INDEX}`));
  });

  test('a submodule that moves and is not checked out is named, and nothing in it is lost', async () => {
    const [root, origin] = [repositoryWith([]), committed()];
    addSubmodule(root, origin, 'sub');
    withAdapter('sub/a', root);
    mkdirSync(join(remove(root, 'sub'), 'sub'));
    git(root, 'update-index', '--cacheinfo', `160000,${commit(origin)},sub`);
    const { status, output } = await judge(root);
    expect([status, output]).toEqual([
      0,
      expect.stringMatching(/sub is a submodule that is not checked out.*\n1 checkpoint not checked/),
    ]);
  });
});

describe('a submodule', () => {
  function withSubmodule() {
    const [root, origin] = [repositoryWith([]), committed()];
    addSubmodule(root, origin, 'sub');
    return { root: committed(root), origin, sub: join(root, 'sub') };
  }

  test('is read at the recorded commit in git, and as it is on the disk', async () => {
    const { root, sub } = withSubmodule();
    remove(sub, `a/${SHARD}`);
    expect(await linted(root, { base: 'HEAD' })).toEqual({ 'sub/a': ['missing-shard'] });
    commit(sub);
    expect(await linted(root, { staged: true })).toEqual({ 'sub/a': [], 'sub/b': [] });
  });

  test('is read although git tells the hook of the outer repository', async () => {
    const { root, sub } = withSubmodule();
    commit(remove(sub, `a/${SHARD}`));
    git(root, 'add', 'sub');
    const env = { GIT_DIR: join(root, '.git'), GIT_INDEX_FILE: '.git/index' };
    expect(await cli(root, ['hook'], env)).toMatchObject({ status: 1 });
    commit(root);
    expect(await cli(root, ['hook', '.gitmodules'])).toMatchObject({ status: 1 });
  });

  test('that was not updated is named', async () => {
    const { root, origin } = withSubmodule();
    git(root, 'update-index', '--cacheinfo', `160000,${commit(remove(origin, `a/${SHARD}`))},sub`);
    for (const [staged, cause] of [
      [true, 'lacks the recorded commit'],
      [false, 'still checked out at the old commit'],
    ])
      expect(await lint({ cwd: root, base: 'HEAD', staged })).toMatchObject({
        checkpoints: [{ path: 'sub', status: 'not-checked', skipped: [{ reason: expect.stringContaining(cause) }] }],
        removed: [],
      });
  });

  test('that is not checked out is a note of a full run, unless it is excluded', async () => {
    const cwd = scratch();
    git(cwd, 'clone', withSubmodule().root, '.');
    for (const mode of [{}, { rev: 'HEAD' }]) {
      expect((await lint({ cwd, ...mode })).notes).toEqual([expect.stringMatching(/^Not checked: sub is a submodule/)]);
      expect((await lint({ cwd, ...mode, exclude: ['sub'] })).notes.join()).not.toContain('submodule');
      await expect(lint({ cwd, ...mode, paths: ['sub/a'] })).rejects.toThrow('not checked out');
    }
  });
});

test('in git, a link to a folder outside the repository is named', async () => {
  const root = committed();
  link(root, 'shared', writeCheckpoint(scratch(), llama()));
  expect((await lint({ cwd: committed(root), rev: 'HEAD' })).notes).toEqual([
    expect.stringMatching(/^Not checked: shared/),
  ]);
  expect(await lint({ cwd: root, rev: 'HEAD', base: 'HEAD~' })).toMatchObject({
    checkpoints: [{ path: 'shared', status: 'not-checked' }],
  });
});

test('a base outside a sparse checkout is not lost', async () => {
  const root = withAdapter();
  commit(touch(touch(root, 'models/base/config.json'), 'lora/adapter_config.json'));
  git(root, 'sparse-checkout', 'set', 'lora');
  expect(await linted(root, { base: 'HEAD~' })).toEqual({ lora: [] });
});

test('an adapter is found from a named path, and without git', async () => {
  const root = remove(withAdapter(), 'models');
  expect(await linted(root, { base: 'HEAD', paths: ['lora'] })).toEqual({ lora: ['base-mismatch'] });
  const cwd = remove(withAdapter(), '.git');
  expect(byFolder(await runLint({ cwd, changed: ['models/base/config.json'] }))).toEqual({
    lora: [],
    'models/base': [],
  });
});

test('a new link to very many folders is named, and not searched to its end', async () => {
  const [root, outside] = [committed(), scratch()];
  for (let i = 0; i <= 10_000; i++) mkdirSync(join(outside, String(i)));
  link(root, 'data', outside);
  expect((await lint({ cwd: root, base: 'HEAD' })).checkpoints).toMatchObject([
    { path: 'data', status: 'not-checked' },
  ]);
});

test('a pipeline that is named by its model_index.json needs no weights beside that', async () => {
  expect(await cli(pipeline(), ['model_index.json'])).toMatchObject({
    stdout: expect.not.stringContaining('no weights'),
  });
});
