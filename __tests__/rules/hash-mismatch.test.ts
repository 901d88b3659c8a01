import { mkdirSync, readFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { readChecksums } from '../../src/formats/checksums.js';
import { lint } from '../../src/index.js';
import { scratch, write } from '../support/files.js';
import { cli, commit, initRepository } from '../support/run.js';
import { objectPath, toPointers } from '../support/servers.js';
import { deeply, filled, savedWith, sha256Of } from '../support/values.js';

const SHARD = shardName(2, 3);
const HASH = 'ab'.repeat(32);

const sums = (folder, ...names) =>
  write(folder, 'SHA256SUMS', names.map((name) => `${sha256Of(folder, name)}  ${name}\n`).join(''));

function flipBit(folder, name) {
  const bytes = readFileSync(join(folder, name));
  bytes[bytes.length - 2] ^= 1;
  return write(folder, name, bytes);
}

/** A commit of pointers, with their objects in the store. */
async function committed() {
  const folder = initRepository(await savedWith(llama()));
  const [bytes, oid] = [readFileSync(join(folder, SHARD)), sha256Of(folder, SHARD)];
  toPointers(folder, /\.safetensors$/, join(folder, '.git/lfs'));
  commit(folder);
  return { folder, bytes, object: `.git/lfs/${objectPath(oid)}` };
}

test.each([
  [`${HASH}  a b.bin`, 'a b.bin'],
  [`${HASH} *./a.bin\r\n`, 'a.bin'],
  [`\ufeff${HASH.toUpperCase()} a.bin`, 'a.bin'],
  [`# made today\n\n${HASH}  .\\unet\\a.bin`, 'unet/a.bin'],
  [`\\${HASH}  a\\nb\\\\c`, 'a\nb\\c'],
  [`SHA256 (a (1).bin) = ${HASH}`, 'a (1).bin'],
  [`SHA2-256(a.bin)= ${HASH}`, 'a.bin'],
])('the line %j', (text, name) => {
  expect(readChecksums(text)).toMatchObject({ checksums: [{ name, sha256: HASH }], unreadLines: [] });
});

test('SHA256SUMS vouches for weights and for other files', async () => {
  const folder = sums(write(await savedWith(llama()), 'notes/a.txt', 'text'), 'config.json', SHARD, 'notes/a.txt');
  expect(await deeply(folder)).toMatchObject({ findings: [], skipped: [] });
  expect((await deeply(flipBit(flipBit(folder, SHARD), 'notes/a.txt'))).findings).toMatchObject([
    { severity: 'error', file: 'SHA256SUMS', line: 2, message: expect.stringContaining(SHARD) },
    { severity: 'warning', file: 'SHA256SUMS', line: 3 },
  ]);
});

test('SHA256SUMS says what it could not vouch for, and names nothing outside the folder', async () => {
  const outer = write(scratch(), 'outside', 'text');
  const folder = await filled(writeCheckpoint(join(outer, 'model'), llama()));
  write(folder, 'SHA256SUMS', `${HASH}  gone.gguf\n${HASH}  ../outside\n${HASH}  SHA256SUMS\nd41d8cd9  config.json\n`);
  expect(await deeply(folder)).toMatchObject({
    findings: [{ severity: 'warning', line: 4 }],
    skipped: ['the hashes of gone.gguf and ../outside: absent'],
  });
});

test('an empty SHA256SUMS is a stated skip', async () => {
  const { skipped } = await deeply(write(await savedWith(llama()), 'SHA256SUMS', ''));
  expect(skipped).toEqual(['the listed hashes: SHA256SUMS lists no file']);
});

test('a list in the folder above counts, and each file is read once', async () => {
  const root = await savedWith(llama());
  await filled(writeCheckpoint(join(root, 'part'), llama()));
  flipBit(sums(root, SHARD, `part/${SHARD}`), `part/${SHARD}`);
  const totals = new Map();
  const { findings } = await deeply(root, { onDeepProgress: ({ path, totalBytes }) => totals.set(path, totalBytes) });
  expect(findings).toMatchObject([{ severity: 'error', file: 'SHA256SUMS', line: 2 }]);
  const [top, part] = totals.values();
  expect(top).toBe(part);
});

test.each([{}, { staged: true }, { rev: 'HEAD' }])(
  'an object in the LFS store must fit its name: %j',
  async (options) => {
    const { folder, object } = await committed();
    expect(await deeply(folder, options)).toMatchObject({ findings: [], skipped: [] });
    const bytes = readFileSync(join(folder, object));
    // The NaN follows from the damage.
    write(folder, object, bytes.fill(0xff, bytes.length - 2));
    expect((await deeply(folder, options)).verdicts).toEqual([`error lfs-store: ${SHARD}`]);
  },
);

test('a file in the work tree must fit its pointer in git', async () => {
  const { folder, bytes } = await committed();
  expect((await deeply(write(folder, SHARD, bytes))).verdicts).toEqual([]);
  expect((await deeply(flipBit(folder, SHARD))).verdicts).toEqual([`error pointer: ${SHARD}`]);
  const resaved = await savedWith(llama(), {}, { metadata: { format: 'pt', note: 'saved anew' } });
  write(folder, SHARD, readFileSync(join(resaved, SHARD)));
  expect((await deeply(folder)).verdicts).toEqual([`warning pointer: ${SHARD}`]);
});

test('a blob of the Hub’s cache must fit its name', async () => {
  const cache = scratch();
  const folder = await filled(writeCheckpoint(join(cache, 'snapshots/abc'), llama()));
  const blob = `blobs/${sha256Of(folder, SHARD)}`;
  mkdirSync(join(cache, 'blobs'));
  renameSync(join(folder, SHARD), join(cache, blob));
  symlinkSync(`../../${blob}`, join(folder, SHARD));
  expect((await deeply(folder)).verdicts).toEqual([]);
  flipBit(cache, blob);
  expect((await deeply(folder)).verdicts).toEqual([`error hub-cache: ${SHARD}`]);
});

test('a blob that is a link into the shared store is held against its own name, not the Xet hash', async () => {
  const cache = scratch();
  const folder = await filled(writeCheckpoint(join(cache, 'models--a--b/snapshots/abc'), llama()));
  const [blob, shared] = [`blobs/${sha256Of(folder, SHARD)}`, `blobs/ab/${HASH}`];
  for (const path of ['blobs/ab', 'models--a--b/blobs']) mkdirSync(join(cache, path), { recursive: true });
  renameSync(join(folder, SHARD), join(cache, shared));
  symlinkSync(`../../${shared}`, join(cache, 'models--a--b', blob));
  symlinkSync(`../../${blob}`, join(folder, SHARD));
  expect((await deeply(folder)).verdicts).toEqual([]);
  flipBit(cache, shared);
  expect((await deeply(folder)).verdicts).toEqual([`error hub-cache: ${SHARD}`]);
});

/** What `hf download --local-dir` leaves for a shard of a subfolder, some seconds from now. */
async function downloaded(seconds) {
  const root = scratch();
  const folder = await filled(writeCheckpoint(join(root, 'part'), llama()));
  const metadata = `${'c'.repeat(40)}\n${sha256Of(folder, SHARD)}\n${Date.now() / 1000 + seconds}\n`;
  write(root, `.cache/huggingface/download/part/${SHARD}.metadata`, metadata);
  return folder;
}

test('a download into a local folder must fit its metadata', async () => {
  const folder = await downloaded(600);
  expect(await deeply(folder)).toMatchObject({ findings: [], skipped: [] });
  expect((await deeply(flipBit(folder, SHARD))).verdicts).toEqual([`error download: ${SHARD}`]);
});

test('metadata is a stated skip for a file that was written since, or replaced by an older one', async () => {
  const folder = flipBit(await downloaded(-600), SHARD);
  const skip = { findings: [], skipped: [expect.stringContaining('written since the download')] };
  expect(await deeply(folder)).toMatchObject(skip);
  utimesSync(join(folder, SHARD), 1000, 1000);
  expect(await deeply(folder)).toMatchObject(skip);
});

test('a deep run says how much it read and hashed', async () => {
  const folder = await savedWith(llama());
  const output = async (format) => (await cli(folder, ['--deep', `--format=${format}`])).stdout;
  const sizes = [1, 2, 3].map((number) => readFileSync(join(folder, shardName(number, 3))).length);
  expect(await output('text')).toMatch(/Read [\d.]+ kB in 3 files, and hashed nothing/);
  sums(folder, SHARD);
  expect(await output('markdown')).toMatch(/Read [\d.]+ kB in 3 files, and hashed [\d.]+ kB in 1 file\./);
  expect(JSON.parse(await output('json')).checkpoints[0].deep).toEqual({
    filesRead: 3,
    bytesRead: sizes[0] + sizes[1] + sizes[2],
    filesHashed: 1,
    bytesHashed: sizes[1],
  });
  toPointers(folder);
  expect(await output('text')).toContain('Read no tensor data, and hashed nothing.');
});

test('weights that git holds itself are read from the commit', async () => {
  const folder = initRepository(await savedWith(llama(), { lm_head: (bytes) => bytes.fill(0xff, 0, 2) }));
  commit(folder);
  const { checkpoints } = await lint({ cwd: await filled(folder), rev: 'HEAD', deep: true });
  expect(checkpoints[0].findings.map(({ rule }) => rule)).toContain('non-finite-values');
});
