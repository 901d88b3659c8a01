import { asObject, asString, type JsonObject } from '../../formats/json/json.js';
import { CannotRun } from '../../util/errors.js';
import { openHttp, proxyHint, Refusal, readTimeout, webUrl } from '../http.js';
import { hubEndpoint, isPublicHub, offlineVariable } from '../hub/account.js';
import type { Content, LfsContents, LfsObject, Presence } from '../source.js';
import type { Endpoint } from './endpoint.js';

/** GitHub refuses larger batches. */
export const BATCH_SIZE = 100;
const MEDIA_TYPE = 'application/vnd.git-lfs+json';
/** Whether objects exist is not worth waiting out a rate limit. */
const MAX_WAIT_SECONDS = 2;
/** A link that expires this soon may not last until its request arrives. */
const EXPIRY_MARGIN_MS = 5000;

const TRUST_ADVICE = 'if you trust it, name it as lfs.url in the git config';

function advice({ status, redirected }: Response, host: string, { lfsconfig }: Endpoint): string | undefined {
  if (status === 509) return `the LFS bandwidth of the repository on ${host} is used up`;
  // After a 301 or 302, fetch turns the POST into a GET.
  if (redirected && [404, 405].includes(status)) return `the LFS server on ${host} has moved; correct the remote's URL`;
  if (![401, 403, 404].includes(status)) return undefined;
  const remedy =
    lfsconfig === 'followed'
      ? `a server named by .lfsconfig gets no credentials; ${TRUST_ADVICE}`
      : 'check the remote and its LFS quota, and give a token for that host or log in with a git credential helper';
  return `the LFS server on ${host} answers HTTP ${status}: ${remedy}`;
}

const downloadIn = (answer?: JsonObject) => asObject(asObject(answer?.actions)?.download);

/** `expires_in` comes first, since it needs no agreement between clocks. */
function expiryOf(answer?: JsonObject): number {
  const { expires_in: seconds, expires_at: date } = downloadIn(answer) ?? {};
  if (typeof seconds === 'number' && seconds !== 0) return Date.now() + seconds * 1000;
  // Servers written in Go give the year 1 for no date.
  const time = Date.parse(asString(date) ?? '');
  return time > 0 ? time : Infinity;
}

/** Reads objects through the batch API, by ranges. */
export function openServer(endpoint: Endpoint) {
  const { host, origin } = new URL(endpoint.url);
  const offline = offlineVariable();
  if (offline && (origin === new URL(hubEndpoint()).origin || isPublicHub(new URL(origin))))
    throw new CannotRun(`${offline} is set, so nothing is fetched from the Hub; unset it, or leave out --lfs`);
  const http = openHttp();
  let { authorization, logIn, mayBeStale } = endpoint;

  async function askFor(objects: readonly LfsObject[], client: typeof http): Promise<unknown> {
    try {
      const { value } = await client.json({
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
      return askFor(objects, client);
    }
  }

  function presenceIn(answer?: JsonObject): Presence {
    if (webUrl(asString(downloadIn(answer)?.href) ?? '')) return 'present';
    const code = asObject(answer?.error)?.code;
    if (code !== 404 && code !== 410)
      return { unknown: `the server offers no download${typeof code === 'number' ? ` (error ${code})` : ''}` };
    if (endpoint.lfsconfig !== 'ignored') return 'missing';
    return { unknown: `it is not there, and the server in .lfsconfig is not asked; ${TRUST_ADVICE}` };
  }

  /** What the server has said so far, by oid. */
  const known = new Map<string, Presence>();

  async function answersFor(objects: readonly LfsObject[], client = http) {
    const answers = new Map<string, JsonObject | undefined>();
    for (let start = 0; start < objects.length; start += BATCH_SIZE) {
      const batch = objects.slice(start, start + BATCH_SIZE);
      const given = new Map([await askFor(batch, client)].flat().map((item) => [asObject(item)?.oid, asObject(item)]));
      for (const { oid } of batch) {
        answers.set(oid, given.get(oid));
        known.set(oid, presenceIn(given.get(oid)));
      }
    }
    return answers;
  }

  const nameOf = ({ oid }: LfsObject): string => `LFS object ${oid.slice(0, 12)} from ${host}`;

  function downloadOf(object: LfsObject, answer?: JsonObject): Content {
    const presence = presenceIn(answer);
    if (presence !== 'present')
      throw new CannotRun(`cannot read ${nameOf(object)}: ${presence === 'missing' ? 'it is gone' : presence.unknown}`);
    const download = downloadIn(answer);
    const url = new URL(String(download?.href));
    const given = (asObject(download?.header) ?? {}) as Record<string, string>;
    const isAuthenticated =
      answer?.authenticated === true || Object.keys(given).some((name) => /^authorization$/i.test(name));
    // A download on another host gets only the headers that the server returned for it.
    const headers = authorization && !isAuthenticated && url.origin === origin ? { ...given, authorization } : given;
    return http.content({ url: url.href, what: nameOf(object), headers }, object.size);
  }

  /** A link that has expired by the time of a read is asked for again. */
  function contentOf(object: LfsObject, first?: JsonObject): Content {
    let [download, expiry] = [downloadOf(object, first), expiryOf(first)];
    return {
      size: object.size,
      async read(start, length) {
        if (Date.now() + EXPIRY_MARGIN_MS > expiry) {
          const answer = (await answersFor([object])).get(object.oid);
          [download, expiry] = [downloadOf(object, answer), expiryOf(answer)];
        }
        return download.read(start, length);
      },
    };
  }

  async function open(objects: readonly LfsObject[]): Promise<LfsContents> {
    const answers = await answersFor(objects);
    const isMissing = (oid: string): boolean => known.get(oid) === 'missing';
    return new Map(
      objects.map((one) => [one.oid, isMissing(one.oid) ? 'missing' : contentOf(one, answers.get(one.oid))]),
    );
  }

  /** Adds the objects to `known`, and downloads none. The limit is on the whole exchange, however it trickles. */
  async function ask(objects: readonly LfsObject[], maxSeconds: number): Promise<void> {
    const seconds = Math.min(maxSeconds, readTimeout());
    const client = openHttp(MAX_WAIT_SECONDS);
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      client.close();
    }, seconds * 1000);
    try {
      await answersFor(objects, client);
    } catch (error) {
      throw isLate ? new CannotRun(`the LFS server on ${host} did not answer in time${proxyHint()}`) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  return { known: known as ReadonlyMap<string, Presence>, open, ask, close: http.close };
}

export type Server = ReturnType<typeof openServer>;
