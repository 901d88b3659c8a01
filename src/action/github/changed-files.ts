import { asObject } from '../../formats/json/json.js';
import { type Api, allPages, listOf } from './api.js';

// GitHub cuts these lists off without saying so.
const MAX_IN_PULL_REQUEST = 3000;
const MAX_IN_COMPARISON = 300;

interface ChangedFile {
  readonly filename: string;
  readonly previous_filename?: string;
}

function isChangedFile(item: unknown): item is ChangedFile {
  const { filename, previous_filename } = asObject(item) ?? {};
  return typeof filename === 'string' && typeof (previous_filename ?? '') === 'string';
}

const pathsOf = (files: readonly ChangedFile[], most: number): string[] | undefined =>
  files.length < most
    ? files.flatMap(({ filename, previous_filename }) =>
        previous_filename ? [filename, previous_filename] : [filename],
      )
    : undefined;

const compare = ({ octokit, repo }: Api, base: string, head: string) =>
  octokit.rest.repos.compareCommitsWithBasehead({ ...repo, basehead: `${base}...${head}` });

// These stand in for git, so each gives undefined in place of failing.

export const mergeBaseByApi = (api: Api, base: string, head: string): Promise<string | undefined> =>
  compare(api, base, head)
    .then(({ data }) => data.merge_base_commit.sha)
    .catch(() => undefined);

export const pushedPaths = (api: Api, base: string, head: string): Promise<string[] | undefined> =>
  compare(api, base, head)
    .then(({ data }) =>
      data.status === 'ahead' ? pathsOf(listOf(data.files, isChangedFile), MAX_IN_COMPARISON) : undefined,
    )
    .catch(() => undefined);

export const pullRequestPaths = (api: Api, number: number): Promise<string[] | undefined> =>
  allPages(api, `pulls/${number}/files`, isChangedFile)
    .then((files) => pathsOf(files, MAX_IN_PULL_REQUEST))
    .catch(() => undefined);
