import { expect, test } from '@jest/globals';
import { mayTouchModels } from '../../../src/commands/select/may-touch.js';
import { remove, write } from '../../support/files.js';
import { committed, link, repositoryWith } from '../../support/repository.js';
import { commit, git } from '../../support/run.js';

const withLink = (path, target) => (root) => link(root, path, target);
const plain = () => {};

// biome-ignore format: a table
test.each([
  ['a file away from models', plain, 'src/app.ts', write, false],
  ['a file at the top', plain, 'notes\t1.txt', write, false],
  ['a removed file', plain, 'src/old.ts', remove, false],
  ['a file beside a model', plain, 'a/results.txt', write, true],
  ['a file below a model', plain, 'a/runs/1/log.txt', write, true],
  ['a file that no link leads to', withLink('docs', 'b'), 'src/old.ts', write, false],
  ['a file that a link leads to', withLink('a/vocab.txt', '../src/old.ts'), 'src/old.ts', write, true],
  ['the last link, removed', withLink('latest', 'a'), 'latest', remove, true],
])('%s, staged and committed', async (_, prepare, path, change, touches) => {
  const root = write(repositoryWith(), 'src/old.ts', '');
  prepare(root);
  change(committed(root), path, ...(change === write ? ['text'] : []));
  git(root, 'add', '--all');
  expect(await mayTouchModels([path], { root }, {}, {})).toBe(touches);
  commit(root);
  expect(await mayTouchModels([path], { root }, {}, { rev: 'HEAD', previous: 'HEAD~' })).toBe(touches);
});
