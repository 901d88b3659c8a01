import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { llama, pointerText } from '../../scripts/checkpoints.js';
import { externalModel, message, onnxGraph, onnxModel, onnxTensor } from '../../scripts/onnx-files.js';
import { readOnnx } from '../../src/formats/onnx/onnx.js';
import { lint } from '../../src/index.js';
import { onnxExternalData } from '../../src/rules/onnx/external-data.js';
import { onnxGraphs } from '../../src/rules/onnx/graphs.js';
import { edit, testCheck } from '../support/checks.js';
import { remove, saved, scratch, write } from '../support/files.js';
import { OID } from '../support/pointers.js';
import { committed, repositoryWith } from '../support/repository.js';
import { git, verdicts } from '../support/run.js';
import { hubOf, MODEL } from '../support/servers.js';

const [GRAPH, DATA] = ['model.onnx', 'model.onnx_data'];
const INLINE = onnxModel(onnxGraph([onnxTensor('a', 64), onnxTensor('b', 64)]));
const graphOf = (content) => [edit.write(GRAPH, content)];

const refused = (name, content, message, more = {}) => ({
  name,
  change: graphOf(content),
  subjects: [GRAPH],
  message,
  ...more,
});
testCheck(onnxGraphs, {
  from: { [GRAPH]: INLINE },
  valid: [
    { name: 'a pointer', change: graphOf(pointerText(OID, 5000)), skipped: /LFS pointers.*git lfs pull/ },
    { name: 'a field of a later release', change: graphOf(Buffer.concat([INLINE, message([99, 'new'])])) },
  ],
  invalid: [
    refused('empty', '', 'model.onnx is empty'),
    refused('cut in its graph', INLINE.subarray(0, -104), 'cut short by 100 bytes'),
    refused('cut after a tag', INLINE.subarray(0, -3), 'cut short'),
    refused('cut after its graph', INLINE.subarray(0, -4), 'has no opset_import'),
    refused('padded', Buffer.concat([INLINE, Buffer.alloc(9)]), `damaged at byte ${INLINE.length}`),
    refused('a web page', '<!DOCTYPE html><html></html>', 'HTML page'),
    refused('a checkpoint of torch', Buffer.from('PK\x03\x04\0\0\0\0'), 'not an ONNX model'),
    refused('a pointer', pointerText(OID, 5000), 'Git LFS pointer', { require: 'weights', help: 'git lfs pull' }),
    refused('too large, behind a pointer', pointerText(OID, 2 ** 31), 'ends at 2 GiB'),
    {
      name: 'variants with one cause, in onnx/',
      from: { 'config.json': llama().config, 'onnx/a.onnx': '', 'onnx/b.onnx': '' },
      subjects: ['a.onnx'],
      message: 'likewise b.onnx',
    },
  ],
});

const stale = onnxTensor('stale', 4, { location: 'old.data' });
const withNode = (node, inputs = []) =>
  externalModel(DATA, {}, { nodes: [node, message(...inputs.map((name) => [1, name]))] });
const lacking = (name, change, message, more = {}) => ({
  name,
  change,
  subjects: [`${GRAPH} absent data`],
  message,
  ...more,
});
const unfit = (name, change, message, more = {}) => ({ name, change, subjects: [`${GRAPH} data`], message, ...more });
const misentered = (second, message) => ({
  name: JSON.stringify(second),
  change: graphOf(externalModel(DATA, second)),
  subjects: [`${GRAPH} entry`],
  message,
});
testCheck(onnxExternalData, {
  from: { [GRAPH]: externalModel(), [DATA]: Buffer.alloc(8192) },
  valid: [
    { name: 'a renamed graph', change: [edit.rename(GRAPH, 'model_fp16.onnx')] },
    { name: 'data below', change: [...graphOf(externalModel('./a/weights')), edit.rename(DATA, 'a/weights')] },
    { name: 'longer data', change: [edit.write(DATA, Buffer.alloc(9000))] },
    { name: 'a length of 0', change: graphOf(externalModel(DATA, { length: 0 })) },
    { name: 'a tensor that no node takes', change: graphOf(externalModel(DATA, {}, { spare: [stale] })) },
    { name: 'data kept elsewhere', change: [edit.remove(DATA)], require: 'index', skipped: 'only the index' },
  ],
  invalid: [
    lacking('no data', [edit.remove(DATA)], '2 of its 2 external tensors in model.onnx_data, which does not exist'),
    lacking('renamed data', [edit.rename(DATA, 'q4.onnx.data')], DATA, { help: `rename q4.onnx.data to ${DATA}` }),
    lacking('one stale location', graphOf(externalModel(DATA, { location: 'old.data' })), '1 of its 2'),
    lacking('a constant', graphOf(withNode(message([2, 'c'], [5, message([5, stale.bytes])]), ['c'])), 'old.data'),
    lacking('a branch', graphOf(withNode(message([5, message([6, onnxGraph([stale])])]))), 'old.data'),
    unfit('cut data', [edit.write(DATA, Buffer.alloc(8191))], 'has 8,191 of the 8,192 bytes'),
    unfit('cut data behind a pointer', [edit.write(DATA, pointerText(OID, 5000))], 'has 5,000 of'),
    unfit('empty data', [edit.write(DATA, '')], 'is empty'),
    unfit('a pointer', [edit.write(DATA, pointerText(OID, 8192))], 'pointer', { require: 'weights' }),
    unfit('data above', graphOf(externalModel('../weights')), 'leaves'),
    unfit('an absolute path', graphOf(externalModel('/tmp/weights')), 'absolute'),
    misentered({ location: '' }, 'no location'),
    misentered({ offset: -8 }, 'the offset "-8"'),
    misentered({ length: 1024 }, 'its shape needs 4,096'),
  ],
});

