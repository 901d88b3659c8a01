import { CannotRun } from '../../base/errors.js';
import { asObject, asString, type JsonObject } from '../../formats/json/json.js';
import { openHttp, Refusal, webUrl } from '../http.js';
import { hubEndpoint, isHubOffline } from '../hub/account.js';
import type { Content, LfsContents, LfsObject } from '../source.js';
import type { Endpoint } from './endpoint.js';

/** GitHub refuses larger batches. */
const BATCH_SIZE = 100;
const MEDIA_TYPE = 'application/vnd.git-lfs+json';

const VOUCH = 'if you trust it, name it with `git config lfs.url URL`';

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
  if (isHubOffline() && origin === new URL(hubEndpoint()).origin)
    throw new CannotRun('HF_HUB_OFFLINE is set, so nothing is fetched from the Hub; unset it, or leave out --lfs');
  const http = openHttp();
  let { authorization, logIn } = endpoint;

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
      const credentials = error instanceof Refusal && error.status === 401 ? logIn?.() : undefined;
      if (!credentials) throw error;
      [authorization, logIn] = [credentials, undefined];
      return askFor(objects);
    }
  }

  function contentOf({ oid, size }: LfsObject, answer?: JsonObject): Content | 'lost' {
    const what = `LFS object ${oid.slice(0, 12)} from ${host}`;
    const download = asObject(asObject(answer?.actions)?.download);
    const url = webUrl(asString(download?.href) ?? '')?.href;
    // The download may be on another host, so it gets only the headers that the server returned for it.
    if (url) return http.content({ url, what, headers: asObject(download?.header) as Record<string, string> }, size);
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
      const answers = new Map([await askFor(batch)].flat().map((own) => [asObject(own)?.oid, asObject(own)]));
      for (const object of batch) contents.set(object.oid, contentOf(object, answers.get(object.oid)));
    }
    return contents;
  }

  return { open, close: http.close };
}
