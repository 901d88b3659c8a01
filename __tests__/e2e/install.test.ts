import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { expectAbilities, writeAbilities } from '../support/abilities.js';
import { PROJECT, remove, scratch, write } from '../support/files.js';
import { newUser, release } from '../support/release.js';
import { SHARD } from '../support/repository.js';
import { run } from '../support/run.js';

const PLUGIN = `
import { defineRule, type Problem } from 'shard-lint';

export default defineRule({
  id: 'house/bf16',
  severity: 'error',
  needs: ['tensors'],
  docs: { summary: 'A tensor is BF16.', why: 'The servers lack it.' },
  check({ tensors, config }): Problem[] {
    // @ts-expect-error A fact that the rule does not need may be unknown.
    void (() => config.value);
    const names = [...tensors.byName.values()].filter(({ layout }) => layout?.dtype === 'BF16').map(({ name }) => name);
    return [{ message: names.length + ' tensors are BF16', help: 'convert them', tensors: names }];
  },
});
`;

const DEEP = `
import { lint } from 'shard-lint';

console.log(JSON.stringify(await lint({ paths: ['models'], deep: true })));
`;

const TSCONFIG = {
  compilerOptions: { strict: true, module: 'nodenext', lib: ['es2022'], types: [], checkJs: true, outDir: 'out' },
  files: ['plugin.ts', 'example.js'],
};

describe.each(['npm pack', 'a git URL'])('installed from %s', (route) => {
  let [cwd, env] = [];
  const inProject = (program, ...args) => run(program, args, { cwd, env });
  const shardLint = (...args) => inProject(join(cwd, 'node_modules/.bin/shard-lint'), ...args);

  beforeAll(async () => {
    [cwd, env] = [write(scratch(), 'package.json', { type: 'module' }), newUser()];
    const source = release();
    const spec =
      route === 'npm pack' ? (await inProject('npm', 'pack', source)).stdout.trim() : `git+file://${source}#v1`;
    expect(await inProject('npm', 'install', spec)).toMatchObject({ status: 0 });
    writeCheckpoint(join(cwd, 'sound'), llama());
    remove(writeCheckpoint(join(cwd, 'broken'), llama()), SHARD);
  });

  test('the command runs, with no other package', async () => {
    expect(readdirSync(join(cwd, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['shard-lint']);
    expect(await shardLint('sound')).toMatchObject({ status: 0, stderr: '' });
    expect(await shardLint('broken')).toMatchObject({ status: 1, stdout: expect.stringContaining('missing-shard') });
  });

  test('the library runs', async () => {
    write(cwd, 'use.js', "import { lint } from 'shard-lint'; console.log((await lint()).summary.errors);");
    expect(await inProject(process.execPath, 'use.js')).toEqual({ status: 0, stdout: '1\n', stderr: '' });
  });

  test('the catalogue, templates and --deep work in the command and in the library', async () => {
    await writeAbilities(join(cwd, 'models'));
    const command = await shardLint('models', '--deep', '--format=json');
    write(cwd, 'deep.js', DEEP);
    const library = await inProject(process.execPath, 'deep.js');
    expect([command, library]).toMatchObject([
      { status: 1, stderr: '' },
      { status: 0, stderr: '' },
    ]);
    for (const { stdout } of [command, library]) expectAbilities(JSON.parse(stdout));
  });

  test('all the data comes with it', () => {
    const entriesIn = (root) => readdirSync(join(root, 'data'), { recursive: true }).sort();
    expect(entriesIn(join(cwd, 'node_modules/shard-lint'))).toEqual(entriesIn(PROJECT));
  });

  test('a TypeScript plugin and the example compile against the installed types, and run', async () => {
    write(write(cwd, 'plugin.ts', PLUGIN), 'tsconfig.json', TSCONFIG);
    cpSync(join(PROJECT, 'examples/plugin.js'), join(cwd, 'example.js'));
    const tsc = join(PROJECT, 'node_modules/typescript/bin/tsc');
    expect(await inProject(process.execPath, tsc)).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(await shardLint('sound', '--plugin=out/plugin.js', '--plugin=out/example.js')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('39 tensors are BF16'),
    });
  });
});
