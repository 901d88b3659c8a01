import { mkdirSync, renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { searchFolder } from '../../src/facts/search.js';
import { EMPTY_LISTING } from '../../src/sources/listings.js';
import { remove, saved, scratch } from '../support/files.js';
import { embedder, pipeline, writeShapes } from '../support/parts.js';
import { link, linted, repositoryWith, SHARD } from '../support/repository.js';
import { verdicts } from '../support/run.js';

function moveBehindLink(folder, name, store = scratch()) {
  renameSync(join(folder, name), join(store, name));
  link(folder, name, join(store, name));
  return folder;
}

test('a model behind links is linted once, whatever loops there are', async () => {
  const [root, away] = [repositoryWith(['z']), remove(saved(llama()), SHARD)];
  for (const name of ['first', 'second']) link(root, name, away);
  link(root, 'alias', 'z');
  link(root, 'top', '/');
  link(away, 'back', root);
  link(away, 'self', '.');
  expect(await linted(root)).toEqual({ z: [], first: ['missing-shard'] });
  expect(await linted(root, { exclude: ['first', 'second'] })).toEqual({ z: [] });
});

test('a link brings a model out of a hidden folder', async () => {
  const root = remove(repositoryWith(['.store/v1']), `.store/v1/${SHARD}`);
  link(root, 'models', '.store');
  expect(await linted(root)).toEqual({ 'models/v1': ['missing-shard'] });
});

test.each(['unet', 'scheduler', 'tokenizer'])('the linked %s of a pipeline is there', async (part) => {
  const folder = pipeline();
  const unlinked = await verdicts(folder);
  mkdirSync(join(folder, '.store'));
  expect(await verdicts(moveBehindLink(folder, part, join(folder, '.store')))).toEqual(unlinked);
  expect(await verdicts(moveBehindLink(pipeline(), part))).toEqual(unlinked);
});

test('cut weights in the linked part of an embedder are found', async () => {
  const folder = embedder();
  writeShapes(folder, '2_Dense/model.safetensors', { 'linear.weight': [32, 64] });
  truncateSync(join(folder, '2_Dense/model.safetensors'), 200);
  expect(await verdicts(moveBehindLink(folder, '2_Dense'))).toContain('error invalid-shard');
});

test('a link to a vast tree is named as not searched', async () => {
  const wide = { files: [], folders: Array.from({ length: 10_001 }, (_, i) => `d${i}`) };
  const listings = { '.': { files: [], folders: ['data'], links: ['data'] }, data: wide };
  const source = {
    list: async (folder) => listings[folder] ?? EMPTY_LISTING,
    realPath: async (path) => (path === '.' ? path : `.store/${path}`),
  };
  expect(await searchFolder(source, '.', () => false)).toMatchObject([
    { path: 'data', unsearched: 'it leads to more than 10,000 folders' },
  ]);
});
