import { renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { GGML_TYPES } from '../../../src/formats/weights/gguf/ggml-types.js';
import { CannotRun } from '../../../src/index.js';
import { ENCODINGS } from '../../../src/sources/scan/encodings.js';
import { scanFiles } from '../../../src/sources/scan/scan.js';
import { scratch } from '../../support/files.js';
import { noise, sha256 } from '../../support/values.js';

const folder = scratch();
let files = 0;

/** `places` are [dtype, start, bytes]. */
function request(bytes, places = [], wantsHash = false) {
  const diskPath = join(folder, `${files++}`);
  writeFileSync(diskPath, bytes);
  const placed = places.map(([dtype, start, bytes], i) => ({
    name: `t${i}`,
    start,
    layout: { dtype, shape: [], bytes },
  }));
  return { path: 'file', content: { size: bytes.length, diskPath }, places: async () => placed, wantsHash };
}

/** A float by its definition. `specials` says which patterns are not numbers. */
const decoder = (exponentBits, fractionBits, specials) => (pattern) => {
  const fraction = pattern % 2 ** fractionBits;
  const exponent = Math.floor(pattern / 2 ** fractionBits) % 2 ** exponentBits;
  const sign = pattern >= 2 ** (exponentBits + fractionBits) ? -1 : 1;
  const isTop = exponent === 2 ** exponentBits - 1;
  if (specials === 'ieee' && isTop) return fraction ? Number.NaN : sign * Infinity;
  if (specials === 'ones' && isTop && fraction === 2 ** fractionBits - 1) return Number.NaN;
  if (specials === 'negative zero' && sign < 0 && !exponent && !fraction) return Number.NaN;
  return sign * (exponent ? 1 + fraction / 2 ** fractionBits : fraction / 2 ** fractionBits) * 2 ** exponent;
};

test.each([
  ['F16', 2, decoder(5, 10, 'ieee')],
  ['BF16', 2, (pattern) => new Float32Array(Uint32Array.of(pattern << 16).buffer)[0]],
  ['F8_E5M2', 1, decoder(5, 2, 'ieee')],
  ['F8_E4M3', 1, decoder(4, 3, 'ones')],
  ['F8_E4M3FNUZ', 1, decoder(4, 3, 'negative zero')],
  ['F8_E5M2FNUZ', 1, decoder(5, 2, 'negative zero')],
  ['F8_E8M0', 1, decoder(8, 0, 'ones')],
  ['I8', 1, (pattern) => pattern],
  ['I16', 2, (pattern) => pattern],
])('every pattern of %s reads as a plain decoder reads it', async (dtype, width, decode) => {
  // Each is a tensor of one vector and one more value, so that both loops meet it, in each lane by turns.
  const [patterns, length] = [256 ** width, 16 + width];
  const bytes = noise(patterns * length);
  for (let pattern = 0; pattern < patterns; pattern++)
    for (const offset of [(pattern * width) % 16, 16]) bytes.writeUIntLE(pattern, pattern * length + offset, width);
  const [{ tensors }] = await scanFiles([
    request(
      bytes,
      Array.from({ length: patterns }, (_, i) => [dtype, i * length, length]),
    ),
  ]);
  const wrong = tensors.filter(({ counts: { zero, nan, infinite, negativeInfinite } }, pattern) => {
    const value = decode(pattern);
    const expected = [value === 0, Number.isNaN(value), Math.abs(value) === Infinity, value === -Infinity];
    return String([zero, nan, infinite, negativeInfinite]) !== String(expected.map((is) => 2 * is));
  });
  expect([tensors.length, wrong]).toEqual([patterns, []]);
});

const F16_BAD = ['007c', '00fc', '017c', 'ffff'];
/** The bytes of a unit, the places of its numbers, and little-endian numbers that are not finite. */
const KINDS = {
  F64: [8, [0], ['000000000000f07f', '000000000000f0ff', '010000000000f07f']],
  F32: [4, [0], ['0000807f', '000080ff', '0100807f', 'ffffffff']],
  F16: [2, [0], F16_BAD],
  BF16: [2, [0], ['807f', '80ff', '817f', 'ffff']],
  F8_E5M2: [1, [0], ['7c', 'fc', '7d']],
  F8_E4M3: [1, [0], ['7f', 'ff']],
  F8_E4M3FNUZ: [1, [0], ['80']],
  F8_E5M2FNUZ: [1, [0], ['80']],
  F8_E8M0: [1, [0], ['ff']],
  Q8_0: [34, [0], F16_BAD],
  Q4_K: [144, [0, 2], F16_BAD],
  Q6_K: [210, [208], F16_BAD],
  Q8_K: [292, [0], ['0000807f']],
  IQ1_M: [56, [48], ['0000000000c00070']],
  MXFP4: [17, [0], ['ff']],
};

test.each(Object.entries(KINDS))(
  'one bad value of %s is found in its tensor, wherever it lies',
  async (dtype, [width, offsets, bad]) => {
    const CHUNK = 256;
    const cases = fc
      .sample(
        fc.record({
          gap: fc.nat(17),
          sizes: fc.array(fc.integer({ min: 1, max: Math.ceil(600 / width) }), {
            minLength: 1,
            maxLength: 4,
            size: 'max',
          }),
          pick: fc.noBias(fc.nat()),
          isAtBorder: fc.boolean(),
          offset: fc.constantFrom(...offsets),
          hex: fc.constantFrom(...bad),
        }),
        { seed: 1, numRuns: 60 },
      )
      .map(({ gap, sizes, pick, isAtBorder, offset, hex }) => {
        const units = sizes.flatMap((size, tensor) => Array.from({ length: size }, (_, index) => ({ tensor, index })));
        const startOf = (unit) => gap + unit * width;
        const atBorder = [...units.keys()].filter(
          (unit) => startOf(unit) % CHUNK === 0 || (startOf(unit) % CHUNK) + width >= CHUNK,
        );
        const unit = isAtBorder && atBorder.length ? atBorder[pick % atBorder.length] : pick % units.length;
        // What lies outside the tensors is bad too, and must not count.
        const bytes = Buffer.concat([Buffer.alloc(gap, 0xff), noise(units.length * width), Buffer.alloc(gap, 0xff)]);
        bytes.write(hex, startOf(unit) + offset, 'hex');
        const places = sizes.map((size, i) => [
          dtype,
          startOf(units.findIndex(({ tensor }) => tensor === i)),
          size * width,
        ]);
        const expected = sizes.map((_, i) => (i === units[unit].tensor ? [1, units[unit].index] : [0, undefined]));
        return { request: request(bytes, places), expected };
      });
    const scans = await scanFiles(
      cases.map(({ request }) => request),
      { chunkBytes: CHUNK },
    );
    expect(
      scans.map(({ tensors }) => tensors.map(({ counts }) => [counts.nan + counts.infinite, counts.firstBad])),
    ).toEqual(cases.map(({ expected }) => expected));
  },
);

test('hashes and runs of zeros do not depend on the chunks', async () => {
  const stretches = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 900 }), fc.constantFrom(0, 3, 511, 512, 513, 1024, 2500)),
  );
  const cases = fc
    .sample(fc.tuple(stretches, fc.boolean()), { seed: 1, numRuns: 60 })
    .map(([lengths, startsWithZeros]) =>
      Buffer.concat(lengths.flatMap(([data, gap]) => [noise(data), Buffer.alloc(gap)]).slice(Number(startsWithZeros))),
    );
  const expected = cases.map((bytes) => ({
    sha256: sha256(bytes),
    zeroRuns: [
      ...bytes
        .toString('hex')
        .replace(/../g, (byte) => (byte === '00' ? '0' : '1'))
        .matchAll(/0{512,}/g),
    ].map(({ 0: run, index }) => [index, index + run.length]),
  }));
  for (const chunkBytes of [700, 4096]) {
    const requests = cases.map((bytes) => request(bytes, [['U8', 0, bytes.length]], true));
    expect(await scanFiles(requests, { chunkBytes })).toMatchObject(expected);
  }
});

