import { shellLine } from '../../util/shell.js';

/** The command after which a clone knows a revision. Undefined where its form does not tell what to fetch. */
export function fetchCommand(revision: string): string | undefined {
  const fetch = (refspec: string): string => shellLine(['git', 'fetch', 'origin', refspec]);
  if (/^[0-9a-f]{40,64}$/.test(revision)) return fetch(revision);
  const branch = /^(?:refs\/remotes\/)?origin\/(\w[\w./-]*)$/.exec(revision)?.[1];
  return branch && fetch(`${branch}:refs/remotes/origin/${branch}`);
}
