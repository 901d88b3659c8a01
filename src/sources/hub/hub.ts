import { posix } from 'node:path';
import { asObject, asString } from '../../formats/json/json.js';
import { CannotRun } from '../../util/errors.js';
import { webUrl } from '../http.js';
import { EMPTY_LISTING, listingsOf } from '../listings.js';
import type { Source } from '../source.js';
import { hubEndpoint, offlineVariable } from './account.js';
import type { HubAddress } from './address.js';
import { type HubClient, openHubClient } from './client.js';

export { readHubAddress } from './address.js';

/** The Hub advises under 100,000 files, which is 100 pages. */
const MAX_PAGES = 1000;

const isSize = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;
const isPlainPath = (path: string): boolean => path.length < 4096 && !/(^|\/)\.{0,2}(\/|$)|[\ud800-\udfff]/u.test(path);

/** A listing that is read only in part would show sound shards as missing, so any doubt about it ends the run. */
async function listFiles(client: HubClient, firstPage: string, what: string) {
  const files = new Map<string, { size: number; oid?: string }>();
  const invalid = (why: string) => new CannotRun(`cannot read ${what}: ${why}`);
  const pages = new Set([firstPage]);
  for (const page of pages) {
    const { value, headers } = await client.json(page, what);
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
    if (pages.has(next) || pages.size === MAX_PAGES) throw invalid('its pages never end');
    pages.add(next);
  }
  return files;
}

/** One commit of a model repository. The revision is resolved once, so a push during the run changes nothing. */
export async function openHub(address: HubAddress): Promise<Source> {
  const { prefix, repository, revision } = address;
  const offline = offlineVariable();
  if (offline) {
    throw new CannotRun(
      `${offline} is set, so ${prefix} cannot be read; unset it, or name the snapshot folder in the Hub cache`,
    );
  }
  const [endpoint, client] = [hubEndpoint(), openHubClient(address)];
  const api = `${endpoint}/api/models/${repository}`;
  const { value } = await client.json(`${api}/revision/${encodeURIComponent(revision)}`, prefix);
  const commit = asString(asObject(value)?.sha) ?? '';
  if (!/^\w+$/.test(commit)) throw new CannotRun(`cannot read ${prefix}: the server names no commit for ${revision}`);
  const files = await listFiles(client, `${api}/tree/${commit}?recursive=true`, `the file list of ${prefix}`);
  const listings = listingsOf(files.keys());
  // An index may spell a shard ./name, which a file system takes too.
  const inside = (path: string): string => posix.normalize(`.${path.slice(prefix.length)}`).replace(/\/$/, '');
  return {
    list: async (folder) => listings.get(inside(folder)) ?? EMPTY_LISTING,
    async open(path) {
      const file = files.get(inside(path));
      if (!file) return { kind: listings.has(inside(path)) ? 'folder' : 'absent' };
      const url = `${endpoint}/${repository}/resolve/${commit}/${inside(path).split('/').map(encodeURIComponent).join('/')}`;
      return { kind: 'file', oid: file.oid, ...client.content(url, path, file.size) };
    },
    close: client.close,
  };
}