test('tensors that share their bytes are each counted in full', async () => {
  const bytes = noise(4000);
  bytes.write('ffff', 3000, 'hex');
  const places = [
    ['BF16', 0, 4000],
    ['BF16', 0, 4000],
    ['BF16', 100, 200],
    ['BF16', 2000, 1002],
  ];
  const [{ tensors }] = await scanFiles([request(bytes, places)], { chunkBytes: 256 });
  expect(tensors.map(({ counts }) => counts.nan)).toEqual([1, 1, 0, 1]);
});

test('every type of ggml can be read', () => {
  expect([...GGML_TYPES.values()].filter(({ name }) => !ENCODINGS.has(name))).toEqual([]);
});

test.each([
  ['is cut', (path) => truncateSync(path, 1000), 'changed while'],
  ['is written to', (path) => writeFileSync(path, 'x', { flag: 'r+' }), 'changed while'],
  ['is replaced', (path) => renameSync(request(noise(100_000)).content.diskPath, path), 'changed while'],
  ['is deleted', (path) => rmSync(path), 'cannot be read (ENOENT)'],
])('a file that %s meanwhile is no pass', async (_, change, message) => {
  const requests = [request(noise(100_000), [], true), request(noise(90_000), [], true)];
  let isChanged = false;
  const onProgress = (done) => {
    if (done && !isChanged) change(requests[0].content.diskPath);
    isChanged ||= done > 0;
  };
  const error = await scanFiles(requests, { onProgress, chunkBytes: 1024 }).catch((error) => error);
  expect(error).toBeInstanceOf(CannotRun);
  expect(error.message).toContain(message);
});
