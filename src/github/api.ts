import { context, getOctokit } from '@actions/github';

const TIMEOUT_MS = 15_000;

/** The API of the server that runs the workflow, bound to its repository. */
export function openApi(token: string) {
  const octokit = getOctokit(token, { baseUrl: context.apiUrl });
  // A fetch of our own would lose the library's support for the runner's proxy.
  octokit.hook.before('request', (options) => {
    options.request = { ...options.request, signal: AbortSignal.timeout(TIMEOUT_MS) };
  });
  return { octokit, repo: context.repo };
}

export const repositoryUrl = (): string => `${context.serverUrl}/${process.env.GITHUB_REPOSITORY}`;

export type Api = ReturnType<typeof openApi>;
