import { posix } from 'node:path';
import { CannotRun } from '../../base/errors.js';
import { asObject, asString } from '../../formats/json/json.js';
import { type Http, openHttp, type Request, webUrl } from '../http.js';
import { EMPTY_LISTING, listingsOf } from '../listings.js';
import type { Source } from '../source.js';
import { hubEndpoint, hubToken, isHubOffline } from './account.js';

interface HubAddress {
  /** As the user wrote it, up to the folder. */
  readonly prefix: string;
  readonly repository: string;
  readonly revision: string;
}

type RequestFor = (url: string, what: string) => Request;

// A revision has no slash, so that a folder can follow; refs such as refs/pr/7 are the exception.
const ADDRESS = /^hf:\/\/(\w[\w.-]*\/\w[\w.-]*)(?:@(refs\/(?:pr|heads|tags|convert)\/[^/]+|[^/]+))?(?=\/|$)/;
/** The Hub advises under 100,000 files, which is 100 pages. */
const MOST_PAGES = 1000;

export function readHubAddress(path: string): HubAddress {
  const [prefix, repository, revision = 'main'] = ADDRESS.exec(path) ?? [];
  if (!prefix || !repository) throw new CannotRun(`${path} is not of the form hf://owner/name[@rev][/folder]`);
  if (/^(datasets|spaces)\//.test(repository)) throw new CannotRun(`${path} is not a model repository`);
  return { prefix, repository, revision: revision.replace(/%2f/gi, '/') };
}

function advice(
  { status, headers }: Response,
  { repository, revision }: HubAddress,
  hasToken: boolean,
): string | undefined {
  const code = headers.get('x-error-code');
  const logIn = 'set HF_TOKEN, or run `hf auth login`';
  if (code === 'GatedRepo') {
    return `${repository} is gated: accept its terms at ${hubEndpoint()}/${repository}, and ${hasToken ? 'check that your token may read gated repositories' : logIn}`;
  }
  if (code === 'RevisionNotFound')
    return `${repository} has no revision ${revision}; a pull request is written @refs/pr/N, and a slash in a branch name %2F`;
  if (code === 'EntryNotFound' || ![401, 403, 404].includes(status)) return undefined;
  if (!hasToken) return `${repository} is private, gated or does not exist: check the name, and ${logIn}`;
  if (status === 401)
    return `the Hub refuses your token for ${repository}: check the name, and that the token is still valid`;
  if (status === 403)
    return `your token has no access to ${repository}: ask for access, or use a token that may read it`;
  return `${repository} does not exist, or is private and your token cannot see it: check the name`;
}

const isSize = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;
const isPlainPath = (path: string): boolean => path.length < 4096 && !/(^|\/)\.{0,2}(\/|$)|[\ud800-\udfff]/u.test(path);

/** A listing that is read only in part would show sound shards as missing, so any doubt about it ends the run. */
async function listFiles(http: Http, requestFor: RequestFor, firstPage: string, what: string) {
  const files = new Map<string, { size: number; oid?: string }>();
  const invalid = (why: string) => new CannotRun(`cannot read ${what}: ${why}`);
  const pages = new Set([firstPage]);
  for (const page of pages) {
    const { value, headers } = await http.json(requestFor(page, what));
    if (!Array.isArray(value)) throw invalid('the answer is not a list');
    for (const entry of value) {
      const { type, path, size, lfs } = asObject(entry) ?? {};
      if (type === 'directory') continue;
      const bytes = asObject(lfs)?.size ?? size;
      if (typeof path !== 'string' || !isPlainPath(path) || !isSize(bytes))
        throw invalid('an entry has no valid path and size');
      files.set(path, { size: bytes, oid: asString(asObject(lfs)?.oid) });
    }
    const link = /<([^>]*)>[^,]*rel="?next\b/.exec(headers.get('link') ?? '')?.[1];
    if (link === undefined) break;
    const next = webUrl(link, page)?.href;
    if (!next) throw invalid('the link to its next page is not valid');
    if (pages.has(next) || pages.size === MOST_PAGES) throw invalid('its pages never end');
    pages.add(next);
  }
  return files;
}

/** One commit of a model repository. The revision is resolved once, so a push during the run changes nothing. */
export async function openHub(address: HubAddress): Promise<Source> {
  const { prefix, repository, revision } = address;
  if (isHubOffline()) {
    throw new CannotRun(
      `HF_HUB_OFFLINE is set, so ${prefix} cannot be read; unset it, or name the snapshot folder in the Hub cache`,
    );
  }
  const [endpoint, token, http] = [hubEndpoint(), hubToken(), openHttp()];
  const isHub = (url: string): boolean => webUrl(url)?.origin === new URL(endpoint).origin;
  const requestFor: RequestFor = (url, what) => ({
    url,
    what,
    headers: token && isHub(url) ? { authorization: `Bearer ${token}` } : undefined,
    // Once the revision is resolved, a 404 is not about the repository.
    explain: (response) =>
      isHub(response.url) && (what === prefix || response.status !== 404)
        ? advice(response, address, token !== undefined)
        : undefined,
  });
  const api = `${endpoint}/api/models/${repository}`;
  const { value } = await http.json(requestFor(`${api}/revision/${encodeURIComponent(revision)}`, prefix));
  const commit = asString(asObject(value)?.sha) ?? '';
  if (!/^\w+$/.test(commit)) throw new CannotRun(`cannot read ${prefix}: the server names no commit for ${revision}`);
  const files = await listFiles(http, requestFor, `${api}/tree/${commit}?recursive=true`, `the file list of ${prefix}`);
  const listings = listingsOf(files.keys());
  // An index may spell a shard ./name, which a file system takes too.
  const inside = (path: string): string => posix.normalize(`.${path.slice(prefix.length)}`).replace(/\/$/, '');
  return {
    list: async (folder) => listings.get(inside(folder)) ?? EMPTY_LISTING,
    async open(path) {
      const file = files.get(inside(path));
      if (!file) return { kind: listings.has(inside(path)) ? 'folder' : 'absent' };
      const url = `${endpoint}/${repository}/resolve/${commit}/${inside(path).split('/').map(encodeURIComponent).join('/')}`;
      return { kind: 'file', oid: file.oid, ...http.content(requestFor(url, path), file.size) };
    },
    close: http.close,
  };
}
