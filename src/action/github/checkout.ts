import { commitOf, requireUsable } from '../../sources/git/history.js';
import { fetchFromOrigin, type Repository, trustCheckout, tryGit } from '../../sources/git/run.js';
import { basicAuth } from '../../sources/http.js';

/** The token is for a checkout with persist-credentials off; a second Authorization header would be refused. */
function credentialsFor(root: string, serverUrl: string, token: string): Repository['fetchWith'] {
  const headers = tryGit({ root }, ['config', '--get-urlmatch', 'http.extraheader', `${serverUrl}/`]) ?? '';
  // After a redirect git would send the header to the new host too.
  const stay = { [`http.${serverUrl}/.followRedirects`]: 'false' };
  if (!token || /^authorization:/i.test(headers)) return stay;
  return { ...stay, [`http.${serverUrl}/.extraheader`]: `Authorization: ${basicAuth('x-access-token', token)}` };
}

/** The work tree that actions/checkout made, which is normally one commit deep. */
export function openCheckout(root: string, serverUrl: string, token: string) {
  trustCheckout(root);
  requireUsable({ root });
  const repository: Repository = { root, fetchWith: credentialsFor(root, serverUrl, token) };
  // Offline, because a partial clone would fetch the commit, with all its history, just to answer.
  const has = (commit: string): boolean => commitOf({ root }, commit) !== undefined;

  function fetch(refspec: string): Promise<boolean> {
    // A depth would make a full clone shallow.
    const depth = tryGit({ root }, ['rev-parse', '--is-shallow-repository']) === 'true' ? ['--depth=1'] : [];
    return fetchFromOrigin(repository, [refspec], depth);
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
    async obtain(commit: string, ref?: string): Promise<boolean> {
      if (has(commit)) return true;
      for (const refspec of ref ? [commit, ref] : [commit]) if ((await fetch(refspec)) && has(commit)) return true;
      return false;
    },
  };
}

export type Checkout = ReturnType<typeof openCheckout>;
