import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { withHook } from '../../src/commands/init/hook-entry.js';
import { VERSION } from '../../src/util/project.js';
import { read, scratch, write } from '../support/files.js';
import { link } from '../support/repository.js';
import { cli, initRepository } from '../support/run.js';

const WORKFLOW = '.github/workflows/shard-lint.yml';
const CONFIG = '.pre-commit-config.yaml';
const ENTRY = { repo: 'https://github.com/org/shard-lint', rev: `v${VERSION}`, hooks: [{ id: 'shard-lint' }] };
const init = (cwd) => cli(cwd, ['init', '--write']);

test('it shows first, writes at the top of the repository, and then has nothing to do', async () => {
  const root = write(initRepository(scratch()), 'models/notes.txt', '');
  expect((await cli(root, ['init'])).stdout).toContain('      - uses: org/shard-lint@v1\n');
  expect(readdirSync(root).sort()).toEqual(['.git', 'models']);
  expect(await init(join(root, 'models'))).toMatchObject({ status: 0 });
  const written = [read(root, WORKFLOW), read(root, CONFIG)];
  expect(parse(written[0]).jobs.lint.steps.at(-1)).toEqual({ uses: 'org/shard-lint@v1' });
  expect(parse(written[1])).toEqual({ repos: [ENTRY] });
  expect((await init(root)).stdout).toBe(`${WORKFLOW} has the workflow already.\n${CONFIG} has the hook already.\n`);
  expect([read(root, WORKFLOW), read(root, CONFIG)]).toEqual(written);
});

const OTHER = "- repo: 'local'  # ours\n  hooks:\n  -   id: x\n      entry: |\n        a\n        b\n";

test.each([
  ['only a comment', '# hooks\n'],
  ['other keys, with no last newline', 'fail_fast: true'],
  ['an empty list', 'repos: []  # none yet\nfail_fast: true\n'],
  ['no value', 'repos:\nfail_fast: true\n'],
  ['no value and a comment', 'repos: # none yet\n'],
  ['a list that is not indented', `# top\nrepos:\n${OTHER}\n# why\nci: {}\n`],
  ['an indented list', `---\nrepos:\n${OTHER.replace(/^(?=.)/gm, '    ')}...\n`],
  ['a last comment', 'repos:\n  - repo: a\n    hooks: []\n    # end\n# more'],
  ['no last newline', 'repos:\n  - repo: a'],
  ['CRLF and a byte-order mark', `\ufeffrepos:\n${OTHER}`.replaceAll('\n', '\r\n')],
  ['a list in brackets', 'repos: [{repo: a}, ] # short\n'],
  ['the hook in a comment', 'repos:\n  - repo: a\n    hooks:\n      - id: b\n#      - id: shard-lint\n'],
])('the hook joins a config with %s', (_, text) => {
  const edited = withHook(text);
  expect(parse(edited)).toEqual({ ...parse(text), repos: [...(parse(text)?.repos ?? []), ENTRY] });
  for (const comment of text.match(/#.*/g) ?? []) expect(edited).toContain(comment);
  if (text.includes('\r')) expect(edited).not.toMatch(/(?<!\r)\n/);
  if (!text.includes('[')) expect(edited.split(/\r?\n/)).toEqual(expect.arrayContaining(text.split(/\r?\n/)));
  expect(withHook(edited)).toBe(edited);
});

test.each(['repos: [', '- a\n', 'repos: a\n', 'repos: *a\n', Buffer.from('# \xe9\nrepos: []\n', 'latin1')])(
  'the config %j is left as it is, with the entry to add',
  async (text) => {
    const root = write(scratch(), CONFIG, text);
    expect(await init(root)).toMatchObject({ status: 1, stdout: expect.stringContaining('add the hook by hand') });
    expect(read(root, CONFIG)).toBe(String(text));
  },
);

test('another workflow that uses the Action is enough, and one in the way stays', async () => {
  const using = write(
    scratch(),
    '.github/workflows/ci.yaml',
    'jobs:\n  a:\n    steps:\n    - uses: "org/shard-lint@abc"\n',
  );
  await init(using);
  expect(readdirSync(join(using, '.github/workflows'))).toEqual(['ci.yaml']);
  const taken = write(scratch(), WORKFLOW, '# - uses: org/shard-lint@v1\n');
  expect(await init(taken)).toMatchObject({ status: 1 });
  expect(read(taken, WORKFLOW)).toBe('# - uses: org/shard-lint@v1\n');
});

test('nothing behind a link is written', async () => {
  const [root, other] = [scratch(), write(scratch(), CONFIG, 'repos: []\n')];
  link(root, CONFIG, join(other, CONFIG));
  link(root, '.github', other);
  expect(await init(root)).toMatchObject({ status: 1 });
  expect([readdirSync(other), read(other, CONFIG)]).toEqual([[CONFIG], 'repos: []\n']);
});

test('a file where a folder must be is named', async () => {
  const stderr = 'shard-lint: cannot use .github/workflows (ENOTDIR)\n';
  expect(await init(write(scratch(), '.github', ''))).toMatchObject({ status: 2, stderr });
});
