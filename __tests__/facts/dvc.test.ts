import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { remove, scratch, write } from '../support/files.js';
import { committed } from '../support/repository.js';
import { initRepository, verdicts } from '../support/run.js';

const SHARDS = [1, 2, 3].map((number) => shardName(number, 3));
const MISSING = ['error missing-shard'];

const lockOf = (entries, field = 'outs', stage = 'train') =>
  `schema: '2.0'\nstages:\n  ${stage}:\n    cmd: python train.py\n    ${field}:\n${entries.join('')}`;

/** A model in models/a without some files, and their entries for a lock file. */
function project(prefix = 'models/a/', held = SHARDS) {
  const root = initRepository(scratch());
  const folder = writeCheckpoint(join(root, 'models/a'), llama());
  const entries = held.map(
    (name) => `    - path: ${prefix}${name}\n      md5: ab\n      size: ${statSync(join(folder, name)).size}\n`,
  );
  remove(folder, ...held);
  return { root, folder, entries };
}

test('the outputs of a stage stand in for the shards', async () => {
  const { root, folder, entries } = project();
  committed(write(root, 'dvc.lock', lockOf(entries)));
  for (const options of [{}, { staged: true }, { rev: 'HEAD' }]) expect(await verdicts(root, options)).toEqual([]);
  for (const staged of [false, true]) expect(await verdicts(folder, { staged })).toEqual([]);
  expect(await verdicts(root, { require: 'weights' })).toEqual(MISSING);
});

test('the index may be an output too', async () => {
  const { root, entries } = project('models/a/', [...SHARDS, INDEX]);
  expect(await verdicts(write(root, 'dvc.lock', lockOf(entries)))).toEqual([]);
});

test('dependencies, other files and a broken lock file excuse nothing', async () => {
  const { root, entries } = project();
  for (const lock of [lockOf(entries, 'deps'), lockOf(entries.slice(1)), `${lockOf(entries)}]: [`])
    expect(await verdicts(write(root, 'dvc.lock', lock))).toEqual(MISSING);
});

test('dvc.yaml gives the working directory, and the outputs that git keeps', async () => {
  const { root, entries } = project('a/');
  write(root, 'dvc.lock', lockOf(entries, 'outs', 'train@small'));
  const stages = 'stages:\n  train:\n    foreach: [small]\n    do:\n      wdir: models\n';
  expect(await verdicts(write(root, 'dvc.yaml', stages))).toEqual([]);
  const uncached = `${stages}      outs:\n      - a/${SHARDS[0]}: { cache: false }\n`;
  expect(await verdicts(write(root, 'dvc.yaml', uncached))).toEqual(MISSING);
});

test('a folder stands in for what it lacks, unless all of it is there', async () => {
  const { root, folder } = project();
  const lock = (files) => lockOf([`    - path: models/a\n      md5: ab.dir\n      nfiles: ${files}\n`]);
  const present = readdirSync(folder).length;
  expect(await verdicts(write(root, 'dvc.lock', lock(present + 3)))).toEqual([]);
  expect(await verdicts(write(root, 'dvc.lock', lock(present)))).toEqual(MISSING);
});
