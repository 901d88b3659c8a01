import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../../scripts/checkpoints.js';
import { remove, scratch, write } from '../../support/files.js';
import { embedder, pipeline, writeAdapter } from '../../support/parts.js';
import { cli } from '../../support/run.js';
import { hubOf, MODEL } from '../../support/servers.js';

const RULES = ['missing-code', 'invalid-adapter', 'base-mismatch', 'invalid-pipeline'];

const verdictsIn = ({ stdout }) =>
  JSON.parse(stdout.replaceAll(`${MODEL}/`, ''))
    .checkpoints.flatMap(({ findings }) => findings)
    .filter(({ rule }) => RULES.includes(rule))
    .map(({ rule, file, line }) => `${rule} ${file}:${line}`);

test('code, adapters and pipelines get the same findings on the Hub as on disk', async () => {
  const folder = scratch();
  writeCheckpoint(join(folder, 'base'), llama({ hidden_size: 32, auto_map: { AutoConfig: 'code.Config' } }));
  write(folder, 'base/code.py', 'class Config: pass\nfrom .gone import x\n');
  writeAdapter(join(folder, 'lora'), { r: 8 });
  writeAdapter(join(folder, 'outward'), { base_model_name_or_path: '../../other/base' });
  remove(embedder(join(folder, 'embedder')), '1_Pooling');
  remove(pipeline(join(folder, 'pipeline')), 'scheduler');
  const hub = await hubOf(folder);
  const local = verdictsIn(await cli(folder, ['--format=json']));
  expect(local).toEqual([
    'missing-code base/code.py:2',
    'invalid-pipeline embedder/modules.json:11',
    'invalid-adapter lora/adapter_config.json:5',
    'base-mismatch lora/adapter_config.json:4',
    'invalid-pipeline pipeline/model_index.json:9',
  ]);
  // Only once it is published is a base at a local path sure to be lost.
  const published = local.toSpliced(4, 0, 'invalid-adapter outward/adapter_config.json:4');
  expect(verdictsIn(await hub.run([MODEL, '--format=json']))).toEqual(published);
});
