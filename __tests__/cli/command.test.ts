import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName, writeCheckpoint } from '../../scripts/checkpoints.js';
import { newestRelease } from '../../src/data/releases.js';
import { editJson, editText, PROJECT, read, remove, saved, scratch } from '../support/files.js';
import { bundledCli, cli } from '../support/run.js';

const broken = () => remove(saved(llama()), shardName(2, 3));
const doubtful = () => remove(saved(llama()), 'config.json');

test('the text report', async () => {
  expect(await cli(broken())).toEqual({
    status: 1,
    stderr: '',
    stdout: `error[missing-shard]: 1 of 3 shards in the index does not exist: model-00002-of-00003.safetensors
  --> model.safetensors.index.json:18:44
 18 |     "model.layers.1.mlp.down_proj.weight": "model-00002-of-00003.safetensors",
    |                                            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  tensors: 13, in model.layers.{1..2}
  help: add the shard, or rebuild the index if you resharded

Not checked: the headers of 1 of 3 shards: the files are absent or damaged
1 error in 1 checkpoint for transformers ${newestRelease('transformers')}. Read 2 of 3 shard headers.
Details: shard-lint explain missing-shard
`,
  });
});

test('an index of one line gives a short excerpt, with the carets under the name', async () => {
  const { stdout } = await cli(editText(broken(), INDEX, (text) => JSON.stringify(JSON.parse(text))));
  const [, , excerpt, carets] = stdout.split('\n');
  expect(excerpt.length).toBeLessThan(160);
  expect(excerpt.slice(carets.indexOf('^'), carets.length)).toBe(`"${shardName(2, 3)}"`);
});

test('the JSON report, with paths from the working directory', async () => {
  const cwd = scratch();
  remove(writeCheckpoint(join(cwd, 'a'), llama()), shardName(2, 3));
  const file = `a/${INDEX}`;
  for (const path of ['./a/', join(cwd, 'a'), file]) {
    expect(JSON.parse((await cli(cwd, [path, 'a', '--format', 'json'])).stdout)).toMatchObject({
      version: 1,
      checkpoints: [
        {
          path: file,
          status: 'failed',
          findings: [{ rule: 'missing-shard', severity: 'error', file, line: 18, column: 44 }],
          skipped: [{ rule: 'invalid-shard' }, { rule: 'index-mismatch' }, { rule: 'shape-mismatch' }],
        },
      ],
      summary: { errors: 1, warnings: 0 },
    });
  }
});

test.each([
  [doubtful, [], 0],
  [doubtful, ['--fail-on', 'warning'], 1],
  [broken, ['--fail-on=never'], 0],
  [scratch, [], 0],
])('exit status %#', async (make, args, status) => {
  expect((await cli(make(), args)).status).toBe(status);
});

test.each([
  [['.'], 'no checkpoint under .'],
  [['absent'], 'absent does not exist'],
  [['--nope'], 'unknown option --nope'],
  [['--require'], '--require'],
  [['--format', 'xml'], '--format must be one of'],
  [['--only-new'], 'needs --base'],
  [['--staged'], 'needs a git repository'],
  [['--plugin', 'absent.mjs'], 'there is no such file'],
  [['explain', 'nope'], 'there is no rule nope'],
  [['diff', 'a'], 'usage: shard-lint diff A B'],
])('%j cannot run', async (args, message) => {
  const { status, stdout, stderr } = await (args.includes('--plugin') ? bundledCli : cli)(scratch(), args);
  expect({ status, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    status: 2,
    stdout: '',
    lines: [expect.stringContaining(message)],
  });
});

test('colour only where it is wanted', async () => {
  const isColoured = async (env) => (await cli(broken(), [], env)).stdout.includes('\x1b[31m');
  expect(await Promise.all([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(isColoured))).toEqual([
    false,
    true,
    false,
  ]);
});

test.each(['text', 'json', 'github', 'markdown', 'sarif'])('hostile names stay text in %s', async (format) => {
  const name = '\x1b[2J\x9b\n::error::x\r##[error]\u202e';
  const folder = editJson(saved(llama()), INDEX, (index) =>
    Object.assign(index.weight_map, { [name]: `${name}.safetensors` }),
  );
  const { stdout } = await cli(folder, ['--format', format]);
  expect(stdout).toContain('2J');
  for (const raw of ['\x1b', '\x9b', '\r', '\u202e', '##[', '\n::error::']) expect(stdout).not.toContain(raw);
  if (format === 'json') expect(JSON.parse(stdout).checkpoints[0].findings[0].tensors).toEqual([name]);
});

test('--version, --help and explain', async () => {
  const output = async (...args) => (await cli(PROJECT, args)).stdout;
  expect(await output('--version')).toBe(`${JSON.parse(read(PROJECT, 'package.json')).version}\n`);
  expect(await output('fix', '--help')).toContain('Exit status');
  expect(await output('explain')).toMatch(/^missing-shard +error/m);
  const [page] = read(PROJECT, 'docs/rules/missing-shard.md').split('\n## Example');
  expect(await output('explain', 'missing-shard')).toBe(page.replace(/\[(`.*?`)\]\(.*?\)/g, '$1'));
});

test.each([
  [['--staged', 'inspect', '.'], 'inspect goes first'],
  [['fix', '.', '--staged'], '--staged does not go with this command'],
])('%j says what is misplaced', async (args, text) => {
  expect(await cli(scratch(), args)).toMatchObject({ status: 2, stderr: expect.stringContaining(text) });
});
