import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama } from '../../scripts/checkpoints.js';
import { saved, scratch, write } from '../support/files.js';
import { embedder, pipeline, SINGLE_FILE, writeAdapter } from '../support/parts.js';
import { findings, verdicts } from '../support/run.js';

const sharded = () => saved(llama());
const single = () => saved(llama(), SINGLE_FILE);

function rename(folder, name) {
  renameSync(
    join(
      folder,
      name.replace(/[^/]+$/, (last) => last.toLowerCase()),
    ),
    join(folder, name),
  );
  return folder;
}

test.each([
  ['Config.json', 'error', sharded],
  ['config.JSON', 'error', single],
  [`M${INDEX.slice(1)}`, 'error', sharded],
  ['model.SafeTensors', 'error', single],
  ['Adapter_Config.json', 'error', () => writeAdapter(scratch())],
  ['Model_Index.json', 'error', pipeline],
  ['Tokenizer_config.json', 'warning', sharded],
  ['Chat_Template.jinja', 'warning', () => write(sharded(), 'chat_template.jinja', '{{ messages }}')],
  ['scheduler/Scheduler_Config.json', 'warning', pipeline],
  ['1_Pooling/Config.json', 'warning', embedder],
])('%s is named, as %s', async (name, severity, make) => {
  const named = (await findings(rename(make(), name))).filter(({ message }) => message.includes(name));
  expect(named).toMatchObject([{ severity }]);
});

test('a config in the wrong case is one finding, and is found with no other usual name', async () => {
  expect(await verdicts(rename(sharded(), 'Config.json'))).toEqual(['error invalid-config']);
  expect(await verdicts(rename(rename(single(), 'Config.json'), 'Model.safetensors'))).toContain(
    'error invalid-config',
  );
});

test("another program's Config.json and a template with a name of its own are left alone", async () => {
  expect(await verdicts(write(scratch(), 'Config.json', { port: 80 }))).toEqual([]);
  expect(await verdicts(write(sharded(), 'Llama.jinja', ''))).toEqual([]);
});
