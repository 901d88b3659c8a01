import { commitOf, requireUsable } from '../sources/git/history.js';
import { type Repository, trustCheckout, tryGit } from '../sources/git/run.js';
import { basicAuth } from '../sources/http.js';

/** The token is for a checkout with persist-credentials off; a second Authorization header would be refused. */
function credentialsFor(root: string, serverUrl: string, token: string): Repository['fetchWith'] {
  const headers = tryGit({ root }, ['config', '--get-urlmatch', 'http.extraheader', `${serverUrl}/`]) ?? '';
  if (!token || /^authorization:/i.test(headers)) return {};
  return { [`http.${serverUrl}/.extraheader`]: `Authorization: ${basicAuth('x-access-token', token)}` };
}

/** The work tree that actions/checkout made, which is normally one commit deep. */
export function openCheckout(root: string, serverUrl: string, token: string) {
  trustCheckout(root);
  requireUsable({ root });
  const repository: Repository = { root, fetchWith: credentialsFor(root, serverUrl, token) };
  // Offline, because a partial clone would fetch the commit, with all its history, just to answer.
  const has = (commit: string): boolean => commitOf({ root }, commit) !== undefined;

  function fetch(refspec: string): boolean {
    // A depth would make a full clone shallow.
    const depth = tryGit({ root }, ['rev-parse', '--is-shallow-repository']) === 'true' ? ['--depth=1'] : [];
    const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', ...depth];
    return tryGit(repository, ['fetch', ...flags, 'origin', refspec]) !== undefined;
  }

  return {
    head: commitOf({ root }, 'HEAD'),
    repository,
    /** A shallow clone hides them from the log, but the commit object still names them. */
    parentsOf: (commit: string): string[] =>
      (tryGit({ root }, ['cat-file', 'commit', commit]) ?? '')
        .split('\n\n', 1)
        .join('')
        .match(/(?<=^parent )\w+/gm) ?? [],

    /** Whether the commit is here, or could be fetched by its id or through `ref`. */
    obtain: (commit: string, ref?: string): boolean =>
      has(commit) || (ref ? [commit, ref] : [commit]).some((refspec) => fetch(refspec) && has(commit)),
  };
}

export type Checkout = ReturnType<typeof openCheckout>;
