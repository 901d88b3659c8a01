import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  ggufFile,
  ggufLlama,
  joined,
  legacyTorchFile,
  raw,
  sizeOf,
  torchFile,
  torchRecords,
  zip,
} from '../../scripts/weight-files.js';
import { tableOf } from '../support/weights.js';

const check = (property, numRuns) => fc.assert(property, { seed: 13, numRuns });
const tensorsOf = (dtypes, row) =>
  fc.dictionary(
    fc.stringMatching(/^[a-zé_][a-z0-9.]{0,12}$/),
    fc.tuple(
      fc.constantFrom(...dtypes),
      fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 2 }).map((shape) => [...shape, row]),
    ),
    { minKeys: 1, maxKeys: 3 },
  );
const torchTensors = tensorsOf(['F32', 'BF16', 'U8'], 2);
const { keys } = ggufLlama({ tokens: 4 });

/** Whatever the bytes, the answer is a table whose places lie in the file, or damage that can be worded. */
async function expectAnAnswer(name, bytes) {
  const { words, places, reads } = await tableOf(name, bytes);
  expect(sizeOf(reads)).toBeLessThanOrEqual(4 * bytes.length);
  if (words) return expect(words).not.toMatch(/undefined|NaN|\[object/);
  const found = await places?.().catch((error) => expect(error.damage).toEqual({ code: 'bad-zip' }));
  for (const { start, layout } of found ?? []) expect(start + layout.bytes).toBeLessThanOrEqual(bytes.length);
}

describe.each([
  ['zip', 'pytorch_model.bin', torchTensors, torchFile],
  ['zip64', 'pytorch_model.bin', torchTensors, (tensors) => zip(torchRecords(tensors), { wideFrom: 1 })],
  ['legacy', 'pytorch_model.bin', torchTensors, legacyTorchFile],
  ['GGUF', 'model.gguf', tensorsOf(['F16', 'Q8_0'], 32), (tensors) => ggufFile({ keys, tensors })],
])('%s', (_, name, anyTensors, build) => {
  test('gives back what was written', () =>
    check(
      fc.asyncProperty(anyTensors, async (tensors) => {
        const { header, damage } = await tableOf(name, build(tensors));
        expect(damage).toBeUndefined();
        expect(header.layouts.map(({ dtype, shape }, i) => [header.names[i], [dtype, shape]])).toEqual(
          Object.entries(tensors),
        );
      }),
      40,
    ));

  test('every cut is noticed', () =>
    check(
      fc.asyncProperty(anyTensors, async (tensors) => {
        const bytes = joined(build(tensors));
        const unnoticed = [];
        for (let length = 1; length < bytes.length; length++)
          if (!(await tableOf(name, bytes.subarray(0, length))).damage) unnoticed.push(length);
        expect(unnoticed).toEqual([]);
      }),
      2,
    ));

  test('no changed bytes crash it', () => {
    const patch = fc.oneof(fc.uint8Array({ minLength: 1, maxLength: 3 }), fc.constant(new Uint8Array(8).fill(255)));
    const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), patch), { minLength: 1, maxLength: 3 });
    return check(
      fc.asyncProperty(anyTensors, changes, (tensors, list) => {
        const bytes = joined(build(tensors));
        for (const [at, values] of list) Buffer.from(values).copy(bytes, at % bytes.length);
        return expectAnAnswer(name, bytes);
      }),
      250,
    );
  });
});

test('no run of valid opcodes crashes the pickle reader', () => {
  const opcodes = [
    ...'(N}])tasueRQb\x81\x85\x86\x87\x88\x8f',
    ...['q\0', 'q\x01', 'h\0', 'h\x01', 'K\x02', '\x8a\x01\xff', 'U\x07storage', 'U\x010', 'ctorch\nFloatStorage\n'],
    ...[
      'ctorch._utils\n_rebuild_tensor_v2\n',
      'ctorch._tensor\n_rebuild_from_type_v2\n',
      'ccollections\nOrderedDict\n',
    ],
  ];
  return check(
    fc.asyncProperty(fc.array(fc.constantFrom(...opcodes), { maxLength: 12 }), (program) =>
      expectAnAnswer('pytorch_model.bin', joined(torchFile({}, raw('}q\0U\x01ah\0))', program, 's')))),
    ),
    500,
  );
});
