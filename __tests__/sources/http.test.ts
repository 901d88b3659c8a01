import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { INDEX, llama, shardName } from '../../scripts/checkpoints.js';
import { sendFile, sendJson, serve } from '../../scripts/hub-stand-in.js';
import { openHttp } from '../../src/sources/http.js';
import { read, saved } from '../support/files.js';
import { couldNotRun, hubOf, kept, MODEL, TOKEN } from '../support/servers.js';

const SHARD = shardName(2, 3);
const large = saved(llama({ hidden_size: 4096, intermediate_size: 16384 }));
const isShard = ({ kind, path }) => kind === 'cdn' && path === SHARD;
const isIndex = ({ kind, path }) => kind === 'cache' && path === INDEX;
const isListing = ({ kind }) => kind === 'tree';

/** Runs against a Hub that gives `reply` to the first `times` matching requests. */
async function troubled(matches, reply, times = Infinity, env = {}) {
  let tries = 0;
  function intercept(seen, response) {
    if (!matches(seen) || ++tries > times) return false;
    reply(response, seen);
    return true;
  }
  const hub = await hubOf(large, { intercept });
  const result = await hub.run([MODEL, '--format=json'], { HF_TOKEN: TOKEN, ...env });
  return { result, tries, hub };
}

const answer = (status, headers) => (response) => response.writeHead(status, headers).end(TOKEN);
const range = (response) => response.writeHead(206, { 'content-range': 'bytes 0-99999/*' });
const drop = (response) => response.destroy();
const dropMidway = (response) => range(response).write('start', () => response.destroy());
const stall = (response) => range(response).write('start');

test.each([
  ['503', isListing, answer(503)],
  ['429 with no wait given', isShard, answer(429)],
  ['429 with requests left in the window', isListing, answer(429, { ratelimit: '"api";r=497;t=280' })],
  ['a dropped connection', isIndex, drop],
  ['a body that breaks off', isShard, dropMidway],
])('%s is tried again', async (_, matches, reply) => {
  expect(await troubled(matches, reply, 1)).toMatchObject({ result: { status: 0 }, tries: 2 });
});

test.each([
  ['500', isShard, answer(500), /model-00002.*answers HTTP 500; tried 4 times/],
  ['429', isListing, answer(429, { 'retry-after': '0' }), /file list.*rate limit is reached/],
  ['a dropped connection', isShard, drop, /connection failed \([A-Z_]+\)/],
  ['half an index', isIndex, (response) => response.end(read(large, INDEX).slice(0, 99)), /ended early/],
  ['half a header', isShard, (response) => range(response).end('start'), /ended early/],
])('%s that lasts is exit 2, not a finding', async (_, matches, reply, message) => {
  expect(await troubled(matches, reply)).toMatchObject({ result: couldNotRun(message), tries: 4 });
});

test.each([
  ['a stalled body', isShard, stall],
  ['no answer at all', isListing, () => {}],
])('%s times out', async (_, matches, reply) => {
  const { result } = await troubled(matches, reply, Infinity, { SHARD_LINT_TIMEOUT: '0.5' });
  expect(result).toEqual(couldNotRun(/silent for 0.5 s/));
});

test('a failed connection names a proxy that is set, but not its address', async () => {
  const { result } = await troubled(isListing, drop, Infinity, { HTTPS_PROXY: `http://me:${TOKEN}@127.0.0.1:1` });
  expect(result).toEqual(couldNotRun(/HTTPS_PROXY is set, but .*NODE_USE_ENV_PROXY=1/));
});

test('a closed port and a redirect loop are named', async () => {
  const hub = await hubOf(large);
  await hub.close();
  const [closed, loop] = await Promise.all([
    hub.run(),
    troubled(isShard, (response, { url }) => response.writeHead(302, { location: url }).end()),
  ]);
  expect(closed).toEqual(couldNotRun(/ECONNREFUSED/));
  expect(loop.result).toEqual(couldNotRun(/redirect count exceeded/));
});

