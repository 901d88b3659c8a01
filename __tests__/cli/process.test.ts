import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { PROJECT, saved, scratch, write } from '../support/files.js';
import { bundledCli, run } from '../support/run.js';

const oneLine = (text) => ({ status: 2, stderr: expect.stringMatching(new RegExp(`^shard-lint: .*${text}.*\n$`)) });

test.each([
  ['throws outside its rule', 'setTimeout(() => { throw new Error("late"); }); export default [];', 'late'],
  ['leaves a promise rejected', 'Promise.reject("late"); export default [];', 'late'],
  ['never loads', 'await new Promise(() => {});', 'no verdict'],
])('a plugin that %s is exit 2', async (_, code, message) => {
  const folder = write(saved(llama()), 'rules.mjs', code);
  expect(await bundledCli(folder, ['--plugin=rules.mjs'])).toMatchObject(oneLine(message));
});

/** Runs the entry file with `main` as its bundle, on a Node that claims to be `version`. */
function launch(version, main) {
  const cwd = write(scratch(), 'main.js', main);
  cpSync(join(PROJECT, 'src/cli/launcher.cts'), join(cwd, 'index.cjs'));
  write(cwd, 'version.cjs', `Object.defineProperty(process.versions, 'node', { value: '${version}' });`);
  return run(process.execPath, ['--require', './version.cjs', 'index.cjs'], { cwd });
}

test('an old Node, or a damaged bundle, gets one line', async () => {
  expect(await launch('20.0.0', 'console.log("ran")')).toEqual({ status: 0, stdout: 'ran\n', stderr: '' });
  expect(await launch('18.19.1', 'console.log("ran")')).toEqual({
    ...oneLine('Node 20 or later.*18.19.1'),
    stdout: '',
  });
  expect(await launch('20.0.0', '{')).toMatchObject(oneLine('cannot start'));
});
