import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, pointerText, shardName } from '../../scripts/checkpoints.js';
import { serve } from '../../scripts/hub-stand-in.js';
import { action, checkOut, hosted, pullRequest, push, putModel } from '../support/action.js';
import { chatModel } from '../support/chat.js';
import { editJson, read, saved, scratch, write } from '../support/files.js';
import { REPOSITORY, TOKEN } from '../support/github.js';
import { pipeline } from '../support/parts.js';
import { committed, repositoryWith } from '../support/repository.js';
import { cli, commit, git, initRepository } from '../support/run.js';
import { discreetCli, kept, lfsServerOf, toPointers } from '../support/servers.js';

const SHARD = shardName(2, 3);
const ADVICE = expect.stringContaining('`git lfs push --all origin`');
const [OID, OTHER_OID] = ['a', 'b'].map((digit) => digit.repeat(64));

const oidOf = (root, path) => /sha256:(\w+)/.exec(read(root, path))[1];
const repoint = (root, path, oid) => write(root, path, read(root, path).replace(oidOf(root, path), oid));
const touch = (root) => editJson(root, 'good/config.json', (config) => Object.assign(config, { use_cache: false }));

/** Answers for a server that lacks these objects, and offers every other at a closed port. */
const lacking =
  (...oids) =>
  ({ oid }) =>
    oids.includes(oid) ? { error: { code: 404 } } : { actions: { download: { href: 'http://127.0.0.1:1' } } };

/** The checkpoints of a commit of the folder, linted against that server. */
async function lintedWith({ url }, folder, flags = [], env = {}) {
  git(initRepository(folder), 'remote', 'add', 'origin', `${url}/org/model`);
  commit(folder);
  const { status, stdout } = await discreetCli(folder, ['--lfs=index', '--format=json', ...flags], env);
  const { checkpoints } = JSON.parse(stdout);
  return { status, checkpoints, findings: checkpoints.flatMap(({ findings }) => findings) };
}

test('the Action reports an unpushed shard, downloads nothing, and gives a command that finds it too', async () => {
  const github = await hosted();
  const replaced = oidOf(github.origin, `good/${SHARD}`);
  const event = pullRequest(github, (root) => repoint(root, `good/${SHARD}`, OID));
  const workspace = checkOut(github, event.ref, { isDeep: true });
  github.unpushed.push(OID, replaced);

  expect((await action(github, event, { lfs: 'none' }, workspace)).status).toBe(0);
  expect(github.asked).toEqual([]);

  const { status, report, stdout } = await action(github, event, { 'only-new': true }, workspace);
  const [{ findings }] = report.checkpoints;
  expect([status, findings]).toMatchObject([1, [{ rule: 'missing-shard', help: ADVICE, new: true }]]);
  expect(github.asked).toHaveLength(3);
  expect(github.asked).not.toContain(replaced);
  expect(github.requests.filter((line) => line.startsWith('GET /objects'))).toEqual([]);
  expect(stdout).not.toContain(TOKEN);

  const [, command] = /Reproduce: `.* && shard-lint (.*)`/.exec(github.comments.at(-1).body);
  const env = { GITHUB_SERVER_URL: github.url, GITHUB_TOKEN: TOKEN };
  const again = await cli(workspace, [...command.split(' '), '--format=json'], env);
  expect(JSON.parse(again.stdout).checkpoints[0].findings).toEqual(findings);
});

test('an object that the base lacked too is not new', async () => {
  const github = await hosted();
  github.unpushed.push(oidOf(github.origin, `good/${SHARD}`));
  const { status, report } = await action(github, push(github, touch), { 'only-new': true });
  expect([status, report.checkpoints[0].findings]).toMatchObject([0, [{ help: ADVICE, new: false }]]);
});

test.each([401, 403, 404, 429, 509])('HTTP %i is a skip in the Action, and is met once', async (status) => {
  const github = await hosted();
  const event = push(github, (root) => [2, 3].map((n) => putModel(root, `new${n}`, llama({ num_hidden_layers: n }))));
  const batch = `POST /${REPOSITORY}.git/info/lfs/objects/batch`;
  github.fault = (line) =>
    line === batch && { status, headers: status === 429 ? { 'retry-after': '50' } : {}, json: { message: TOKEN } };
  const { outputs, stdout, summary } = await action(github, event);
  expect(outputs.result).toBe('passed');
  expect(summary).toContain('whether the LFS objects were pushed');
  expect(stdout + summary).not.toContain(TOKEN);
  expect(github.requests.filter((line) => line === batch)).toHaveLength(1);
});

