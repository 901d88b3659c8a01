import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { fp8, llama, moe, WIDE } from '../../scripts/checkpoints.js';
import { ggufFile, ggufLlama, torchFile } from '../../scripts/weight-files.js';
import { foldNames, readPattern } from '../../src/formats/lock/patterns.js';
import { readLock } from '../../src/formats/lock/read.js';
import { entryOf, lockText } from '../../src/formats/lock/write.js';
import { OID } from '../support/pointers.js';
import { tableOf } from '../support/weights.js';

const FILE = { name: 'model.safetensors', sha256: OID, size: 1234 };

const expanded = (patterns) => patterns.flatMap((pattern) => readPattern(pattern).names()).sort();

function headerOf(tensors, metadata = undefined) {
  const layouts = tensors.map(([, [dtype, shape]]) => ({ dtype, shape, bytes: 2 * shape.reduce((a, b) => a * b, 1) }));
  return { names: tensors.map(([name]) => name), layouts, metadata, tensorBytes: 0, unknownDtypes: [] };
}

const textOf = (reader, recorded) => lockText([entryOf(FILE, reader, recorded)]);
const stored = (reader, recorded) => readLock(textOf(reader, recorded)).entries[0].recorded();
const byName = ({ names, layouts, ...rest }) => ({ ...rest, tensors: new Map(names.map((n, i) => [n, layouts[i]])) });

/** A lock whose checksum fits, as anyone can make one. */
const forged = (...lines) => lockText([{ ...FILE, body: lines.join('\n') }]);
const withRows = (count, ...rows) => forged('reader safetensors 1', 'tensor-bytes 0', `tensors ${count}`, ...rows);

test('names fold into ranges and sets', () => {
  const names = [0, 1, 2, 10].flatMap((i) => ['k', 'v'].map((part) => `layers.${i}.${part}_proj.weight`));
  expect(foldNames(names)).toEqual(['layers.{0..2,10}.{k_proj,v_proj}.weight']);
  expect(foldNames(['a.07', 'a.08', 'b.{0..1}', 'é .1', 'é .2']).sort()).toEqual([
    '\\u00e9\\u0020.{1..2}',
    'a.{07,08}',
    'b.\\u007b0..1\\u007d',
  ]);
});

test('a long set of numbers takes several lines', () => {
  const names = Array.from({ length: 129 }, (_, i) => `a.${2 * i}`);
  const patterns = foldNames(names);
  expect([patterns.length, expanded(patterns)]).toEqual([3, names.sort()]);
});

test('any names come back as they were, and their order changes nothing', () => {
  const pieces = [
    '.',
    '..',
    '0',
    '1',
    '2',
    '10',
    '007',
    'a',
    'b',
    '_',
    '{',
    '}',
    ',',
    ' ',
    '\n',
    '\\u',
    'é',
    '\ud800',
    '#',
    '~',
  ];
  const name = fc.array(fc.constantFrom(...pieces, '9'.repeat(16)), { maxLength: 6 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 60, size: 'max' }), (names) => {
      const patterns = foldNames(names).sort();
      expect(expanded(patterns)).toEqual(names.toSorted());
      expect(foldNames(names.toReversed()).sort()).toEqual(patterns);
      expect(patterns.join('')).toMatch(/^[!-~]*$/);
    }),
    { numRuns: 300 },
  );
});

test('the lines about one layer share their start, and any names come back from them', () => {
  const tensors = ['a.7.up.weight', 'a.7.up.bias', 'a.7.down.weight', '~.b'].map((name, i) => [name, ['F16', [i]]]);
  expect(textOf('safetensors', { header: headerOf(tensors) })).toContain(
    '  \\u007e.b F16 [3]\n  a.7.down.weight F16 [2]\n  ~.up.bias F16 [1]\n  ~.weight F16 [0]\n',
  );
  const parts = fc.array(fc.constantFrom('0', '1', '2', 'a', 'b', '', '~', '{'), { maxLength: 3 });
  const name = fc.tuple(fc.constantFrom('', 'a.1.'), parts).map(([start, rest]) => start + rest.join('.'));
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 60, size: 'max' }), (names) => {
      const header = headerOf(names.map((each, i) => [each, ['F16', [i % 3]]]));
      expect(byName(stored('safetensors', { header }).header)).toEqual(byName(header));
    }),
  );
});

test('the total of bytes is written only where the tensors do not give it', () => {
  for (const tensorBytes of [8, 4]) {
    const header = {
      ...headerOf([
        ['a', ['F16', [2]]],
        ['b', ['F16', [2]]],
      ]),
      tensorBytes,
    };
    expect(textOf('torch', { header }).includes('tensor-bytes')).toBe(tensorBytes === 4);
    expect(stored('torch', { header }).header.tensorBytes).toBe(tensorBytes);
  }
});

test('experts do not count against the limit of an entry', () => {
  expect(readLock(withRows(200_000, '  a.{0..199}.experts.{0..999}.w F32 [2]')).fault).toBeUndefined();
});

test('names that look like the lines of a lock stay names', () => {
  const names = ['', 'end', '__proto__', '\nfile "x"', '<<<<<<< HEAD', '\nversion 2', '# note', '\u202e'];
  const header = headerOf(names.map((name) => [name, ['odd 16 type', [2]]]));
  expect(byName(stored('torch', { header }).header)).toEqual(byName(header));
});

test.each([
  [
    'gguf',
    'a.gguf',
    () => {
      const model = ggufLlama();
      return ggufFile({ ...model, keys: { ...model.keys, nan: ['f32', Number.NaN], é: ['f32', [1, -Infinity]] } });
    },
  ],
  ['torch', 'pytorch_model.bin', () => torchFile(llama().tensors)],
])('a header of %s comes back whole', async (reader, name, chunks) => {
  const { header } = await tableOf(name, chunks());
  expect(byName(stored(reader, { header }).header)).toEqual(byName(header));
});

