import { codeOf } from '../../util/errors.js';

/** @limit Milliseconds for one request to GitHub's API. */
const TIMEOUT_MS = 15_000;
const MAX_REDIRECTS = 5;
/** A page of the longest comments is under half of this. */
const MAX_BODY_BYTES = 64_000_000;
const REDIRECTS = [301, 302, 307, 308];

/** Its message is all our own words, because a server's may echo the token. */
export class ApiFailure extends Error {}

export const malformed = (): ApiFailure => new ApiFailure('the API gave a malformed answer');

/** Resolves a link or a redirect, which the token may follow only within the API's origin. */
export function sameOrigin(target: string, from: string): string {
  if (!URL.canParse(target, from)) throw malformed();
  const url = new URL(target, from);
  if (url.origin !== new URL(from).origin) throw new ApiFailure('the API pointed to another origin');
  return url.href;
}

async function bodyOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new ApiFailure('the API gave an answer that is too long');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function refusal({ status, headers }: Response, body: string): ApiFailure {
  const isLimit = headers.get('x-ratelimit-remaining') === '0' || /rate limit/i.test(body);
  if (status === 429 || (status === 403 && isLimit)) return new ApiFailure(`HTTP ${status}, a rate limit`);
  return new ApiFailure(
    status === 403
      ? 'the token is read-only, as on a pull request from a fork, or lacks pull-requests: write'
      : `HTTP ${status}`,
  );
}

async function follow(send: typeof fetch, first: string, init: RequestInit): Promise<Response> {
  let url = first;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const response = await send(url, { ...init, redirect: 'manual' });
    // Octokit would take a body that breaks off for an empty one.
    const body = await bodyOf(response);
    const link = response.headers.get('link') ?? '';
    if (response.ok) return new Response(body, { headers: { 'content-type': 'application/json', link } });
    const location = REDIRECTS.includes(response.status) && response.headers.get('location');
    if (!location) throw refusal(response, body);
    url = sameOrigin(location, url);
  }
  throw new ApiFailure('the API redirected too often');
}

/** A fetch for Octokit that stays on one origin, ends in time, and fails only with an `ApiFailure`. */
export const guardedFetch =
  (send: typeof fetch, timeoutMs = TIMEOUT_MS) =>
  async (url: string, init: RequestInit): Promise<Response> => {
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      return await follow(send, url, { ...init, signal });
    } catch (error) {
      if (error instanceof ApiFailure) throw error;
      if (signal.aborted) throw new ApiFailure('the API did not answer in time');
      const code = codeOf((error as Error).cause);
      throw new ApiFailure(`the connection failed or was closed${code ? ` (${code})` : ''}`);
    }
  };
