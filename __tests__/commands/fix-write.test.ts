import {
  existsSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { editJson, read, scratch, write } from '../support/files.js';
import { renamed } from '../support/models.js';
import { CLI, cli, runBriefly, verdicts } from '../support/run.js';

const JOURNAL = '.shard-lint-fix.json';
const [FIRST, SECOND] = [shardName(1, 2), shardName(2, 2)];
const fix = (cwd, ...paths) => cli(cwd, ['fix', '--write', ...(paths.length ? paths : ['.'])]);
const bytesIn = (folder) =>
  readdirSync(folder)
    .sort()
    .map((name) => [name, readFileSync(join(folder, name), 'base64')]);
const dataOf = (bytes) => bytes.subarray(8 + bytes.readUInt32LE());

/** Two shards with values, whose tensors need new names, as does one of the files. */
function broken(folder = scratch()) {
  writeCheckpoint(folder, renamed(llama({ num_hidden_layers: 1 }), /^/, '_orig_mod.'), { shards: 2 });
  for (const name of [FIRST, SECOND]) {
    const bytes = readFileSync(join(folder, name));
    dataOf(bytes).fill(`values of ${name}`);
    writeFileSync(join(folder, name), bytes);
  }
  renameSync(join(folder, SECOND), join(folder, SECOND.replace('.', ' (1).')));
  return folder;
}

async function locked() {
  const folder = broken();
  await cli(folder, ['lock']);
  return folder;
}

/** Runs the command with `action` before each call that changes the disk. `step` counts them from 0. */
function withHook(folder, action) {
  const hook = `const fs = require('node:fs');
    let step = -1, isInside = false;
    const wrap = (owner, name) => { const real = owner[name]; owner[name] = function (...args) {
      if (!isInside) { isInside = true; step++; try { ${action} } finally { isInside = false; } }
      return real.apply(this, args); }; };
    for (const name of ['writeFileSync', 'renameSync', 'rmSync']) wrap(fs, name);
    const { open } = fs.promises;
    fs.promises.open = async (...args) => { const file = await open(...args); wrap(file, 'writeFile'); return file; };`;
  const preload = join(write(scratch(), 'hook.cjs', hook), 'hook.cjs');
  return runBriefly(['--require', preload, CLI, 'fix', '.', '--write'], { cwd: folder });
}

test('tensors keep their bytes, other links to a shard keep theirs, and a second run changes nothing', async () => {
  const [folder, other] = [await locked(), scratch()];
  linkSync(join(folder, FIRST), join(other, 'hard'));
  const old = readFileSync(join(folder, FIRST));
  expect((await fix(folder)).stdout).toContain('Refreshed shard-lint.lock');
  const fresh = readFileSync(join(folder, FIRST));
  expect([dataOf(fresh).equals(dataOf(old)), fresh.readUInt32LE() % 8]).toEqual([true, 0]);
  expect(readFileSync(join(other, 'hard')).equals(old)).toBe(true);
  expect([await verdicts(folder), (await cli(folder, ['lock', '--check'])).status]).toEqual([[], 0]);
  const fixed = bytesIn(folder);
  expect((await fix(folder)).stdout).toBe('Nothing to change.\n');
  expect(bytesIn(folder)).toEqual(fixed);
});

test('from the state before each step, the next run ends where one run does', async () => {
  const [folder, states] = [await locked(), scratch()];
  await withHook(folder, `fs.cpSync('.', ${JSON.stringify(states)} + '/' + step, { recursive: true });`);
  const seen = new Set();
  for (const step of readdirSync(states)) {
    const state = join(states, step);
    seen.add((await verdicts(state)).find((verdict) => verdict.endsWith('interrupted-fix')));
    expect((await fix(state)).status).toBe(0);
    expect([step, bytesIn(state)]).toEqual([step, bytesIn(folder)]);
  }
  expect(readdirSync(states).length).toBeGreaterThan(12);
  expect(seen).toEqual(new Set([undefined, 'warning interrupted-fix', 'error interrupted-fix']));
}, 60_000);

const FULL = "throw Object.assign(new Error('full'), { code: 'ENOSPC' });";

// biome-ignore format: one row a case
test.each([
  ['a kill between two shards', `if (step === 9) process.kill(process.pid, 'SIGKILL');`, null, true],
  ['a disk that fills during a copy', `if (step === 4) ${FULL}`, 2, false],
  ['a disk that fills after the commit', `if (step >= 8) ${FULL}`, 2, true],
])('%s loses nothing', async (_, action, status, isCommitted) => {
  const [folder, twin] = [broken(), broken()];
  expect((await withHook(folder, action)).status).toBe(status);
  if (isCommitted) expect((await cli(folder, ['fix', '.'])).stdout).toContain('--write finishes it');
  else expect(bytesIn(folder)).toEqual(bytesIn(twin));
  for (const one of [folder, twin]) await fix(one);
  expect(bytesIn(folder)).toEqual(bytesIn(twin));
});

test('it looks for room before it writes', async () => {
  const folder = broken();
  const hook = "require('node:fs').statfsSync = () => ({ bavail: 1, bsize: 4096, blocks: 9 });";
  const preload = join(write(scratch(), 'hook.cjs', hook), 'hook.cjs');
  const { stderr } = await runBriefly(['--require', preload, CLI, 'fix', '.', '--write'], { cwd: folder });
  expect(stderr).toMatch(/the new files need .* and the disk has .* free\); it is as it was/);
  expect(bytesIn(folder)).toEqual(bytesIn(broken()));
});

