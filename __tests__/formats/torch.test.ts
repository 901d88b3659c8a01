import { deflateRawSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { headerBytes, llama, WIDE } from '../../scripts/checkpoints.js';
import {
  joined,
  legacyTorchFile,
  pickledTensor,
  py,
  raw,
  sizeOf,
  stateDict,
  torchFile,
  torchRecords,
  u32,
  zip,
} from '../../scripts/weight-files.js';
import { refusedGlobals } from '../../src/formats/weights/torch/globals.js';
import { patched, tableOf } from '../support/weights.js';

const TENSORS = { 'a.weight': ['F32', [2, 3]], 'b.weight': ['BF16', [4]] };
const A = TENSORS['a.weight'];
const RECORDS = torchRecords(TENSORS);
const reading = (chunks) => tableOf('pytorch_model.bin', chunks);
const holding = (...entries) => torchFile(TENSORS, py.dict(entries));
const withRecord = (i, ...record) =>
  zip(RECORDS.toSpliced(i, 1, ...(record.length ? [[RECORDS[i][0], ...record]] : [])));
const pairs = Object.entries(TENSORS).map(([name, tensor], i) =>
  raw('](U\x08', name, pickledTensor(`${i}`, tensor), 'e'),
);

test.each([
  ['a zip', torchFile(TENSORS)],
  ['zip64 fields', zip(RECORDS, { wideFrom: 1 })],
  ['any top folder', zip(RECORDS.map(([name, chunk]) => [name.replace('archive', 'my model'), chunk]))],
  ['a pickle that alone is deflated', withRecord(0, deflateRawSync(RECORDS[0][1]), 8)],
  ['bytes after the zip', [...torchFile(TENSORS), 100]],
  ['the legacy format', legacyTorchFile(TENSORS)],
  ['bytes after the legacy format', [...legacyTorchFile(TENSORS), 100]],
  ["Python 2's OrderedDict", torchFile(TENSORS, py.call('collections.OrderedDict', raw('](', pairs, 'e')))],
  ['attributes of the dictionary', torchFile(TENSORS, raw(stateDict(TENSORS), '}', py.text('_metadata'), '}sb'))],
  [
    'Parameters, beside values that are no tensors',
    holding(
      ['a.weight', py.call('torch._utils._rebuild_parameter', pickledTensor('0', A), '\x88', py.dict([]))],
      ['step', py.int(7)],
      ['seen', py.call('__builtin__.set', ']')],
      ['b.weight', pickledTensor('1', TENSORS['b.weight'])],
    ),
  ],
])('reads %s', async (_, chunks) => {
  const { header, damage } = await reading(chunks);
  expect(damage).toBeUndefined();
  expect(header).toEqual({
    names: ['a.weight', 'b.weight'],
    layouts: [
      { dtype: 'F32', shape: [2, 3], bytes: 24 },
      { dtype: 'BF16', shape: [4], bytes: 8 },
    ],
    tensorBytes: 32,
    unknownDtypes: [],
  });
});

test.each([
  ['a cut zip', joined(torchFile(TENSORS)).subarray(0, -1), 'is cut short: the zip directory'],
  ['a zip that lost its middle', torchFile(TENSORS).toSpliced(3, 1), 'zip directory that does not match'],
  ['a cut legacy file', joined(legacyTorchFile(TENSORS)).subarray(0, -5), 'is cut short by 5 bytes'],
  ['a legacy file cut in its pickle', joined(legacyTorchFile(TENSORS)).subarray(0, 99), 'inside its header'],
  ['an absent storage', withRecord(2), 'has no data/1'],
  ['an absent pickle', withRecord(0), 'has no data.pkl'],
  ['an absent version', withRecord(3), 'has no version'],
  ['a zip with no top folder', zip(RECORDS.map(([name, chunk]) => [name.slice(8), chunk])), 'no top folder'],
  ['a short storage', withRecord(1, 20), 'has 20 bytes in data/0, where its pickle declares 24'],
  ['a deflated storage', withRecord(1, 24, 8), 'compressed zip'],
  ['a view past its storage', holding(['a', pickledTensor('0', A, { offset: 1 })]), 'gives a a shape'],
  ['a meta tensor', holding(['a', py.call('torch._utils._rebuild_meta_tensor_no_storage')]), 'meta device'],
  ['nested tensors', holding(['epoch', py.int(3)], ['state_dict', stateDict(TENSORS)]), 'under "state_dict"'],
  ['a refused global', holding(['args', py.call('argparse.Namespace')]), 'names argparse.Namespace'],
  ['a global that is only named', holding(['f', py.global('os.getcwd')]), 'names os.getcwd'],
  ['a whole module', torchFile({}, py.call('torch.nn.modules.linear.Linear')), 'names torch.nn.modules.linear.Linear'],
  ['a list', torchFile({}, ']'), 'other than a dictionary'],
  ['protocol 4', withRecord(0, raw('\x80\x04\x95')), 'the opcode FRAME'],
  ['a byte that is no opcode', withRecord(0, raw('\x80\x02\x05')), 'damaged at byte 2'],
  ['an empty stack', withRecord(0, raw('\x80\x02R.')), 'damaged at byte 2'],
  ['a text longer than the pickle', withRecord(0, raw('\x80\x02X', u32(2 ** 32 - 1))), 'damaged at byte 7'],
  ['endless opcodes', withRecord(0, Buffer.alloc(4_000_001, 'N')), 'more pickle opcodes than the limit'],
  ['a pickle past the limit', withRecord(0, 100_000_001), 'the limit is 100,000,000'],
  [
    'FP8 in the legacy format',
    patched(legacyTorchFile(TENSORS), 'torch\nFloat', 'torch.storage\nUntyped'),
    'cannot read back',
  ],
  ['TorchScript', zip([...RECORDS, ['archive/constants.pkl', 1]]), 'TorchScript'],
  ['a plain pickle', py.pickle('}'), 'torch.save did not write'],
  ['a wrong legacy magic', patched(legacyTorchFile(TENSORS), '\x6c\xfc', '\x6d\xfc'), 'torch.save did not write'],
  ['safetensors', headerBytes('{}'), 'is a safetensors file, not a PyTorch file'],
  ['a web page', raw('<!DOCTYPE html>'), 'HTML page'],
  ['zeros', [1000], 'starts with zeros'],
])('refuses %s', async (_, chunks, cause) => {
  expect((await reading(chunks)).words).toContain(cause);
});

test('views share a storage, and one with gaps has no place', async () => {
  const view = (shape, fields) => pickledTensor('0', ['F32', shape], { elements: 6, ...fields });
  const chunks = holding(
    ['__proto__', view([3, 2], { strides: [1, 3] })],
    ['tail', view([2], { offset: 4 })],
    ['column', view([2], { strides: [3] })],
  );
  const { header, places } = await reading(chunks);
  expect(header).toMatchObject({ names: ['__proto__', 'tail', 'column'], tensorBytes: 24 });
  const start = sizeOf(chunks.slice(0, 3));
  expect((await places()).map((place) => [place.name, place.start])).toEqual([
    ['__proto__', start],
    ['tail', start + 16],
  ]);
});

test('in the legacy format, each place follows a count', async () => {
  const chunks = legacyTorchFile(TENSORS);
  const places = await (await reading(chunks)).places();
  expect(places.map(({ start }) => start - chunks[0].length)).toEqual([8, 40]);
});

test('FP8 has its dtype beside an untyped storage', async () => {
  const storage = py.tuple(
    py.text('storage'),
    py.global('torch.storage.UntypedStorage'),
    py.text('0'),
    'N',
    py.int(24),
  );
  const fields = [raw(storage, 'Q'), py.int(0), py.tuple(py.int(24)), py.tuple(py.int(1)), '\x89', '}'];
  const { header } = await reading(
    holding(['a', py.call('torch._utils._rebuild_tensor_v3', ...fields, py.global('torch.float8_e4m3fn'))]),
  );
  expect(header.layouts).toEqual([{ dtype: 'F8_E4M3', shape: [24], bytes: 24 }]);
});

test("torchao's tensors are neither refused nor described", async () => {
  const subclass = py.call('torch._utils._rebuild_wrapper_subclass', py.global('torchao.dtypes.AffineQuantizedTensor'));
  const { header, damage } = await reading(holding(['a', subclass], ['f', py.global('__builtin__.getattr')]));
  expect([header, damage]).toEqual([undefined, undefined]);
});

test("another runtime's .bin is not read as torch's, unless it is a zip", async () => {
  expect(await tableOf('model.bin', raw('\x06\0\0\0\x10\0TransformerSpec'))).toMatchObject({ damage: undefined });
  expect((await tableOf('model-00001-of-00002.bin', torchFile(TENSORS))).header.names).toHaveLength(2);
});

test.each([
  ['zip', torchFile],
  ['legacy', legacyTorchFile],
])('a %s file of 16 GB costs under 1 MB of reads', async (_, build) => {
  const { header, damage, reads } = await reading(build(llama({ ...WIDE, num_hidden_layers: 32 }).tensors));
  expect([header.tensorBytes, damage]).toEqual([16_060_522_496, undefined]);
  expect(sizeOf(reads)).toBeLessThan(1e6);
  expect(reads.length).toBeLessThanOrEqual(2);
});

test('the dtypes of torch 2.16 are allowed', () => {
  expect(refusedGlobals(new Set(['torch.float8_e5m3fnu', 'torch.bcomplex32', 'torch.float7']))).toEqual([
    'torch.float7',
  ]);
});
