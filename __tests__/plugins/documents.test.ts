import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { openMain } from '../../src/facts/context.js';
import { openFolder } from '../../src/facts/model-folder.js';
import { defineRule, lint } from '../../src/index.js';
import { openDisk } from '../../src/sources/disk.js';
import { saved, scratch, write } from '../support/files.js';
import { committed, repositoryWith } from '../support/repository.js';
import { findings } from '../support/run.js';

const docs = { summary: 'A summary.', why: 'A reason.' };

const card = defineRule({
  id: 'team/card',
  severity: 'warning',
  needs: [],
  reads: ['README.md', 'meta/owner.json', 'NOTICE'],
  docs,
  *check({ documents }) {
    const [readme, owner, notice] = documents.values();
    yield {
      message: `${readme.text} ${owner.json.value.team} ${notice.state}`,
      help: 'read it',
      at: { file: owner.path, key: ['team'] },
    };
  },
});

test.each([{}, { staged: true }, { rev: 'HEAD' }])('a plugin gets the files that it names, from %j', async (source) => {
  const root = committed(
    write(write(repositoryWith(['a']), 'a/README.md', 'Card'), 'a/meta/owner.json', { team: 'A' }),
  );
  expect(await findings(root, { rules: [card], ...source })).toMatchObject([
    { message: 'Card A absent', file: 'a/meta/owner.json', line: 2 },
  ]);
});

test.each([['../secret'], ['/etc/hostname'], [7]])('a plugin cannot read %j', async (name) => {
  await expect(lint({ cwd: scratch(), rules: [{ ...card, reads: [name] }] })).rejects.toThrow('inside the model');
});

test('a plugin sees a folder without weights only if it asks to', async () => {
  const root = write(write(scratch(), 'a/config.json', llama().config), 'b/pytorch_model.bin', '');
  const seen = async (fields) => {
    const check = ({ checkpoint }) => [{ message: checkpoint.format, help: 'none' }];
    const rules = [{ id: 'team/seen', severity: 'warning', needs: [], docs, check, ...fields }];
    return (await findings(root, { rules })).filter(({ rule }) => rule === 'team/seen').map(({ message }) => message);
  };
  expect(await seen({})).toEqual(['torch']);
  expect(await seen({ appliesTo: () => true })).toEqual(['none', 'torch']);
});

test('a fact is computed when it is asked for, and once', async () => {
  const context = await openMain(await openFolder(openDisk(saved(llama())), '.'));
  let runs = 0;
  const depth = ({ facts }) => ++runs && facts.config.value.num_hidden_layers;
  const twice = async ({ ask }) => 2 * (await ask(depth));
  expect([runs, await context.ask(twice), await context.ask(depth), runs]).toEqual([0, 8, 4, 1]);
});
