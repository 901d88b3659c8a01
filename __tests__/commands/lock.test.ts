import { cpSync, existsSync, lstatSync, readFileSync, renameSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, pointerText, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { ggufFile, ggufLlama, ggufSplits, joined, torchFile } from '../../scripts/weight-files.js';
import { refreshLock } from '../../src/commands/lock/lock.js';
import { lint } from '../../src/index.js';
import { sha256 } from '../../src/util/hash.js';
import { action, hosted, pullRequest } from '../support/action.js';
import { editJson, editText, read, remove, saved, scratch, write } from '../support/files.js';
import { LARGE_FILES, LOCK, transposed, writeFaults, writeLora } from '../support/lock.js';
import { OID } from '../support/pointers.js';
import { link, linted, SHARD } from '../support/repository.js';
import { cli, findings, git, initRepository, plainGit, verdicts } from '../support/run.js';
import { couldNotRun, hubOf, lfsServerOf, MODEL, toPointers } from '../support/servers.js';

const SHAPE = ['error shape-mismatch'];
const WARNED = ['warning invalid-lock'];
const said = (status, text) => ({ status, stdout: expect.stringContaining(text), stderr: '' });

/** The folder as CI has it. */
async function locked(folder) {
  expect(await cli(folder, ['lock'])).toEqual(said(0, 'Wrote'));
  toPointers(folder, LARGE_FILES);
  return folder;
}

function splits(folder) {
  const [first, second] = ggufSplits(ggufLlama(), 2).map((part) => joined(ggufFile(part)));
  return write(write(folder, 'm-00001-of-00002.gguf', second), 'm-00002-of-00002.gguf', first);
}

test.each([
  ['every reader', writeFaults],
  ['swapped GGUF splits', splits],
  ['a LoRA under its own name', (folder) => writeLora(folder, 'style.safetensors', 2)],
])('with %s, pointers and a lock give the findings of the weights', async (_, build) => {
  const folder = build(scratch());
  const real = await findings(folder);
  expect(real).not.toEqual([]);
  expect(await findings(await locked(folder), { require: 'headers' })).toEqual(real);
});

test('the report counts the headers from the lock, and offers a lock where there is none', async () => {
  const folder = await locked(saved(llama()));
  expect(await cli(folder, ['--deep'])).toEqual(said(0, `Read 3 of 3 shard headers, 3 from ${LOCK}.`));
  expect(await verdicts(folder, { require: 'weights' })).toEqual(['error missing-shard']);
  expect(await cli(remove(folder, LOCK))).toEqual(said(0, 'for the weights; run `shard-lint lock`'));
  expect(await cli(folder, ['--require=headers'])).toEqual(said(1, 'pointers with no entry in a lock'));
});

test('--require headers needs the index, and weights at all', async () => {
  const folder = await locked(saved(llama()));
  toPointers(folder, /index/);
  expect(await findings(folder, { require: 'headers' })).toMatchObject([{ severity: 'error', subject: INDEX }]);
  remove(folder, INDEX, LOCK, ...[1, 2, 3].map((i) => shardName(i, 3)));
  expect(await verdicts(folder, { require: 'headers' })).toEqual(['error missing-shard']);
});

test('an entry that does not match is no evidence, and real bytes beat one that does', async () => {
  const folder = await locked(saved(transposed()));
  const pointer = read(folder, SHARD);
  editText(folder, SHARD, (text) => text.replace(/:\w{64}/, `:${OID}`));
  const line = read(folder, LOCK).split('\n').indexOf(`file "${SHARD}"`) + 1;
  const help = expect.stringContaining('`shard-lint lock .`');
  expect(await findings(folder)).toMatchObject([{ rule: 'invalid-lock', severity: 'warning', file: LOCK, line, help }]);
  expect(await cli(folder, ['lock', '--check'])).toEqual(said(1, 'is out of date'));
  // The entry of the faulty shard, under the hash of the sound one.
  const sound = saved(llama());
  const hash = sha256(readFileSync(join(sound, SHARD)));
  editText(write(folder, SHARD, pointer.replace(/:\w{64}/, `:${hash}`)), LOCK, (text) =>
    text.replace(/:(\w{64})/.exec(pointer)[1], hash),
  );
  expect(await verdicts(folder)).toEqual(SHAPE);
  toPointers(sound, undefined, join(initRepository(folder), '.git/lfs'));
  expect(await verdicts(folder)).toEqual([]);
});

test('lock keeps what is absent, follows a rename and drops what is gone', async () => {
  const folder = await locked(splits(saved(llama())));
  const text = read(folder, LOCK);
  write(folder, LOCK, `\ufeff${text.replaceAll('\n', ' \r\n')}# a note`);
  expect(await cli(folder, ['lock', '--check'])).toEqual(said(0, '1 lock is up to date'));
  renameSync(join(folder, 'm-00001-of-00002.gguf'), join(folder, 'n.gguf'));
  remove(folder, 'm-00002-of-00002.gguf');
  expect((await lint({ cwd: folder })).checkpoints.map((one) => one.headersFromLock)).toEqual([3, 1]);
  expect(await cli(folder, ['lock', '--check'])).toEqual(said(1, 'is out of date'));
  expect(await cli(folder, ['lock'])).toEqual(said(0, 'for 4 files'));
  expect(read(folder, LOCK).match(/^file .*gguf"/gm)).toEqual(['file "n.gguf"']);
  remove(folder, 'n.gguf', 'config.json', INDEX, ...[1, 2, 3].map((i) => shardName(i, 3)));
  expect(await cli(folder, ['lock'])).toEqual(said(0, 'Removed'));
  expect(existsSync(join(folder, LOCK))).toBe(false);
});

test('the disk, the local store and the server give the same bytes, and the server is read once', async () => {
  const folder = saved(llama());
  await cli(folder, ['lock']);
  const text = read(folder, LOCK);
  const store = toPointers(remove(initRepository(folder), LOCK));
  expect(await cli(folder, ['lock'])).toEqual(said(0, 'LFS pointers stand in'));
  expect(await cli(folder, ['lock', '--check'])).toEqual(said(1, 'LFS pointers stand in'));
  const server = await lfsServerOf(store);
  git(folder, 'config', 'lfs.url', server.url);
  for (const _ of [1, 2]) await cli(folder, ['lock', '--lfs=headers']);
  expect([read(folder, LOCK), server.downloads.length]).toEqual([text, 3]);
  cpSync(store, join(remove(folder, LOCK), '.git/lfs'), { recursive: true });
  await cli(folder, ['lock']);
  expect(read(folder, LOCK)).toBe(text);
});

test('a large file takes its hash from the git index until it is written again', async () => {
  const root = initRepository(write(scratch(), 'a.gguf', 'GGUF'));
  const [file, size] = [join(root, 'a.gguf'), 17_000_000];
  truncateSync(file, size);
  utimesSync(file, 1, 1);
  write(write(root, '.gitattributes', '*.gguf filter=lfs\n'), 'pointer', pointerText(OID, size));
  plainGit(root, '-c', 'filter.lfs.clean=cat pointer', 'add', 'a.gguf');
  await cli(root, ['lock']);
  expect(read(root, LOCK)).toContain(OID);
  utimesSync(file, 2, 2);
  await cli(root, ['lock']);
  expect(read(root, LOCK)).toContain(sha256(readFileSync(file)));
});

test('a conflicted lock is a finding, and lock takes the side that fits the pointers', async () => {
  const [ours, theirs] = [await locked(saved(llama())), await locked(saved(transposed()))];
  const wanted = read(theirs, LOCK);
  const [a, b] = [read(ours, LOCK), wanted].map((text) => text.replace(/end\n$/, ''));
  write(theirs, LOCK, `<<<<<<< HEAD\n${a}=======\n${b}>>>>>>> topic\nend\n`);
  const message = expect.stringContaining('merge conflict markers');
  expect(await findings(theirs)).toMatchObject([{ rule: 'invalid-lock', file: LOCK, line: 1, message }]);
  await cli(theirs, ['lock']);
  expect(read(theirs, LOCK)).toBe(wanted);
});

test.each([
  ['is of a newer version', 'version 2\nanything', 'upgrade shard-lint'],
  ['is a pointer', pointerText(OID, 900), 'fetch or delete it'],
])('a lock that %s is a warning, and is not overwritten', async (_, text, advice) => {
  const folder = write(saved(llama()), LOCK, text);
  expect(await verdicts(folder)).toEqual(WARNED);
  expect(await cli(folder, ['lock'])).toEqual(couldNotRun(advice));
  expect(read(folder, LOCK)).toBe(text);
});

test('a damaged lock is one finding in a folder, and a link is replaced and not written through', async () => {
  const folder = write(writeLora(writeLora(scratch(), 'a.safetensors', 4), 'b.safetensors', 4), 'notes.txt', 'mine');
  link(folder, LOCK, 'notes.txt');
  expect(await verdicts(folder)).toEqual(WARNED);
  await cli(folder, ['lock']);
  expect([read(folder, 'notes.txt'), lstatSync(join(folder, LOCK)).isFile()]).toEqual(['mine', true]);
  expect(await verdicts(folder)).toEqual([]);
});

test('a .bin under any name is recorded if PyTorch wrote it, and stays so behind a pointer', async () => {
  const folder = write(
    write(saved(llama()), 'extra.bin', joined(torchFile({ a: ['F32', [2]] }))),
    'openvino.bin',
    '\0\0',
  );
  expect(await cli(await locked(folder), ['lock', '--check'])).toEqual(said(0, 'up to date'));
  expect(read(folder, LOCK).match(/^file .*bin"/gm)).toEqual(['file "extra.bin"']);
});

test('a key of git-annex matches an entry', async () => {
  const folder = saved(transposed());
  await cli(folder, ['lock']);
  const bytes = readFileSync(join(folder, SHARD));
  const key = `SHA256E-s${bytes.length}--${sha256(bytes)}.safetensors`;
  link(remove(folder, SHARD), SHARD, `.git/annex/objects/Xx/Yy/${key}/${key}`);
  expect(await verdicts(folder, { require: 'headers' })).toEqual(SHAPE);
});

test('lock leaves out what git ignores, and refreshLock makes no new lock', async () => {
  const folder = write(initRepository(splits(saved(llama()))), '.gitignore', '*.gguf\n');
  expect(await refreshLock(folder, '.')).toBeUndefined();
  expect(await cli(folder, ['lock'])).toEqual(said(0, 'gguf, which git ignores'));
  expect(await refreshLock(writeCheckpoint(folder, transposed()), '.')).toMatchObject({
    outcome: 'written',
    entries: 3,
  });
});

test('the hook locks what is staged, and passes once the lock is', async () => {
  const root = initRepository(scratch());
  for (const name of ['staged', 'untracked']) writeCheckpoint(join(root, name), llama());
  toPointers(join(root, 'staged'), undefined, join(root, '.git/lfs'));
  git(root, 'add', 'staged');
  expect(await cli(root, ['lock-hook'], { PRE_COMMIT_CHECKOUT_TYPE: '1' })).toMatchObject({ status: 0, stdout: '' });
  expect(await cli(root, ['lock-hook'])).toEqual(said(1, `Wrote staged/${LOCK}`));
  expect(await cli(root, ['lock-hook'])).toEqual(said(1, `git add staged/${LOCK}`));
  git(root, 'add', 'staged');
  expect(await cli(root, ['lock-hook'])).toEqual(said(0, 'up to date'));
  expect(existsSync(join(root, 'untracked', LOCK))).toBe(false);
});

test('a change to a lock alone lints its folder, and the base borrows that lock', async () => {
  const root = initRepository(scratch());
  const folders = [writeCheckpoint(join(root, 'a'), transposed()), splits(join(root, 'b'))];
  folders.push(writeLora(join(root, 'c'), 'style.safetensors', 4));
  for (const folder of folders) await locked(folder);
  git(root, 'add', '--all', ':!*.lock');
  git(root, 'commit', '--message=models');
  git(root, 'add', '--all');
  expect(Object.keys(await linted(root, { staged: true, base: 'HEAD' }))).toHaveLength(3);
  expect(await cli(root, ['hook'])).toEqual(said(1, 'shape-mismatch'));
  expect(await findings(root, { paths: ['a'], base: 'HEAD' })).toMatchObject([{ rule: 'shape-mismatch', new: false }]);
});

test('the Action says what changed behind pointers, and downloads nothing', async () => {
  const put = async (model) => {
    const folder = await locked(saved(model));
    return (root) => cpSync(folder, join(root, 'model'), { recursive: true });
  };
  const github = await hosted(await put(llama()));
  const event = pullRequest(github, await put(llama({ vocab_size: 512 })));
  const { status, report, summary } = await action(github, event, { require: 'headers' });
  expect([status, report.checkpoints.map(({ headersFromLock }) => headersFromLock)]).toEqual([0, [3]]);
  expect(github.requests).not.toContainEqual(expect.stringContaining('GET /objects/'));
  expect(summary).toMatch(/160,320 parameters to 213,568/);
  expect(summary).toMatch(/`\[512, 64\]`.*embed_tokens/);
});

test('the Hub reads no shard that the lock has, unless headers are asked for', async () => {
  const folder = saved(llama());
  await cli(folder, ['lock']);
  const hub = await hubOf(editJson(folder, 'config.json', (config) => Object.assign(config, { vocab_size: 99 })));
  expect(await hub.run()).toEqual(said(1, `3 from ${LOCK}`));
  expect(JSON.stringify(hub.requests)).not.toContain(SHARD);
  expect(await hub.run([MODEL, '--lfs=headers'])).toEqual(said(1, 'Read 3 of 3 shard headers.'));
  expect(await hub.run(['lock', MODEL])).toEqual(couldNotRun('a folder on disk'));
});
