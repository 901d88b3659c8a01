import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { INDEX, llama } from '../../../scripts/checkpoints.js';
import { chatModel } from '../../support/chat.js';
import { editJson, read, saved, scratch, write } from '../../support/files.js';
import { commit, git, initRepository } from '../../support/run.js';
import { couldNotRun, discreetCli, lfsServerOf, objectPath, toPointers } from '../../support/servers.js';

const EVERYTHING = /(?<!tokenizer_config)\.(safetensors|json)$/;
const wide = () => llama({ hidden_size: 128, intermediate_size: 512 });

/** A clone that has pointers for the matching files, and the server that has their objects. */
async function cloned(folder, match = undefined, options = {}) {
  const store = toPointers(folder, match);
  const server = await lfsServerOf(store, options);
  git(initRepository(folder), 'remote', 'add', 'origin', `${server.url}/org/model`);
  const run = (...args) => discreetCli(folder, args);
  const report = async (...args) => JSON.parse((await run('--format=json', ...args)).stdout).checkpoints[0];
  return { ...server, folder, store, run, report };
}

test('an index that is a pointer is fetched only with --lfs, and headers only with --lfs headers', async () => {
  const { report, batches, downloads } = await cloned(saved(wide()), EVERYTHING);
  const unchecked = await report();
  expect(unchecked.status).toBe('not-checked');
  expect(JSON.stringify(unchecked.skipped)).toContain('--lfs index');
  expect(batches).toEqual([]);

  expect(await report('--lfs=index')).toMatchObject({ status: 'passed', headersRead: 0 });
  expect(downloads.splice(0)).toHaveLength(2);

  expect(await report('--lfs=headers')).toMatchObject({ status: 'passed', headersRead: 3, skipped: [] });
  expect(downloads.flatMap(({ headers }) => headers.range ?? [])).toEqual(Array(3).fill('bytes=0-99999'));
  expect(batches[0].url).toBe('/org/model.git/info/lfs/objects/batch');
});

test('--lfs index fetches a tokenizer and a template that are pointers', async () => {
  const folder = write(chatModel({}, { merges: [['b', 'a']] }), 'chat_template.jinja', '{% if');
  const { report } = await cloned(folder, /tokenizer\.json|jinja/);
  expect((await report()).findings).toEqual([]);
  expect((await report('--lfs=index')).findings).toMatchObject([
    { rule: 'invalid-tokenizer' },
    { rule: 'invalid-chat-template' },
  ]);
});

test('the local store comes first', async () => {
  const { folder, store, report, downloads } = await cloned(saved(llama()), EVERYTHING);
  const [, oid] = /sha256:(\w+)/.exec(read(folder, INDEX));
  write(join(folder, '.git/lfs'), objectPath(oid), read(store, objectPath(oid)));
  expect((await report('--lfs=index')).status).toBe('passed');
  expect(downloads).toMatchObject([{ url: expect.not.stringMatching(oid) }]);
});

test.each([{ expires_in: 1 }, { expires_at: '2001-01-01T00:00:00Z' }])('a link with %j is renewed', async (expiry) => {
  const seen = new Set();
  const expired = (oid) => seen.add(oid) && { actions: { download: { href: 'http://127.0.0.1:1', ...expiry } } };
  const { report } = await cloned(saved(llama()), undefined, {
    answerFor: ({ oid }) => (seen.has(oid) ? undefined : expired(oid)),
  });
  expect(await report('--lfs=headers')).toMatchObject({ status: 'passed', headersRead: 3 });
});

test('more than 100 objects are asked for in batches', async () => {
  const { report, batches } = await cloned(saved(llama({ num_hidden_layers: 12 }), { shards: 105 }));
  expect(await report('--lfs=headers')).toMatchObject({ status: 'passed', headersRead: 105 });
  expect(batches.map(({ objects }) => objects.length)).toEqual([100, 5]);
});

test('an object that the base shares is read once', async () => {
  const { folder, report, downloads } = await cloned(saved(llama()));
  const base = commit(folder);
  commit(editJson(folder, 'config.json', (config) => Object.assign(config, { use_cache: false })));
  expect(await report('--lfs=headers', `--base=${base}`)).toMatchObject({ headersRead: 3, change: {} });
  expect(downloads).toHaveLength(3);
});

test.each([
  [404, /\.safetensors$/, 'missing-shard'],
  [410, /index\.json$/, 'invalid-index'],
])('an object that the server lacks (%i) is a finding', async (code, match, rule) => {
  const { report } = await cloned(saved(llama()), match, { answerFor: () => ({ error: { code } }) });
  expect((await report('--lfs=headers')).findings).toMatchObject([
    {
      rule,
      severity: 'error',
      message: expect.stringContaining('not on the server'),
      help: expect.stringContaining('`git lfs push --all origin`'),
    },
  ]);
});

test.each([
  [{ answerFor: () => ({ error: { code: 422 } }) }, /LFS object \w{12} .*no download \(error 422\)/],
  [{ answerFor: () => ({ oid: 'another' }) }, /offers no download/],
  [{ answerFor: () => ({ actions: { download: { href: 'file:///objects' } } }) }, /offers no download/],
  [{ status: 401 }, /HTTP 401: .*credential helper/],
  [{ status: 404 }, /HTTP 404: check the remote/],
  [{ status: 509 }, /bandwidth .* is used up/],
])('any other refusal is exit 2 (%#)', async (options, message) => {
  const { run } = await cloned(saved(llama()), undefined, options);
  expect(await run('--lfs=headers')).toEqual(couldNotRun(message));
});

test('--lfs says when there is no server to ask', async () => {
  const folder = saved(llama());
  toPointers(folder);
  const run = () => discreetCli(folder, ['--lfs=headers']);
  expect(await run()).toEqual(couldNotRun(/needs a git repository/));
  git(initRepository(folder), 'remote', 'add', 'origin', scratch());
  expect(await run()).toEqual(couldNotRun(/no http, https or ssh remote; name one as lfs.url/));
});

test('the hook never uses the network', async () => {
  const { folder, run, batches } = await cloned(saved(llama()), EVERYTHING);
  git(folder, 'add', '--all');
  expect(await run('hook')).toMatchObject({ status: 0, stdout: expect.stringContaining('is an LFS pointer') });
  expect(await run('hook', '--lfs=headers')).toEqual(couldNotRun(/--lfs/));
  expect(batches).toEqual([]);
});

test('HF_HUB_OFFLINE keeps a clone of the Hub from asking it', async () => {
  const { folder, url, batches } = await cloned(saved(llama()));
  const result = await discreetCli(folder, ['--lfs=headers'], { HF_ENDPOINT: url, HF_HUB_OFFLINE: '1' });
  expect([result, batches]).toEqual([couldNotRun('HF_HUB_OFFLINE'), []]);
});
