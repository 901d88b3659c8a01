import { CannotRun } from '../../base/errors.js';
import { asObject, asString, type JsonObject } from '../../formats/json/json.js';
import { openHttp, Refusal, webUrl } from '../http.js';
import { hubEndpoint, offlineVariable } from '../hub/account.js';
import type { Content, LfsContents, LfsObject } from '../source.js';
import type { Endpoint } from './endpoint.js';

/** GitHub refuses larger batches. */
const BATCH_SIZE = 100;
const MEDIA_TYPE = 'application/vnd.git-lfs+json';

const VOUCH = 'if you trust it, name it as lfs.url in the git config';

function advice({ status, redirected }: Response, host: string, { lfsconfig }: Endpoint): string | undefined {
  if (status === 509) return `the LFS bandwidth of the repository on ${host} is used up`;
  // After a 301 or 302, fetch turns the POST into a GET.
  if (redirected && [404, 405].includes(status)) return `the LFS server on ${host} has moved; correct the remote's URL`;
  if (![401, 403, 404].includes(status)) return undefined;
  const remedy =
    lfsconfig === 'followed'
      ? `a server named by .lfsconfig gets no credentials; ${VOUCH}`
      : 'check the remote and its LFS quota, and give a token for that host or log in with a git credential helper';
  return `the LFS server on ${host} answers HTTP ${status}: ${remedy}`;
}

/** Reads objects through the batch API, by ranges. */
export function openServer(endpoint: Endpoint) {
  const { host, origin } = new URL(endpoint.url);
  const offline = offlineVariable();
  if (offline && origin === new URL(hubEndpoint()).origin)
    throw new CannotRun(`${offline} is set, so nothing is fetched from the Hub; unset it, or leave out --lfs`);
  const http = openHttp();
  let { authorization, logIn, mayBeStale } = endpoint;

  async function askFor(objects: readonly LfsObject[]): Promise<unknown> {
    try {
      const { value } = await http.json({
        url: `${endpoint.url}/objects/batch`,
        what: `the LFS server on ${host}`,
        headers: { accept: MEDIA_TYPE, 'content-type': MEDIA_TYPE, ...(authorization && { authorization }) },
        body: JSON.stringify({ operation: 'download', transfers: ['basic'], objects }),
        explain: (response) => advice(response, host, endpoint),
      });
      return asObject(value)?.objects;
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 401) throw error;
      const credentials = mayBeStale ? undefined : logIn?.();
      if (mayBeStale) mayBeStale = false;
      else if (credentials) logIn = undefined;
      else throw error;
      authorization = credentials;
      return askFor(objects);
    }
  }

  function contentOf({ oid, size }: LfsObject, answer?: JsonObject): Content | 'lost' {
    const what = `LFS object ${oid.slice(0, 12)} from ${host}`;
    const download = asObject(asObject(answer?.actions)?.download);
    const url = webUrl(asString(download?.href) ?? '');
    if (url) {
      const given = (asObject(download?.header) ?? {}) as Record<string, string>;
      const isAuthenticated =
        answer?.authenticated === true || Object.keys(given).some((name) => /^authorization$/i.test(name));
      // A download on another host gets only the headers that the server returned for it.
      const headers = authorization && !isAuthenticated && url.origin === origin ? { ...given, authorization } : given;
      return http.content({ url: url.href, what, headers }, size);
    }
    const code = asObject(answer?.error)?.code;
    if (code !== 404 && code !== 410) {
      const detail = typeof code === 'number' ? ` (error ${code})` : '';
      throw new CannotRun(`cannot read ${what}: the server offers no download${detail}`);
    }
    if (endpoint.lfsconfig !== 'ignored') return 'lost';
    throw new CannotRun(`cannot read ${what}: it is not there, and the server in .lfsconfig is not asked; ${VOUCH}`);
  }

  async function open(objects: readonly LfsObject[]): Promise<LfsContents> {
    const contents: LfsContents = new Map();
    for (let start = 0; start < objects.length; start += BATCH_SIZE) {
      const batch = objects.slice(start, start + BATCH_SIZE);
      const answers = new Map([await askFor(batch)].flat().map((item) => [asObject(item)?.oid, asObject(item)]));
      for (const object of batch) contents.set(object.oid, contentOf(object, answers.get(object.oid)));
    }
    return contents;
  }

  return { open, close: http.close };
}
