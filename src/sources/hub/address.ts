import { unescape as percentDecode } from 'node:querystring';
import { CannotRun } from '../../util/errors.js';
import { plainUrl } from '../../util/paths.js';
import { webUrl } from '../http.js';
import { hubEndpoint, isPublicHub } from './account.js';

export interface HubAddress {
  /** The report path: hf://owner/name[@rev][/folder], however the user wrote it. */
  readonly path: string;
  /** The same, up to the folder. */
  readonly prefix: string;
  readonly repository: string;
  readonly revision: string;
}

// A revision has no slash, so that a folder can follow; refs such as refs/pr/7 are the exception.
const REVISION = 'refs/(?:pr|heads|tags|convert)/[^/]+|[^/]+';
const ADDRESS = new RegExp(String.raw`^hf://(\w[\w.-]*/\w[\w.-]*)(?:@(${REVISION}))?(?=/|$)`);
const PAGE = new RegExp(`^/([^/]+/[^/]+)(?:/(?:tree|blob|resolve|raw|blame)/(${REVISION})(/.*)?)?$`);

/** The hf:// form of a URL from the browser. Its login and query may be secret, so no message has them. */
function fromUrl(given: string): string {
  const url = webUrl(given);
  const [page, endpoint] = [url ? plainUrl(url) : 'the URL', hubEndpoint()];
  const site = page.startsWith(`${endpoint}/`) ? endpoint : url && isPublicHub(url) && url.origin;
  if (!site) throw new CannotRun(`${page} is not on the Hugging Face Hub; for another Hub, set HF_ENDPOINT`);
  const [, repository, revision, inside = ''] = PAGE.exec(page.slice(site.length)) ?? [];
  if (!repository)
    throw new CannotRun(`${page} is not the page of a model or of its files; write hf://owner/name[@rev][/folder]`);
  return `hf://${repository}${revision ? `@${revision}` : ''}${percentDecode(inside)}`;
}

export function readHubAddress(given: string): HubAddress {
  const written = given.startsWith('hf://') ? given : fromUrl(given);
  const path = written.replace(/^hf:\/\/models\//, 'hf://').replace(/\/+$/, '');
  const [prefix, repository, revision = 'main'] = ADDRESS.exec(path) ?? [];
  if (!prefix || !repository) throw new CannotRun(`${written} is not of the form hf://owner/name[@rev][/folder]`);
  if (/^(datasets|spaces|kernels|buckets)\//.test(repository))
    throw new CannotRun(`${written} is not a model repository`);
  return { path, prefix, repository, revision: percentDecode(revision) };
}
