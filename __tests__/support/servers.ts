import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, expect } from '@jest/globals';
import { pointerText } from '../../scripts/checkpoints.js';
import { SIGNATURE, sendFile, sendJson, serve, startHub } from '../../scripts/hub-stand-in.js';
// Loaded ahead, because jest fails when runs side by side import a module for the first time.
import '../../src/cli/lint.js';
import '../../src/sources/hub/hub.js';
import { scratch, write } from './files.js';
import { cli } from './run.js';

export const TOKEN = 'our-secret-token';
export const MODEL = 'hf://org/model';

const started = [];
afterAll(() => Promise.all(started.map((server) => server.close())));

/** The server, which stops when the test file ends. */
export async function kept(starting) {
  const server = await starting;
  started.push(server);
  return server;
}

/** Runs the command, and fails if it prints a token or a signed URL. */
export async function discreetCli(cwd, args, env = {}) {
  const result = await cli(cwd, args, env);
  const output = result.stdout + result.stderr;
  if ([TOKEN, SIGNATURE, btoa(`x-access-token:${TOKEN}`)].some((secret) => output.includes(secret)))
    throw new Error(`a secret is in the output: ${output}`);
  return result;
}

/** The result of a run that gave no verdict, for `toEqual`. */
export const couldNotRun = (message) => ({ status: 2, stdout: '', stderr: expect.stringMatching(message) });

/** A Hub that serves the folder, and `run`, the command pointed at it. */
export async function hubOf(folder, options = {}) {
  const hub = await kept(startHub(folder, options));
  return {
    ...hub,
    run: (args = [MODEL], env = {}) => discreetCli(scratch(), args, { HF_ENDPOINT: hub.url, ...env }),
    seen: (kind) => hub.requests.filter((request) => request.kind === kind),
  };
}

/** Replaces the matching files by LFS pointers. Returns a folder of their objects, laid out as git-lfs does. */
export function toPointers(folder, match = /\.safetensors$/, store = scratch()) {
  for (const name of readdirSync(folder).filter((file) => match.test(file))) {
    const bytes = readFileSync(join(folder, name));
    const oid = createHash('sha256').update(bytes).digest('hex');
    write(store, objectPath(oid), bytes);
    write(folder, name, pointerText(oid, bytes.length));
  }
  return store;
}

export const objectPath = (oid) => `objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;

/**
 * An LFS batch API over a store, with its downloads on a second port. With `login` ("user:password") it is private,
 * and with an empty one it refuses all credentials. The API's own port serves objects too, by their path.
 * `status` refuses every batch, and `answerFor(object)` may replace the answer for an object.
 */
export async function lfsServerOf(store, { login, status, answerFor } = {}) {
  const [batches, downloads] = [[], []];
  const storage = await kept(
    serve(({ url, headers }, response) => {
      downloads.push({ url, headers });
      if (headers['x-ticket'] !== SIGNATURE) return response.writeHead(403).end();
      return sendFile(response, join(store, url.split('?')[0]), headers.range);
    }),
  );
  function answer({ oid, size }) {
    if (!statSync(join(store, objectPath(oid)), { throwIfNoEntry: false })) return { error: { code: 404 } };
    const href = `${storage.url}/${objectPath(oid)}?signature=${SIGNATURE}`;
    return { size, actions: { download: { href, header: { 'x-ticket': SIGNATURE } } } };
  }
  const api = await kept(
    serve(async (request, response) => {
      const { url, headers } = request;
      if (request.method === 'GET') {
        downloads.push({ url, headers });
        return sendFile(response, join(store, url), headers.range);
      }
      const { operation, objects } = await json(request);
      const given = headers.authorization && atob(headers.authorization.replace('Basic ', ''));
      batches.push({ url, login: given, objects });
      if (status) return response.writeHead(status).end();
      if (login !== undefined && (given ?? '') !== login) return response.writeHead(401).end();
      if (operation !== 'download' || headers.accept !== 'application/vnd.git-lfs+json')
        return response.writeHead(406).end();
      if (objects.length > 100) return response.writeHead(413).end();
      const answers = objects.map((object) => ({ oid: object.oid, ...(answerFor?.(object) ?? answer(object)) }));
      return sendJson(response, { objects: answers.reverse() });
    }),
  );
  return { url: api.url, batches, downloads, logins: () => batches.map((batch) => batch.login) };
}
