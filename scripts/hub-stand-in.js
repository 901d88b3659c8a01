// A Hugging Face Hub on loopback, for the tests and the benchmark. It serves a folder as the repository org/model.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, sep } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

export const REPOSITORY = 'org/model';
/** In every download URL, as a CDN's signature is. */
export const SIGNATURE = 'signed-for-one-hour';

const ROUTE = /^\/(?:api\/models\/)?([^/]+\/[^/]+)\/(revision|tree|resolve)\/([^/]+)\/?(.*)$/;

const hashOf = (algorithm, text) => createHash(algorithm).update(text).digest('hex');
const isInLfs = (path, size) => /\.(safetensors|bin|gguf|pth?|ckpt)$/.test(path) || size > 10_000_000;

/** A loopback server that counts the bytes it sends, response headers included. */
export async function serve(handle) {
  const sockets = [];
  const server = createServer(handle).on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    bytesSent: () => sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0),
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

export const sendJson = (response, value, headers = {}) =>
  response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));

/** Streams the range, or the whole file, so a huge sparse file costs only what the client takes. */
export function sendFile(response, path, range) {
  const { size } = statSync(path);
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(range ?? '') ?? [];
  const [start, end] = [Number(first ?? 0), Math.min(Number(last || size), size - 1)];
  if (start > end) return response.writeHead(first ? 416 : 200).end();
  response.writeHead(first ? 206 : 200, {
    'content-length': end - start + 1,
    ...(first && { 'content-range': `bytes ${start}-${end}/${size}` }),
  });
  return pipeline(createReadStream(path, { start, end }), response, () => {});
}

function snapshotOf(name, folder) {
  const commit = hashOf('sha1', name);
  const entries = readdirSync(folder, { recursive: true })
    .sort()
    .map((file) => {
      const [path, stats] = [file.replaceAll(sep, '/'), statSync(join(folder, file))];
      const { size } = stats;
      const oid = hashOf('sha1', path);
      if (stats.isDirectory()) return { type: 'directory', oid, size: 0, path };
      // For a large file, of the name: a hash of the content would read every byte of a sparse file.
      const hashed = size < 1_000_000 ? readFileSync(join(folder, file)) : commit + path;
      const lfs = { oid: hashOf('sha256', hashed), size, pointerSize: 135 };
      return { type: 'file', oid, size, path, ...(isInLfs(path, size) && { lfs }) };
    });
  return { name, folder, commit, entries };
}

/**
 * Options: `delayMs` before each answer; `pageSize` of the listing; `revisions`, further folders by name;
 * `token`, which makes the repository private or, with `isGated`, gated; and `intercept(seen, response)`,
 * which answers in the Hub's place by returning something truthy.
 *
 * `requests` holds each request as `seen`: { kind, path, url, headers }. Its kind is revision, tree or resolve,
 * then cache for the small file that a relative redirect leads to, or cdn for weights, on a second port.
 */
export async function startHub(folder, options = {}) {
  const { delayMs = 0, pageSize = 1000, revisions = {}, token, isGated = false, intercept } = options;
  const snapshots = Object.entries({ main: folder, ...revisions }).map(([name, files]) => snapshotOf(name, files));
  const requests = [];

  function refusalOf({ kind, headers: { authorization } }, repository) {
    const isKnown = repository === REPOSITORY;
    if (kind === 'cdn' || (isKnown && (!token || authorization === `Bearer ${token}`))) return undefined;
    // Anyone may list a gated repository.
    if (isKnown && isGated) return kind === 'resolve' ? [authorization ? 403 : 401, 'GatedRepo'] : undefined;
    return [authorization ? 404 : 401, 'RepoNotFound'];
  }

  function sendPage(response, { entries }, url, path) {
    const below = entries.filter((entry) => entry.path.startsWith(path && `${path}/`));
    const shown = below.filter(
      (entry) => url.searchParams.has('recursive') || !entry.path.includes('/', path.length + 1),
    );
    const start = Number(url.searchParams.get('cursor'));
    url.searchParams.set('cursor', start + pageSize);
    const link = start + pageSize < shown.length ? { link: `<${url}>; rel="next"` } : {};
    return sendJson(response, shown.slice(start, start + pageSize), link);
  }

  async function answer({ url: target, headers }, response) {
    const url = new URL(target, `http://${headers.host}`);
    const [, repository, route, revision, path] = (ROUTE.exec(url.pathname) ?? []).map(decodeURIComponent);
    const seen = { kind: url.searchParams.get('from') ?? route, path, url: url.href, headers };
    requests.push(seen);
    if (delayMs) await sleep(delayMs);
    if (await intercept?.(seen, response)) return undefined;
    const refuse = (status, code) => response.writeHead(status, { 'x-error-code': code }).end('{"error":"refused"}');
    const refusal = refusalOf(seen, repository);
    if (refusal) return refuse(...refusal);
    const snapshot = snapshots.find(({ name, commit }) => revision === name || revision === commit);
    if (!snapshot) return refuse(404, 'RevisionNotFound');
    if (route === 'revision') return sendJson(response, { id: REPOSITORY, sha: snapshot.commit });
    const entry = snapshot.entries.find((listed) => listed.path === path);
    if (path && entry?.type !== (route === 'tree' ? 'directory' : 'file')) return refuse(404, 'EntryNotFound');
    if (route === 'tree') return sendPage(response, snapshot, url, path);
    if (seen.kind !== 'resolve') return sendFile(response, join(snapshot.folder, path), headers.range);
    const location = entry?.lfs
      ? `${cdn.url}${url.pathname}?from=cdn&signature=${SIGNATURE}`
      : `${url.pathname}?from=cache`;
    return response.writeHead(entry?.lfs ? 302 : 307, { location, 'x-repo-commit': snapshot.commit }).end();
  }

  const [hub, cdn] = await Promise.all([serve(answer), serve(answer)]);
  return {
    url: hub.url,
    cdnUrl: cdn.url,
    requests,
    bytesSent: () => hub.bytesSent() + cdn.bytesSent(),
    close: () => Promise.all([hub.close(), cdn.close()]),
  };
}
