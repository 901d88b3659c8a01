import {
  chmodSync,
  chownSync,
  cpSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awq, INDEX, llama, shardName, without, writeCheckpoint, writeShard } from '../../scripts/checkpoints.js';
import { fix as command } from '../../src/cli/fix.js';
import { editJson, editText, read, remove, saved, scratch, write } from '../support/files.js';
import { plus } from '../support/models.js';
import { CLI, cli, findings, runBriefly } from '../support/run.js';

const HEAD = 'lm_head.weight';
const fix = (folder) => command(['.', '--write'], folder);
const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => !lstatSync(join(folder, name)).isDirectory())
    .map((name) => [name, readFileSync(join(folder, name), 'latin1')]);
const editMap = (folder, edit) => editJson(folder, INDEX, (index) => edit(index.weight_map));
const point = (name, file) => (folder) => editMap(folder, (map) => Object.assign(map, { [name]: file }));
const replace = (from, to) => (folder) => editText(folder, INDEX, (text) => text.replace(from, to));
const unlist = (file) => (folder) =>
  editMap(folder, (map) => {
    for (const name of Object.keys(map)) if (map[name] === file) delete map[name];
  });
const misplace = replace(/(lm_head.weight" ?: ?"model-0000)3/, '$11');

const named = (stem, variant = '') => ({
  index: `${stem}.safetensors.index${variant}.json`,
  nameOf: (number, total) => shardName(number, total, stem + variant),
});

test.each([
  ['plain weights', llama(), {}],
  ['quantized weights', awq(llama()), {}],
  ['a variant', llama(), named('model', '.fp16')],
  ['a diffusers component', { ...llama(), config: { _class_name: 'Flux' } }, named('diffusion_pytorch_model')],
  ['a tensor named __proto__', plus(llama(), '__proto__', 'constructor'), {}],
])('%s: a sound index is left alone, and a deleted one comes back the same', async (_, model, options) => {
  const folder = saved(model, options);
  const sound = bytesIn(folder);
  expect(await fix(folder)).toEqual({ status: 0, output: expect.stringContaining('Nothing to change') });
  expect(bytesIn(folder)).toEqual(sound);
  expect((await fix(remove(folder, options.index ?? INDEX))).output).toContain('write a new index');
  expect(bytesIn(folder)).toEqual(sound);
  expect((await fix(folder)).output).toContain('Nothing to change');
});

test('without --write it only previews', async () => {
  const folder = misplace(saved(llama()));
  const before = bytesIn(folder);
  const { status, output } = await command(['.'], folder);
  expect(status).toBe(0);
  expect(output).toContain(`--- ${INDEX}\n+++ ${INDEX}\n@@ -3,7 +3,7 @@\n`);
  expect(output).toContain(`-    "${HEAD}": "${shardName(1, 3)}",\n+    "${HEAD}": "${shardName(3, 3)}",\n`);
  expect(output).toContain(`point 1 tensor at the right shard (${HEAD})\n\nNothing was written; add --write to do so.`);
  expect(bytesIn(folder)).toEqual(before);
});

