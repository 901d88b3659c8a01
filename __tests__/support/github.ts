import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterAll } from '@jest/globals';
import { git } from './run.js';

export const REPOSITORY = 'team/models';
export const TOKEN = 'workflow-token';
export const BOT = 'github-actions[bot]';
export const GIT_AUTHORIZATION = `Basic ${btoa(`x-access-token:${TOKEN}`)}`;

const MAX_COMMENT = 65_536;
const STATUSES = { A: 'added', D: 'removed', M: 'modified', R: 'renamed' };

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

function changedFiles(origin, range) {
  const rows = git(origin, 'diff', '--name-status', '--find-renames', range).split('\n').filter(Boolean);
  return rows.map((row) => {
    const [status, ...names] = row.split('\t');
    return { status: STATUSES[status[0]], filename: names.pop(), previous_filename: names.pop() };
  });
}

function page(items, url) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const number = Number(url.searchParams.get('page') ?? 1);
  url.searchParams.set('page', String(number + 1));
  const headers = number * size < items.length ? { link: `<${url}>; rel="next"` } : {};
  return { headers, json: items.slice((number - 1) * size, number * size) };
}

function saveComment(comment, { body }, keep) {
  if (body.length > MAX_COMMENT) return { status: 422, json: { message: 'Body is too long' } };
  keep?.push(comment);
  return { status: keep ? 201 : 200, json: Object.assign(comment, { body }) };
}

function apiRoutes({ origin, comments, login }, url, json) {
  const repository = `/api/v3/repos/${REPOSITORY}`;
  return {
    // GraphQL may name a bot without its suffix, and GET /user is closed to a workflow's token.
    'POST /api/graphql': () => ({ json: { data: { viewer: { login: login.replace('[bot]', '') } } } }),
    [`GET ${repository}/issues/1/comments`]: () => page(comments, url),
    [`POST ${repository}/issues/1/comments`]: () =>
      saveComment({ id: comments.length + 1, user: { login } }, json(), comments),
    [`PATCH ${repository}/issues/comments/(\\d+)`]: (id) => saveComment(comments[id - 1], json()),
    [`GET ${repository}/pulls/1/files`]: () => page(changedFiles(origin, 'main...refs/pull/1/head'), url),
    [`GET ${repository}/compare/(\\w+)\\.{3}(\\w+)`]: (base, head) => {
      const sha = git(origin, 'merge-base', base, head);
      const files = changedFiles(origin, `${sha}..${head}`).slice(0, 300);
      return { json: { status: sha === base ? 'ahead' : 'diverged', merge_base_commit: { sha }, files } };
    },
  };
}

function gitRoutes({ origin, url, objects, unpushed, asked }, input, json) {
  const uploadPack = (type, ...flags) => ({
    headers: { 'content-type': `application/x-git-upload-pack-${type}` },
    bytes: execFileSync('git', ['upload-pack', '--stateless-rpc', ...flags, origin], {
      input,
      env: { ...process.env, GIT_PROTOCOL: 'version=2' },
      stdio: 'pipe',
    }),
  });
  const download = (object) => ({
    ...object,
    actions: { download: { href: `${url}/objects/${object.oid}`, header: { Authorization: GIT_AUTHORIZATION } } },
  });
  function answerFor(object) {
    asked.push(object.oid);
    return unpushed.includes(object.oid) ? { ...object, error: { code: 404, message: TOKEN } } : download(object);
  }
  return {
    [`GET /${REPOSITORY}/info/refs`]: () => uploadPack('advertisement', '--advertise-refs'),
    [`POST /${REPOSITORY}/git-upload-pack`]: () => uploadPack('result'),
    [`POST /${REPOSITORY}.git/info/lfs/objects/batch`]: () => ({ json: { objects: json().objects.map(answerFor) } }),
    'GET /objects/(\\w+)': (oid) => ({ bytes: objects[oid] }),
  };
}

function answer(github, request, input) {
  const url = new URL(request.url, github.url);
  const line = `${request.method} ${url.pathname}`;
  const isApi = url.pathname.startsWith('/api/');
  const json = () => JSON.parse(input);
  github.requests.push(line);
  if (request.headersDistinct.authorization?.join() !== (isApi ? `token ${TOKEN}` : GIT_AUTHORIZATION))
    return { status: 401, json: { message: 'Bad credentials' } };
  const fault = github.fault?.(line);
  if (fault) return fault;
  for (const [pattern, route] of Object.entries(
    isApi ? apiRoutes(github, url, json) : gitRoutes(github, input, json),
  )) {
    const match = new RegExp(`^${pattern}$`).exec(line);
    if (match) return route(...match.slice(1));
  }
  return { status: 404, json: { message: 'Not Found' } };
}

/**
 * A stand-in for GitHub on loopback, with the private git repository `origin` and its pull request 1.
 * Set `fault` to a function from "GET /path" to a reply that is sent in place of the real one.
 * Its LFS server has every object but those in `unpushed`, and `asked` lists the oids that it was asked about.
 */
export async function startGitHub(origin) {
  const github = {
    origin,
    url: '',
    login: BOT,
    comments: [],
    objects: {},
    unpushed: [],
    asked: [],
    requests: [],
    fault: undefined,
  };
  const server = createServer(async (request, response) => {
    const sent = await buffer(request);
    const input = request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
    try {
      const { status = 200, headers, json, bytes = JSON.stringify(json), isDropped } = answer(github, request, input);
      if (isDropped) response.destroy();
      else response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(bytes);
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(github, { url: `http://127.0.0.1:${server.address().port}` });
}