test.each([
  ['never answers', () => {}],
  [
    'never ends its answer',
    (response) => {
      const timer = setInterval(() => response.write(' '), 50);
      response.on('close', () => clearInterval(timer));
    },
  ],
])('a server that %s is a skip for every checkpoint', async (_, reply) => {
  let requests = 0;
  const server = await kept(serve((_, response) => ++requests && reply(response)));
  const root = repoint(repositoryWith(['a', 'b', 'c']), `c/${SHARD}`, OID);
  const { status, checkpoints } = await lintedWith(server, root, [], { SHARD_LINT_TIMEOUT: '0.5' });
  expect([status, requests]).toEqual([0, 1]);
  for (const { skipped } of checkpoints) expect(JSON.stringify(skipped)).toContain('did not answer in time');
});

test('an answer that is neither yes nor no is a skip, and hides no other', async () => {
  const answerFor = ({ oid }) => ({ error: { code: oid === OID ? 404 : 403 } });
  const root = repoint(repositoryWith(['a']), `a/${SHARD}`, OID);
  const { checkpoints } = await lintedWith(await lfsServerOf(scratch(), { answerFor }), root);
  expect(checkpoints[0].findings).toMatchObject([{ message: expect.stringMatching(`^${SHARD} is`) }]);
  expect(JSON.stringify(checkpoints[0].skipped)).toContain('error 403');
});

test('with no server to ask, it is a skip', async () => {
  const { status, stdout } = await cli(committed(), ['--lfs=index']);
  expect([status, stdout]).toEqual([0, expect.stringContaining('whether the LFS objects were pushed')]);
});

test.each([
  [/00002/, 'missing-shard'],
  [/^config|index/, 'missing-lfs-object'],
])('an object that only the local store has is missing, unless it is just staged: %s', async (match, rule) => {
  const folder = saved(llama());
  toPointers(folder, match, join(folder, '.git/lfs'));
  const { findings } = await lintedWith(await lfsServerOf(scratch()), folder, ['--rev=HEAD']);
  expect(findings).toMatchObject([{ rule, severity: 'error', help: ADVICE }]);
  expect((await cli(folder, ['--lfs=index', '--staged'])).status).toBe(0);
});

test('real weights on disk stand for the object that was committed', async () => {
  const folder = saved(llama());
  const bytes = readFileSync(join(folder, SHARD));
  toPointers(folder, /00002/);
  await lintedWith(await lfsServerOf(scratch()), folder);
  const { status, stdout } = await cli(write(folder, SHARD, bytes), ['--lfs=index', '--require=weights']);
  expect([status, stdout]).toEqual([1, ADVICE]);
});

test.each([
  'tokenizer.json',
  'tokenizer.model',
  'tokenizer_config.json',
  'generation_config.json',
  'chat_template.jinja',
  'config.json',
  'pytorch_model.bin',
  'model.gguf',
  'tf_model.h5',
  'onnx/model.onnx_data',
  'a.mlpackage/Data/com.apple.CoreML/model.mlmodel',
])('an unpushed %s is one error', async (name) => {
  const folder = write(chatModel(), name, pointerText(OID, 200_000));
  const { findings } = await lintedWith(await lfsServerOf(scratch(), { answerFor: lacking(OID) }), folder);
  expect(findings.filter(({ message }) => message.includes('not on the server'))).toMatchObject([
    { severity: 'error', file: name, help: ADVICE },
  ]);
});

test('a pipeline answers for the parts that have no weights, and for no picture', async () => {
  const folder = write(pipeline(scratch()), 'tokenizer/spiece.model', pointerText(OID, 200_000));
  const server = await lfsServerOf(scratch(), { answerFor: lacking(OID, OTHER_OID) });
  const { findings } = await lintedWith(server, write(folder, 'sample.png', pointerText(OTHER_OID, 9000)));
  expect(findings.filter(({ message }) => message.includes('not on the server'))).toMatchObject([
    { file: 'tokenizer/spiece.model', help: ADVICE },
  ]);
});