test('a file that was edited after the interruption is kept', async () => {
  const folder = broken();
  await withHook(folder, `if (step >= 8) ${FULL}`);
  editJson(folder, INDEX, (index) => Object.assign(index.metadata, { mine: true }));
  expect((await fix(folder)).stdout).toContain(`Left ${INDEX} as it is`);
  expect(JSON.parse(read(folder, INDEX)).metadata.mine).toBe(true);
});

const STAGED = '.shard-lint-fix.0.1.tmp';
// biome-ignore format: one row a case
test.each([
  [[{ from: STAGED, to: '../new' }]],
  [[{ from: '../other/kept', to: 'taken' }]],
  [[{ from: STAGED, to: 'link/new' }]],
  [[{ from: 'link/kept', to: 'taken' }]],
  [[{ from: STAGED, to: '.git/config' }]],
  [[{ from: 'link', to: 'sub' }, { from: STAGED, to: 'sub/new' }]],
  [[{ from: 'config.json', to: INDEX, replaces: 'x' }]],
  ['cut ['],
])('the journal %j is refused', async (journal) => {
  const root = write(scratch(), 'other/kept', 'kept');
  const folder = write(write(writeCheckpoint(join(root, 'model'), llama()), JOURNAL, journal), STAGED, 'new');
  symlinkSync(join(root, 'other'), join(write(folder, '.git/HEAD', ''), 'link'));
  const before = readdirSync(root, { recursive: true });
  expect(await fix(folder)).toMatchObject({ status: 2, stderr: expect.stringContaining('is not a journal') });
  expect(readdirSync(root, { recursive: true })).toEqual(before);
});

test('a linked shard becomes a file of its own, and a linked folder is fixed only by name', async () => {
  const root = scratch();
  const folder = broken(join(root, 'real'));
  renameSync(join(folder, FIRST), join(root, 'blob'));
  symlinkSync('../blob', join(folder, FIRST));
  const blob = readFileSync(join(root, 'blob'));
  symlinkSync(folder, join(write(root, 'tree/a.txt', ''), 'tree/link'));
  expect(await fix(root, 'tree')).toMatchObject({ status: 1 });
  expect(existsSync(join(folder, SECOND))).toBe(false);
  expect((await fix(root, 'real', 'tree/link', '.')).status).toBe(0);
  expect([lstatSync(join(folder, FIRST)).isFile(), readFileSync(join(root, 'blob')).equals(blob)]).toEqual([
    true,
    true,
  ]);
});

test('a config that is linked from outside is not quoted, and not passed over in silence', async () => {
  const root = scratch();
  writeCheckpoint(join(root, 'model'), llama({ dtype: 'bf16', secret: 'hunter2' }));
  renameSync(join(root, 'model/config.json'), join(root, 'outside.json'));
  symlinkSync('../outside.json', join(root, 'model/config.json'));
  const { stdout } = await cli(root, ['fix', 'model']);
  expect(stdout).toContain('Not checked: model/config.json is linked from outside');
  expect(stdout).not.toMatch(/hunter2|Nothing to change/);
});