test('a broken export beside weights is an error, and transformers still loads the folder', async () => {
  const [report] = (await lint({ cwd: write(saved(llama()), GRAPH, '') })).checkpoints;
  expect(report.findings[0]).toMatchObject({ rule: 'invalid-onnx', severity: 'error' });
  expect(report.targets).toMatchObject([{ status: 'loads' }]);
});

test('a commit that only removes data of any name is checked', async () => {
  const root = committed(
    write(write(repositoryWith([]), `a/${GRAPH}`, externalModel('weights')), 'a/weights', Buffer.alloc(8192)),
  );
  expect(await verdicts(root, { rev: 'HEAD' })).toEqual([]);
  git(remove(root, 'a/weights'), 'add', '--all');
  expect(await verdicts(root, { staged: true })).toEqual(['error invalid-onnx']);
});

const LARGE = onnxModel(onnxGraph(Array.from({ length: 40 }, (_, i) => onnxTensor(`w${i}`, 50_000))));

test('on the Hub, a graph with its weights inside takes a few small reads, and the rest is a skip', async () => {
  const folder = write(write(scratch(), GRAPH, LARGE), 'cut.onnx', LARGE.subarray(0, 1e6));
  const hub = await hubOf(write(folder, 'apart.onnx', externalModel()));
  const [{ findings, skipped }] = JSON.parse((await hub.run([MODEL, '--format=json'])).stdout).checkpoints;
  expect(findings.map(({ subject }) => subject)).toEqual(['cut.onnx', 'apart.onnx absent data']);
  expect(skipped).toContainEqual({
    rule: 'invalid-onnx',
    reason: expect.stringContaining('later tensors of model.onnx'),
  });
});

async function walked(bytes, isCostly = false) {
  const lengths = [];
  const read = async (start, length) => bytes.subarray(start, start + lengths[lengths.push(length) - 1]);
  const model = await readOnnx({ size: bytes.length, read }, { isCostly });
  return { ...model, reads: lengths.length, fetched: lengths.reduce((a, b) => a + b) };
}

test('the values of tensors are stepped over', async () => {
  const [near, far] = [await walked(LARGE), await walked(LARGE, true)];
  expect(near.unfinished ?? near.damage).toBeUndefined();
  expect(near.fetched).toBeLessThan(LARGE.length / 15);
  expect(far.reads).toBeLessThanOrEqual(6);
});

test('graphs nested without end are a skip', async () => {
  let graph = onnxGraph([]);
  for (let depth = 0; depth < 200; depth++) graph = message([1, message([5, message([6, graph])])]);
  expect((await walked(onnxModel(graph))).unfinished).toMatch('nested');
});

test('every cut is damage, and no changed byte throws', async () => {
  const whole = externalModel();
  for (let length = 1; length < whole.length; length++)
    expect((await walked(whole.subarray(0, length))).damage).toBeDefined();
  const neverThrows = fc.asyncProperty(fc.nat(whole.length - 1), fc.nat(255), async (at, byte) => {
    expect((await walked(Buffer.from(whole).fill(byte, at, at + 1))).reads).toBe(1);
  });
  await fc.assert(neverThrows);
});
