import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, pointerText } from '../../scripts/checkpoints.js';
import { readLock } from '../../src/formats/lock/read.js';
import { PROJECT, read, scratch, write } from '../support/files.js';
import { LOCK } from '../support/lock.js';
import { findings } from '../support/run.js';

// Release 1.1.0 wrote it for `writeFaults` and an adapter. Users keep such files, so it never changes.
const VERSION_1 = read(join(PROJECT, '__tests__/compatibility'), 'version-1.lock');

test('a lock of version 1 still shows what is wrong behind its pointers', async () => {
  const folder = write(write(scratch(), LOCK, VERSION_1), 'config.json', llama().config);
  write(write(folder, 'tokenizer_config.json', { tokenizer_class: 'ByT5Tokenizer' }), 'training_args.bin', 'PK');
  for (const [, name, oid, size] of VERSION_1.matchAll(/^file "([^/\n]*)"\nsha256 (.*)\n.*\nsize (.*)/gm))
    write(folder, name, pointerText(oid, size));
  const found = (await findings(folder, { require: 'headers' })).map(({ rule, file }) => `${rule} ${file}`);
  expect(found).not.toContainEqual(expect.stringMatching(/^(invalid-lock|missing-shard)/));
  expect(found).toEqual(
    expect.arrayContaining([
      'shape-mismatch model.safetensors',
      'gguf-tensor-mismatch model-q8.gguf',
      'invalid-shard pytorch_model.fp16.bin',
      'invalid-onnx model.onnx',
      'invalid-training-state optimizer.pt',
    ]),
  );
});

test('a lock of version 1 still gives what its short lines stand for', () => {
  const { header } = readLock(VERSION_1).entries[0].recorded();
  expect(header).toMatchObject({
    names: ['A', 'B'].map((factor) => `base_model.model.model.layers.0.self_attn.q_proj.lora_${factor}.weight`),
    tensorBytes: 4096,
  });
});
