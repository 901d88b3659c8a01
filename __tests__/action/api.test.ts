import { context } from '@actions/github';
import { describe, expect, test } from '@jest/globals';
import { serve } from '../../scripts/hub-stand-in.js';
import { openApi } from '../../src/action/github/api.js';
import { pullRequestPaths, pushedPaths } from '../../src/action/github/changed-files.js';
import { keepComment } from '../../src/action/github/comment.js';
import { action, hosted, loseShard, pullRequest } from '../support/action.js';
import { withEnvironment } from '../support/environment.js';
import { BOT, REPOSITORY, TOKEN } from '../support/github.js';
import { kept } from '../support/servers.js';

const JSON_TYPE = { 'content-type': 'application/json' };
const next = (url) => ({ ...JSON_TYPE, link: `<${url}>; rel="next"` });

/** A server that records its requests. */
async function recording(answer) {
  const requests = [];
  const { url } = await kept(
    serve((request, response) => {
      requests.push(`${request.method} ${request.url}`);
      return answer(response, request, requests.length);
    }),
  );
  return { url, requests };
}

const bystander = () => recording((response) => response.writeHead(200, JSON_TYPE).end('[]'));

async function apiOf(answer, timeoutMs = undefined) {
  const { url, requests } = await recording(answer);
  const api = await withEnvironment({ GITHUB_API_URL: url, GITHUB_REPOSITORY: REPOSITORY }, () => {
    Object.assign(context, new context.constructor());
    return openApi(TOKEN, timeoutMs);
  });
  return { api, requests };
}

/** Neither list may be taken for whole, and nothing may be written. */
async function expectRefused(answer, cause, timeoutMs = undefined) {
  const { api, requests } = await apiOf(answer, timeoutMs);
  await expect(keepComment(api, 1, 'marker', 'text', true)).rejects.toThrow(cause);
  expect(await pullRequestPaths(api, 1)).toBeUndefined();
  expect(await pushedPaths(api, 'a', 'b')).toBeUndefined();
  expect(requests.filter((line) => !line.startsWith('GET'))).toEqual([]);
  return requests;
}

describe('another origin gets no request', () => {
  test.each([
    ['a link', (url) => [200, next(url)]],
    ['a link with no scheme', (url) => [200, next(url.replace('http:', ''))]],
    ['a redirect', (url) => [307, { location: url }]],
  ])('through %s', async (_, reply) => {
    const other = await bystander();
    await expectRefused((response) => response.writeHead(...reply(other.url)).end('[]'), 'another origin');
    expect(other.requests).toEqual([]);
  });

  test('through a redirect of git', async () => {
    const [github, other] = [await hosted(), await bystander()];
    const location = `${other.url}/${REPOSITORY}/info/refs?service=git-upload-pack`;
    github.fault = (line) => line.endsWith('/info/refs') && { status: 302, headers: { location }, bytes: '' };
    const event = pullRequest(github, (root) => loseShard(root, 'good'));
    expect((await action(github, event)).linted).toEqual({ good: 'failed' });
    expect(other.requests).toEqual([]);
  });
});

test('redirects and links within the origin are followed', async () => {
  const { api, requests } = await apiOf((response, { method, url, headers }) => {
    if (headers.authorization !== `token ${TOKEN}`) return response.writeHead(401).end();
    if (url.startsWith('/repos/')) return response.writeHead(307, { location: '/renamed' }).end();
    if (method === 'GET' && url === '/renamed') return response.writeHead(200, next('/last')).end('[]');
    return response.writeHead(200, JSON_TYPE).end(JSON.stringify([{ id: 7, body: 'marker', user: { login: BOT } }]));
  });
  await keepComment(api, 1, 'marker', 'text', true);
  expect(requests.slice(-2)).toEqual([`PATCH /repos/${REPOSITORY}/issues/comments/7`, 'PATCH /renamed']);
});

test.each([
  ['itself', (url) => url, 3],
  ['a page before it', (url) => (url === '/a' ? '/b' : '/a'), 7],
  ['ever new pages', (_, number) => `/${number}`, 201],
])('a list that links to %s ends', async (_, target, total) => {
  const answer = (response, { url, headers }, number) =>
    response.writeHead(200, next(`http://${headers.host}${target(url, number)}`)).end('[]');
  expect(await expectRefused(answer, 'pages do not end')).toHaveLength(total);
});

test('a redirect to itself ends', () =>
  expectRefused((response, { url }) => response.writeHead(301, { location: url }).end(), 'redirected too often'));

test.each([
  ['headers', () => {}],
  ['body', (response) => response.writeHead(200, JSON_TYPE).write('[')],
])('a list that stalls in its %s is not empty', (_, answer) => expectRefused(answer, 'in time', 50));

test('a list that breaks off is not empty', () =>
  expectRefused((response) => response.writeHead(200, JSON_TYPE).write('[]', () => response.destroy()), 'closed'));

test.each([
  [200, ''],
  [200, 'null'],
  [200, '{}'],
  [200, '{"total_count":0,"items":[]}'],
  [200, '{"status":"ahead","files":[{}]}'],
  [200, '<html>'],
  [200, '[null]'],
  [200, '[{"body":"a"}]'],
  [204, ''],
  [409, '{}'],
])('%i with %j is no list', (status, body) =>
  expectRefused((response) => response.writeHead(status, JSON_TYPE).end(body), /malformed|HTTP 409/),
);

test.each([
  [/^GET.*comments/, { status: 500, json: { message: `echo ${TOKEN}` } }],
  [/^GET.*comments/, { status: 403, json: { message: `rate limit, echo ${TOKEN}` } }],
  [/^GET.*comments/, { bytes: `echo ${TOKEN}` }],
  [/^GET.*comments/, { headers: { link: `<http://[echo ${TOKEN}>; rel="next"` }, json: [] }],
  [/^POST.*comments/, { status: 422, json: { message: 'Invalid', errors: [`echo ${TOKEN}`] } }],
])('what the API says to %s is not printed: %j', async (requests, reply) => {
  const github = await hosted();
  github.fault = (line) => requests.test(line) && reply;
  const event = pullRequest(github, (root) => loseShard(root, 'good'));
  const { status, stdout, summary } = await action(github, event);
  expect([status, github.comments]).toEqual([1, []]);
  expect(stdout).toContain('The comment could not be written');
  expect(stdout + summary).not.toContain('echo');
});