test('metadata is kept within limits, and says what it lacks', () => {
  const many = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`a${i}`, 'x']));
  const wanted = { format: 'pt', lora_adapter_metadata: 'y'.repeat(5000) };
  const header = headerOf([], { ...many, ...wanted, tensor_names: 'z'.repeat(5000) });
  expect(stored('safetensors', { header }).header.metadata).toMatchObject({ ...wanted, tensor_names: '' });
  expect(textOf('safetensors', { header })).toContain('metadata ["tensor_names",null]\nmetadata-keys 103\n');
  for (const metadata of [undefined, {}])
    expect(stored('safetensors', { header: headerOf([], metadata) }).header.metadata).toEqual(metadata);
});

test('a lock is small', async () => {
  const sizeOf = ({ tensors }, shards, order = () => 0) => {
    const all = Object.entries(tensors).sort(order);
    const each = Math.ceil(all.length / shards);
    const parts = Array.from({ length: shards }, (_, i) => headerOf(all.slice(i * each, (i + 1) * each)));
    const tensorBytes = ({ layouts }) => layouts.reduce((sum, { bytes }) => sum + bytes, 0);
    const whole = parts.map((header) => ({ ...header, tensorBytes: tensorBytes(header) }));
    return lockText(whole.map((header) => entryOf(FILE, 'safetensors', { header }))).length;
  };
  expect(sizeOf(llama({ ...WIDE, num_hidden_layers: 32 }), 4)).toBeLessThan(10_000);
  // The number of experts changes only the ends of ranges.
  expect(sizeOf(fp8(moe({ ...WIDE, num_hidden_layers: 62, n_routed_experts: 16 })), 62)).toBeLessThan(100_000);
  // A tenth of 141,000 tensors in 300 shards, each with a part of a layer.
  const tenth = fp8(moe({ ...WIDE, num_hidden_layers: 6, first_k_dense_replace: 0, n_routed_experts: 384 }), 128);
  expect(sizeOf(tenth, 30, ([a], [b]) => (a < b ? -1 : 1))).toBeLessThan(20_000);
  const { header } = await tableOf('a.gguf', ggufFile(ggufLlama({ tokens: 10_000 })));
  expect(textOf('gguf', { header }).length).toBeLessThan(5000);
});

const SOUND = withRows(2, '  a.{0..1} F32 [2]');

test.each([
  ['CRLF', SOUND.replaceAll('\n', '\r\n')],
  ['a byte-order mark', `\ufeff${SOUND}`],
  ['no final newline', SOUND.trimEnd()],
  ['trailing spaces', SOUND.replaceAll('\n', ' \n')],
  ['a field of a later release', withRows(2, 'later {"a":1}', '  a.{0..1} F32 [2]')],
])('a lock with %s is read', (_, text) => {
  const { entries, fault } = readLock(text);
  expect([fault, entries[0].recorded().header.names]).toEqual([undefined, ['a.0', 'a.1']]);
});

test.each([
  ['', 'is empty'],
  ['{}', 'does not start with its version'],
  [SOUND.slice(0, -10), 'cut short'],
  [SOUND.replace('[2]', '[3]'), 'edited or badly merged'],
  [SOUND.replace(/sha256.*\n/, ''), 'does not start with its file, sha256'],
  [SOUND + SOUND, 'not valid'],
  [SOUND.replace('version 1', 'version 2'), 'has version 2'],
  [withRows(3, '  a.{0..1} F32 [2]'), 'number of tensors'],
  [withRows(1, '  a.{0..1 F32 [2]'), 'not valid'],
  [withRows(1, '  a F32 [2,]'), 'not valid'],
  [withRows(1, '  a BOOL [2]'), 'not valid'],
  [withRows(1e15, '  a.{0..999999999999999} F32 [2]'), 'past the limit'],
  [withRows(2 ** 40, `  ${'{a,b}'.repeat(40)} F32 [2]`), 'past the limit'],
  [withRows(1e6, `  ${'a'.repeat(1000)}experts.{0..999999} F32 [2]`), 'characters of names'],
  [withRows(1e6, '  layers.{0..999999}.w F32 [2]'), 'tensors beside experts'],
  [withRows(1, '  ~.w F32 [2]'), 'not valid'],
  [withRows(2, '  a.b F32 [2]', '  ~.c.d F32 [2]'), 'not valid'],
  [withRows(2, `  ${'a'.repeat(300)}.b F32 [2]`, '  ~.c F32 [2]'), 'not valid'],
  [withRows(1, `  ${'{a,b}'.repeat(20_000)} F32 [2]`), 'past the limit'],
  [withRows(1, `  ${'a'.repeat(2000)} F32 [2]`), 'tensor name past'],
  [forged('reader gguf 1', 'key ["a",{"type":"u8[]","list":{"length":1e15}}]'), 'not valid'],
  [forged('reader gguf 1', `key ${'['.repeat(100_000)}`), 'not valid'],
  [forged('reader safetensors 1', 'metadata ["format",1]'), 'not valid'],
])('lock %# is refused', (text, cause) => {
  expect(readLock(text).fault.cause).toContain(cause);
});

test.each([
  ['a tensor twice', withRows(2, '  a F32 [2]', '  a F16 [2]')],
  ['neither tensors nor damage', forged('reader safetensors 1')],
  ['damage of a later release', forged('reader safetensors 1', 'damage {"code":"later"}')],
  ['damage without its data', forged('reader torch 1', 'damage {"code":"refused-global"}')],
])('an entry with %s is no evidence', (_, text) => {
  expect(readLock(text).entries[0].recorded()).toBeUndefined();
});
