import { asObject } from '../../formats/json/json.js';
import { sha256 } from '../../util/hash.js';
import { type Api, allPages } from './api.js';
import { malformed } from './fetch.js';

interface Comment {
  readonly id: number;
  readonly body: string;
  /** Null for a deleted account. */
  readonly user?: { readonly login?: unknown } | null;
}

function isComment(item: unknown): item is Comment {
  const { id, body } = asObject(item) ?? {};
  return Number.isInteger(id) && typeof body === 'string';
}

function asLogin(login: unknown): string {
  if (typeof login !== 'string') throw malformed();
  return login;
}

/** Hashed, because a key may hold anything and the marker is an HTML comment. */
export const markerFor = (key: string): string => `<!-- shard-lint:${sha256(key).slice(0, 12)} -->`;

/** The workflow's own token may not ask GET /user, and servers other than GitHub have no GraphQL. */
const tokenLogin = ({ octokit }: Api): Promise<string> =>
  octokit
    .graphql<{ viewer: { login: string } }>('query { viewer { login } }')
    .then(({ viewer }) => asLogin(viewer.login))
    .catch(async () => asLogin((await octokit.rest.users.getAuthenticated()).data.login))
    .catch(() => 'github-actions[bot]');

/** Keeps one comment up to date. With `mayCreate` off, it only replaces one that is there. */
export async function keepComment(
  api: Api,
  pullRequest: number,
  marker: string,
  text: string,
  mayCreate: boolean,
): Promise<void> {
  const { octokit, repo } = api;
  const body = `${marker}\n${text}`;
  const comments = await allPages(api, `issues/${pullRequest}/comments`, isComment);
  const marked = comments.filter((comment) => comment.body.startsWith(marker));
  // Anyone can paste the marker. GraphQL may name a bot without its suffix.
  const login = marked.length ? await tokenLogin(api) : undefined;
  const ours = marked.find(({ user }) => user?.login === login || user?.login === `${login}[bot]`);
  if (ours && ours.body.trim() !== body.trim())
    await octokit.rest.issues.updateComment({ ...repo, comment_id: ours.id, body });
  if (!ours && mayCreate) await octokit.rest.issues.createComment({ ...repo, issue_number: pullRequest, body });
}
