import { openHttp, Refusal, type Request, webUrl } from '../http.js';
import type { Content } from '../source.js';
import { type HubToken, hubEndpoint, hubToken, isTokenDisabled } from './account.js';
import type { HubAddress } from './address.js';

/** huggingface_hub renews a browser login and exchanges an OIDC token. We do neither, but can use the result. */
const FROM_HF = 'run `export HF_TOKEN="$(hf auth token)"`';

function logInAdvice(): string {
  if (isTokenDisabled()) return 'unset HF_HUB_DISABLE_IMPLICIT_TOKEN, which holds back any token';
  return process.env.HF_OIDC_RESOURCE
    ? `${FROM_HF}, since HF_OIDC_RESOURCE is not read`
    : 'set HF_TOKEN, or run `hf auth login`';
}

function advice(
  { status, headers }: Response,
  { repository, revision }: HubAddress,
  token?: HubToken,
): string | undefined {
  const code = headers.get('x-error-code');
  const [logIn, hasToken] = [logInAdvice(), token !== undefined];
  if (code === 'EgressLimitReached')
    return `the Hub refuses ${repository}: the account's download (egress) limit is reached; check its plan and billing`;
  if (headers.get('x-error-message') === 'Access to this resource is disabled.')
    return `${repository} is disabled on the Hub; see ${hubEndpoint()}/${repository}`;
  if (code === 'GatedRepo') {
    return `${repository} is gated: accept its terms at ${hubEndpoint()}/${repository}, and ${hasToken ? 'check that your token may read gated repositories' : logIn}`;
  }
  if (code === 'RevisionNotFound')
    return `${repository} has no revision ${revision}; a pull request is written @refs/pr/N, and a slash in a branch name %2F`;
  if (code === 'EntryNotFound' || ![401, 403, 404].includes(status)) return undefined;
  if (!hasToken) return `${repository} is private, gated or does not exist: check the name, and ${logIn}`;
  if (status === 401)
    return `the Hub refuses your token for ${repository}: check the name, and that the token is still valid${token?.isStored ? `; if a browser login has expired, ${FROM_HF}` : ''}`;
  if (status === 403)
    return `your token has no access to ${repository}: ask for access, or use a token that may read it`;
  return `${repository} does not exist, or is private and your token cannot see it: check the name`;
}

/** Makes the requests for one repository, with the user's token. `what` names a request in messages. */
export function openHubClient(address: HubAddress) {
  const { origin } = new URL(hubEndpoint());
  const isHub = (url: string): boolean => webUrl(url)?.origin === origin;
  let token = hubToken();
  const http = openHttp();
  const requestFor = (url: string, what: string, bearer?: HubToken): Request => ({
    url,
    what,
    headers: bearer && isHub(url) ? { authorization: `Bearer ${bearer.value}` } : undefined,
    // Once the revision is resolved, a 404 is not about the repository.
    explain: (response) =>
      isHub(response.url) && (what === address.prefix || response.status !== 404)
        ? advice(response, address, bearer)
        : undefined,
  });

  /** A stored token that the Hub refuses is dropped, if the request succeeds without it. */
  async function send<Result>(url: string, what: string, attempt: (request: Request) => Promise<Result>) {
    const sent = token;
    try {
      return await attempt(requestFor(url, what, sent));
    } catch (error) {
      if (!sent?.isStored || !(error instanceof Refusal) || error.status !== 401) throw error;
      const result = await attempt(requestFor(url, what)).catch((again) => {
        throw again instanceof Refusal ? error : again;
      });
      token = undefined;
      return result;
    }
  }

  return {
    json: (url: string, what: string) => send(url, what, http.json),
    content: (url: string, what: string, size: number): Content => ({
      size,
      read: (start, length) => send(url, what, (request) => http.content(request, size).read(start, length)),
    }),
    close: http.close,
  };
}

export type HubClient = ReturnType<typeof openHubClient>;