// biome-ignore format: one row a case
describe.each([
  ['a wrong shard', misplace, true],
  ['an unlisted tensor', (folder) => editMap(folder, (map) => delete map[HEAD])],
  ['an unlisted shard', unlist(shardName(2, 3))],
  ['a null entry', point(HEAD, null)],
  ['a duplicate key', replace(/^.*lm_head.*\n/m, '$&$&')],
  ['a stale total', replace(/(?<=size": )\d+/, '12345')],
  ['a total in words', replace(/(?<=size": )\d+/, '"321 kB"')],
  ['no metadata', (folder) => editJson(folder, INDEX, (index) => delete index.metadata)],
  ['a flat map', (folder) => write(folder, INDEX, JSON.parse(read(folder, INDEX)).weight_map)],
  ['an index from before resharding', (folder) => write(folder, INDEX, read(saved(llama(), { shards: 5 }), INDEX))],
  ['a mistyped file name', point(HEAD, 'nope.safetensors')],
  ['a name in another case', replace(/model-00002/g, 'Model-00002')],
  ['a byte-order mark', replace(/^/, '\ufeff')],
  ['a trailing comma in the metadata', replace(/size": \d+/, '$&,')],
  ['a comment', replace('"weight_map": {', '$& // the map')],
  ['a lost first brace', replace('{', '')],
  ['a lost brace', replace('},', ',')],
  ['a brace too many', replace(/lm_head.*"/, '$&}')],
  ['a conflict', replace(/^.*lm_head.*\n/m, '<<<<<<< ours\n$&=======\n$&>>>>>>> theirs\n')],
  ['an index cut short', (folder) => editText(folder, INDEX, (text) => `${text.slice(0, 900)}\n`)],
  ['an empty file', (folder) => write(folder, INDEX, '')],
].map(([name, damage]) => ({ name, damage })))('$name', ({ damage }) => {
  test('is mended to the byte', async () => {
    const folder = saved(llama());
    const sound = bytesIn(folder);
    const found = await findings(damage(folder));
    expect(found).not.toEqual([]);
    expect(found.filter(({ fixable }) => !fixable)).toEqual([]);
    expect(await fix(folder)).toEqual({ status: 0, output: expect.stringContaining('Wrote') });
    expect(bytesIn(folder)).toEqual(sound);
  });
});

const also = (name, tensors) => (folder) => {
  writeShard(join(folder, name), Object.entries(tensors));
  return folder;
};
const noIndex = (folder) => remove(folder, INDEX);
const noShard = (folder) => remove(folder, shardName(2, 3));
const rivals = (folder) => writeCheckpoint(folder, llama(), { shards: 2, index: null });
const ghost = point('ghost.weight', shardName(1, 3));

// biome-ignore format: one row a case
test.each([
  ['a missing shard', [noShard], `${shardName(2, 3)} is missing, and 13 tensors would be lost`],
  ['a missing number with no index', [noShard, noIndex], `${shardName(2, 3)} is missing`],
  ['a missing last number', [(folder) => remove(folder, shardName(3, 3)), noIndex], `${shardName(3, 3)} is missing`],
  ['a missing number that the index omits too', [noShard, unlist(shardName(2, 3))], 'is missing from the numbering'],
  ['a tensor in no shard', [misplace, ghost], '1 tensor that no shard holds would drop out of the index (ghost.weight)'],
  ['the same in an index that does not parse', [ghost, replace('},', ',')], 'ghost.weight'],
  ['the same in a misnamed map', [ghost, replace('weight_map', 'weights')], 'ghost.weight'],
  ['competing families', [misplace, rivals], 'two sets of weights compete'],
  ['competing families with no index', [rivals, noIndex], 'two sets of weights compete'],
  ['a single file beside the shards', [misplace, also('model.safetensors', llama().tensors)], 'compete'],
  ['a tensor in two shards', [also(shardName(2, 3), llama().tensors)], 'both hold 13 tensors'],
  ['a cut shard', [noIndex, (folder) => { truncateSync(join(folder, shardName(1, 3)), 9000); return folder; }], 'is cut short'],
  ['an empty shard', [(folder) => write(folder, shardName(1, 3), '')], 'is empty'],
  ['pointers', [(folder) => writeCheckpoint(folder, llama(), { pointers: true }), noIndex], 'fetch the weights first'],
  ['a path that leaves the folder', [point(HEAD, '../x.safetensors')], "leaves the checkpoint's folder"],
  ['a web page for an index', [(folder) => write(folder, INDEX, '<html>')], 'cannot be compared'],
  ['metadata that is no object', [(folder) => editJson(folder, INDEX, (index) => Object.assign(index, { metadata: 'by hand' }))], 'cannot be carried over ("by" and "hand")'],
  ['endless nesting', [replace('"total_size"', `"a": ${'['.repeat(50_000)}`)], 'nested deeper'],
])('it refuses %s, is not advised, and changes no byte', async (_, steps, reason) => {
  const folder = saved(llama());
  for (const step of steps) step(folder);
  const before = bytesIn(folder);
  expect(await fix(folder)).toEqual({ status: 1, output: expect.stringContaining(reason) });
  expect(bytesIn(folder)).toEqual(before);
  expect((await findings(folder)).filter(({ fixable }) => fixable)).toEqual([]);
});

const restyle = (indent) => (text) => JSON.stringify(JSON.parse(text), null, indent);

// biome-ignore format: one row a case
test.each([
  ['four spaces and no final line end', restyle(4)],
  ['tabs', restyle('\t')],
  ['no indentation', (text) => text.replace(/^ +/gm, '')],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['one line', restyle(0)],
  ['one line with spaces', (text) => restyle(0)(text).replace(/[:,]/g, '$& ')],
  ['spaces around colons', (text) => text.replaceAll('": ', '" : ')],
  ['other metadata', (text) => text.replace('"total_size"', '"id": 12345678901234567890123,\n    "loss": NaN,\n    "best": -Infinity,\n    "tags": [1.0, "NaN"],\n    $&')],
  ['other fields', (text) => text.replace('"weight_map"', '"__proto__": {"a": 1},\n  $&')],
  ['the order of keys', (text) => JSON.stringify({ weight_map: Object.fromEntries(Object.entries(JSON.parse(text).weight_map).reverse()), metadata: {} }, null, 2)],
  ['escaped names', (text) => text.replace('é', '\\u00e9')],
])('it keeps %s', async (_, style) => {
  const folder = editText(saved(plus(llama(), 'é')), INDEX, style);
  const styled = read(folder, INDEX);
  expect((await fix(misplace(folder))).output).toContain('Wrote');
  expect(read(folder, INDEX)).toBe(styled);
});

test('a new total keeps the other metadata, and a smaller one comes with a caution', async () => {
  const folder = replace('"total_size"', '"id": 12345678901234567890123,\n    $&')(saved(llama()));
  const sound = read(folder, INDEX);
  const { output } = await fix(replace(/(?<=size": )\d+/, '999999')(folder));
  expect(output).toContain('from 999,999 to 320,640; the old total is larger, so check that no tensor was dropped');
  expect(read(folder, INDEX)).toBe(sound);
});

test('a flat map stays flat where its loader reads one', async () => {
  const [folder, name] = [saved(llama()), 'param_name_map.json'];
  const { weight_map: map } = JSON.parse(read(folder, INDEX));
  await fix(write(remove(folder, INDEX, 'config.json'), name, { ...map, [HEAD]: shardName(1, 3) }));
  expect(JSON.parse(read(folder, name))).toEqual(map);
});

test.each(['sub/model-00002-of-00003.safetensors', 'model-00007-of-00009.safetensors'])(
  'a sound index that names %s is left alone',
  async (odd) => {
    const folder = saved(llama(), { nameOf: (number, total) => (number === 2 ? odd : shardName(number, total)) });
    expect(await command([INDEX, '--write'], folder)).toEqual({
      status: 0,
      output: expect.stringContaining('Nothing to change'),
    });
  },
);

test('a lost layer is still reported after the index is written', async () => {
  const folder = saved(without(llama(), 'model.layers.2.'), { index: null });
  await fix(folder);
  expect(await findings(folder)).toMatchObject([{ rule: 'inconsistent-layers' }]);
});

test('it keeps the mode of the file', async () => {
  const folder = misplace(saved(llama()));
  chmodSync(join(folder, INDEX), 0o666);
  await fix(folder);
  expect(lstatSync(join(folder, INDEX)).mode & 0o777).toBe(0o666);
});

// Only root can give a file away.
(process.getuid?.() === 0 ? test : test.skip)('it keeps the owner and the group', async () => {
  const folder = misplace(saved(llama()));
  chownSync(join(folder, INDEX), 1234, 5678);
  expect((await fix(folder)).output).toContain('Wrote');
  expect(lstatSync(join(folder, INDEX))).toMatchObject({ uid: 1234, gid: 5678 });
});

test('whichever mark is lost, the other fields are kept or it refuses', async () => {
  const fields = { format: 'pt', origin: { run: 'r7', tags: ['x1', 42] } };
  const folder = editJson(saved(llama({ num_hidden_layers: 1 })), INDEX, ({ metadata }) =>
    Object.assign(metadata, fields),
  );
  const sound = read(folder, INDEX);
  const statuses = [];
  for (const { index } of sound.slice(0, sound.indexOf('lm_head')).matchAll(/[{}[\]":,]/g)) {
    const damaged = sound.slice(0, index) + sound.slice(index + 1);
    const { status } = await fix(write(folder, INDEX, damaged));
    statuses.push(status);
    if (status) expect(read(folder, INDEX)).toBe(damaged);
    else expect([damaged, JSON.parse(read(folder, INDEX)).metadata]).toEqual([damaged, JSON.parse(sound).metadata]);
  }
  expect([statuses[0], statuses.includes(1)]).toEqual([0, true]);
});

test('a failure on one checkpoint leaves those already written in the report', async () => {
  const root = scratch();
  misplace(writeCheckpoint(join(root, 'a'), llama()));
  // The temporary file cannot be made where one of its name stands.
  write(misplace(writeCheckpoint(join(root, 'b'), llama())), `.shard-lint-fix.0.${process.pid}.tmp/a`, '');
  expect(await cli(root, ['fix', '.', '--write'])).toEqual({
    status: 2,
    stdout: expect.stringContaining(`Wrote a/${INDEX}`),
    stderr: `shard-lint: cannot write in b (EEXIST); it is as it was\n`,
  });
});

test('it replaces a symlink, and refuses inside the Hub cache however that is reached', async () => {
  const root = scratch();
  const snapshot = misplace(writeCheckpoint(join(root, 'hub/models--a--b/snapshots/abc'), llama()));
  const blob = join(write(root, 'hub/models--a--b/blobs/1', ''), 'hub/models--a--b/blobs/1');
  cpSync(snapshot, join(root, 'copy'), { recursive: true });
  renameSync(join(snapshot, INDEX), blob);
  for (const folder of [snapshot, remove(join(root, 'copy'), INDEX)]) symlinkSync(blob, join(folder, INDEX));
  symlinkSync(snapshot, join(root, 'link'));
  const cache = bytesIn(join(root, 'hub'));
  for (const path of [snapshot, 'link']) {
    expect(await command([path, '--write'], root)).toEqual({ status: 1, output: expect.stringContaining('Hub cache') });
  }
  expect((await command(['copy', '--write'], root)).status).toBe(0);
  expect(lstatSync(join(root, 'copy', INDEX)).isFile()).toBe(true);
  expect(bytesIn(join(root, 'hub'))).toEqual(cache);
});

test('a shard or config named as the path is never overwritten', async () => {
  const folder = saved(llama());
  const sound = bytesIn(folder);
  expect((await command([shardName(1, 3), '--write'], folder)).status).toBe(0);
  expect((await command(['config.json', '--write'], folder)).status).toBe(0);
  expect(bytesIn(folder)).toEqual(sound);
});

test('a Hub address is an error', async () => {
  await expect(command(['hf://a/b'], scratch())).rejects.toThrow('download the model first');
});

describe('a shard outside the numbering', () => {
  const model = () =>
    saved(llama(), { nameOf: (number) => (number === 3 ? 'model_mtp.safetensors' : shardName(number, 2)) });

  test('is kept when a broken index still names it', async () => {
    const folder = model();
    const sound = bytesIn(folder);
    expect((await fix(replace('safetensors",', 'safetensors"')(folder))).status).toBe(0);
    expect(bytesIn(folder)).toEqual(sound);
  });

  test('is named as left out when there is no index', async () => {
    expect((await fix(remove(model(), INDEX))).output).toContain('leave out model_mtp.safetensors');
  });
});

test('a search leaves out what the settings exclude, and a named folder or index is fixed', async () => {
  const root = write(scratch(), '.shard-lint.json', { exclude: ['fixture'], rules: { 'from-a-plugin': 'off' } });
  for (const name of ['fixture', 'model']) remove(writeCheckpoint(join(root, name), llama()), INDEX);
  const output = async (path) => (await command([path], root)).output.match(/(?<=Would change ).*(?=\/)/g);
  expect([await output('.'), await output('fixture'), await output(`model/${INDEX}`)]).toEqual([
    ['model'],
    ['fixture'],
    ['model'],
  ]);
});

test.each([
  ['a Latin-1 value', '"total_size"', '"author": "Jos\xe9", $&', 'not UTF-8'],
  ['a Latin-1 key', '"weight_map"', '"ann\xe9e": 1, $&', 'not UTF-8'],
  ['half a character', '"total_size"', '"tags": [{"a": "\xe2\x82"}], $&', 'not UTF-8'],
  ['an encoded surrogate', '"total_size"', '"a": "\xed\xa0\x80", $&', 'not UTF-8'],
  ['a list with a trailing comma', '"total_size"', '"tags": ["kept",], $&', 'cannot be carried over'],
])('it refuses what it cannot keep: %s', async (_, from, to, reason) => {
  const folder = misplace(saved(llama()));
  write(folder, INDEX, Buffer.from(read(folder, INDEX).replace(from, to), 'latin1'));
  const before = bytesIn(folder);
  expect(await fix(folder)).toEqual({ status: 1, output: expect.stringContaining(reason) });
  expect(bytesIn(folder)).toEqual(before);
  expect((await findings(folder)).filter(({ fixable }) => fixable)).toEqual([]);
});

test('it keeps a field named like a tensor when it changes the total', async () => {
  const fields = { [HEAD]: 'fp32', weight_map: 'v2', mark: '\ufffd' };
  const folder = editJson(saved(llama()), INDEX, ({ metadata }) => Object.assign(metadata, fields, { total_size: 1 }));
  expect((await fix(folder)).output).toContain('Wrote');
  expect(JSON.parse(read(folder, INDEX)).metadata).toMatchObject(fields);
});

test.each([
  ['needs a change', misplace],
  ['is sound', (folder) => folder],
  ['is absent', (folder) => remove(folder, INDEX)],
])('--write removes what a killed run left, where the index %s', async (_, damage) => {
  const folder = write(saved(llama()), `.${INDEX}.mine.tmp`, 'not ours');
  const sound = bytesIn(folder);
  for (const pid of [1, process.pid]) write(folder, `.${INDEX}.${pid}.tmp`, '{');
  const left = bytesIn(damage(folder));
  expect((await command(['.'], folder)).output).toContain(`--write removes .${INDEX}.1.tmp`);
  expect(bytesIn(folder)).toEqual(left);
  expect((await fix(folder)).status).toBe(0);
  expect(bytesIn(folder)).toEqual(sound);
});

(process.platform === 'win32' ? test.skip : test).each(['SIGINT', 'SIGTERM'])(
  '%s during the write leaves no temporary file, and still ends the run',
  async (signal) => {
    const folder = saved(llama());
    const sound = bytesIn(folder);
    const hook = `const fs = require('node:fs');
      const rename = fs.renameSync;
      fs.renameSync = (...args) => { process.kill(process.pid, '${signal}'); rename(...args); };`;
    const preload = join(write(scratch(), 'hook.cjs', hook), 'hook.cjs');
    const { status } = await runBriefly(['--require', preload, CLI, 'fix', '.', '--write'], { cwd: misplace(folder) });
    expect(status).toBeNull();
    expect(bytesIn(folder)).toEqual(sound);
  },
);