test.each([
  ['a listed file that is not there', isShard, answer(404), /answers HTTP 404/],
  ['an expired signature', isShard, answer(403), /model-00002.*answers HTTP 403/],
  ['another range', isShard, answer(206, { 'content-range': 'bytes 8-99/*' }), /another range/],
  ['a page in place of the index', isIndex, (response) => response.end('<p>'.repeat(9999)), /more than was asked/],
  ['Retry-After in seconds', isShard, answer(503, { 'retry-after': '900' }), /try again in 900 s/],
  ['Retry-After as a date', isShard, answer(429, { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }), /in \d{9,} s/],
  [
    'RateLimit beside an empty Retry-After',
    isListing,
    answer(429, { 'retry-after': '', ratelimit: 't=90' }),
    /in 90 s/,
  ],
  ['a 404 for a listed file', isShard, answer(404), /cannot read .*safetensors.*HTTP 404/],
  ['RateLimit', isListing, answer(429, { ratelimit: '"api";r=0;t=280' }), /rate limit.*try again in 280 s/],
  [
    'X-RateLimit-Reset',
    isListing,
    answer(403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '4102444800' }),
    /rate limit.*in \d{9,} s/,
  ],
])('%s ends the run at once', async (_, matches, reply, message) => {
  expect(await troubled(matches, reply)).toMatchObject({ result: couldNotRun(message), tries: 1 });
});

test.each([{ 'retry-after': '3' }, { ratelimit: '"api";r=0;t=3' }])('%j is waited out', async (headers) => {
  // The limit outlasts all the tries of a client that waits by its own measure.
  let liftsAt = 0;
  function intercept(_, response) {
    liftsAt ||= Date.now() + 2900;
    return Date.now() < liftsAt && response.writeHead(429, headers).end();
  }
  const hub = await hubOf(large, { intercept });
  expect((await hub.run()).status).toBe(0);
  expect(hub.seen('revision')).toHaveLength(2);
});

test.each(['0', 'Thu, 01 Jan 1970 00:00:00 GMT'])('Retry-After: %s leaves the back-off on', async (after) => {
  // Tries that follow at once would all be spent before the limit lifts.
  let liftsAt = 0;
  function intercept(_, response) {
    liftsAt ||= Date.now() + 700;
    return Date.now() < liftsAt && response.writeHead(429, { 'retry-after': after }).end();
  }
  expect((await (await hubOf(large, { intercept })).run()).status).toBe(0);
});

test('a wait that one request is asked for holds back the next', async () => {
  const statuses = [];
  let liftsAt = 0;
  const { url } = await kept(
    serve((_, response) => {
      liftsAt ||= Date.now() + 1900;
      if (Date.now() < liftsAt) response.writeHead(429, { 'retry-after': '2' }).end();
      else sendJson(response, {});
      statuses.push(response.statusCode);
    }),
  );
  const http = openHttp();
  const first = http.json({ url, what: 'first' });
  while (!statuses.length) await sleep(50);
  await sleep(500);
  await Promise.all([first, http.json({ url, what: 'second' })]);
  expect(statuses).toEqual([429, 200, 200]);
});

test('a server that ignores Range is cut off', async () => {
  const { result, tries, hub } = await troubled(isShard, (response) => sendFile(response, join(large, SHARD)));
  expect([result, tries]).toEqual([couldNotRun(/ignores Range.*cut off/), 1]);
  // The shard has over 600 MB; socket buffers take a few.
  expect(hub.bytesSent()).toBeLessThan(50_000_000);
});

test('shards are read side by side, 16 at most', async () => {
  let [open, most] = [0, 0];
  async function intercept({ kind }) {
    if (kind !== 'cdn') return;
    most = Math.max(most, ++open);
    await sleep(300);
    open--;
  }
  const hub = await hubOf(saved(llama(), { shards: 39 }), { intercept });
  expect((await hub.run()).status).toBe(0);
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(16);
});
