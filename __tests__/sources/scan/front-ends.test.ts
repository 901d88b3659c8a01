import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { llama, WIDE } from '../../../scripts/checkpoints.js';
import { progressLines } from '../../../src/report/progress.js';
import { action, hosted, push, putModel } from '../../support/action.js';
import { PROJECT, saved, scratch, write } from '../../support/files.js';
import { bundledCli, CLI, cli, run } from '../../support/run.js';
import { savedWith } from '../../support/values.js';

const spoilt = () => savedWith(llama(), { lm_head: (bytes) => bytes.fill(0xff, 0, 2) });
const FOUND = { status: 1, stderr: '', stdout: expect.stringContaining('holds 1 NaN value') };

test('the bundled command scans, also where WebAssembly cannot be had', async () => {
  const cwd = await spoilt();
  expect(await bundledCli(cwd, ['--deep'])).toMatchObject(FOUND);
  expect(await run(process.execPath, ['--wasm-max-mem-pages=1', CLI, '--deep'], { cwd })).toMatchObject(FOUND);
});

test('the bundled library scans, whatever flags its caller has', async () => {
  const library = pathToFileURL(join(PROJECT, 'dist/lib/index.js'));
  const program = `import { lint } from '${library}'; console.log(JSON.stringify(await lint({ deep: true })));`;
  const { stdout } = await run(process.execPath, ['--input-type=module', '--eval', program], { cwd: await spoilt() });
  expect(stdout).toContain('holds 1 NaN value');
});

test('the bundled Action scans with the input deep', async () => {
  const github = await hosted();
  // A sparse file holds zeros.
  const event = push(github, (root) => putModel(root, 'new', llama(), { pointers: false }));
  const { status, summary } = await action(github, event, { deep: true });
  expect(status).toBe(1);
  expect(summary).toMatch(/zeroed-values[\s\S]*--deep/);
});

test('the comment says that values were not checked, unless they were', async () => {
  const cwd = await savedWith(llama());
  expect((await cli(cwd, ['--format', 'markdown'])).stdout).toContain('- tensor values');
  expect((await cli(cwd, ['--format', 'markdown', '--deep'])).stdout).not.toMatch(/Not checked|tensor values/);
});

test('progress gives bytes, rate and time left, now and then', () => {
  const lines = [];
  let time = 0;
  const report = progressLines(
    15_000,
    (line) => lines.push(line),
    () => time,
  );
  for (; time <= 30_000; time += 1000) report({ path: 'a\n::b', doneBytes: time * 2e6, totalBytes: 1e12 });
  expect(lines).toEqual([
    'Read 30.0 GB of 1.0 TB at 2.0 GB/s, 8 min left: a\\u000a::b',
    'Read 60.0 GB of 1.0 TB at 2.0 GB/s, 8 min left: a\\u000a::b',
  ]);
});

test('Ctrl-C ends a scan, with no verdict', async () => {
  // Far more zeros than a test has time to read.
  const cwd = saved(llama({ ...WIDE, num_hidden_layers: 2000 }));
  // Progress shows only on a terminal, and only once data has been read.
  const terminal = join(write(scratch(), 'terminal.cjs', 'process.stderr.isTTY = true;'), 'terminal.cjs');
  const env = { ...process.env, TERM: 'xterm' };
  const child = spawn(process.execPath, ['--require', terminal, CLI, '--deep'], { cwd, env });
  const [closed, stdout] = [once(child, 'close'), text(child.stdout)];
  const [progress] = await Promise.race([once(child.stderr, 'data'), closed]).finally(() => child.kill('SIGINT'));
  expect(String(progress)).toMatch(/Read .* of .* left/);
  expect([await closed, await stdout]).toEqual([[null, 'SIGINT'], '']);
});
