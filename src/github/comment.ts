import { sha256 } from '../base/hash.js';
import type { Api } from './api.js';

/** Hashed, because a key may hold anything and the marker is an HTML comment. */
export const markerFor = (key: string): string => `<!-- shard-lint:${sha256(key).slice(0, 12)} -->`;

/** The workflow's own token may not ask GET /user, and servers other than GitHub have no GraphQL. */
const tokenLogin = ({ octokit }: Api): Promise<string> =>
  octokit
    .graphql<{ viewer: { login: string } }>('query { viewer { login } }')
    .then(({ viewer }) => viewer.login)
    .catch(async () => (await octokit.rest.users.getAuthenticated()).data.login)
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
  const comments = await octokit.paginate(octokit.rest.issues.listComments, {
    ...repo,
    issue_number: pullRequest,
    per_page: 100,
  });
  const marked = comments.filter((comment) => comment.body?.startsWith(marker));
  // Anyone can paste the marker. GraphQL may name a bot without its suffix.
  const login = marked.length ? await tokenLogin(api) : undefined;
  const ours = marked.find(({ user }) => user?.login === login || user?.login === `${login}[bot]`);
  if (ours && ours.body?.trim() !== body.trim())
    await octokit.rest.issues.updateComment({ ...repo, comment_id: ours.id, body });
  if (!ours && mayCreate) await octokit.rest.issues.createComment({ ...repo, issue_number: pullRequest, body });
}
