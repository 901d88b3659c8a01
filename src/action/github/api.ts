import { context, getOctokit } from '@actions/github';
import { defaults } from '@actions/github/lib/utils';
import { ApiFailure, guardedFetch, malformed, sameOrigin } from './fetch.js';

/** @limit Pages of a list from GitHub's API. If the list of comments is cut off, no comment is written. */
const MAX_PAGES = 100;
/** @limit Milliseconds for a whole list from GitHub's API. */
const MAX_LIST_MS = 60_000;

/** The API of the server that runs the workflow, bound to its repository. */
export function openApi(token: string, timeoutMs?: number) {
  // The toolkit's fetch knows the runner's proxy.
  const request = { fetch: guardedFetch(defaults.request?.fetch, timeoutMs) };
  return { octokit: getOctokit(token, { baseUrl: context.apiUrl, request }), repo: context.repo };
}

export const repositoryUrl = (): string => `${context.serverUrl}/${process.env.GITHUB_REPOSITORY}`;

export type Api = ReturnType<typeof openApi>;

export function listOf<Item>(data: unknown, isItem: (item: unknown) => item is Item): Item[] {
  if (!Array.isArray(data) || !data.every(isItem)) throw malformed();
  return data;
}

/** The whole list, or a failure. Octokit's own paging follows any link, and reads some bad pages as empty. */
export async function allPages<Item>(
  { octokit, repo }: Api,
  path: string,
  isItem: (item: unknown) => item is Item,
): Promise<Item[]> {
  const deadline = Date.now() + MAX_LIST_MS;
  const pages = new Map<string, Item[]>();
  let { url } = octokit.request.endpoint(`GET /repos/{owner}/{repo}/${path}`, { ...repo, per_page: 100 });
  while (!pages.has(url) && pages.size < MAX_PAGES && Date.now() < deadline) {
    const { data, headers } = await octokit.request({ method: 'GET', url });
    pages.set(url, listOf(data, isItem));
    const next = /<([^<>]*)>[^<]*\brel="?next\b/i.exec(headers.link ?? '')?.[1];
    if (next === undefined) return [...pages.values()].flat();
    url = sameOrigin(next, url);
  }
  throw new ApiFailure('the API gave a list whose pages do not end');
}
