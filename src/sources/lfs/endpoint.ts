import { lstatSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { CannotRun } from '../../base/errors.js';
import { plainUrl } from '../../base/paths.js';
import { type Repository, tryGit } from '../git/run.js';
import { basicAuth, webUrl } from '../http.js';
import { hubEndpoint, hubToken } from '../hub/account.js';

/** A server that the caller vouches for, with the token that is valid there. */
export interface CallerServer {
  readonly url: string;
  readonly token?: string;
  /** Ignore an endpoint that the repository's files name. */
  readonly isOnlyOne?: boolean;
}

export interface Endpoint {
  readonly url: string;
  readonly authorization?: string;
  /** The credentials are from an earlier login, and a public repository needs none. */
  readonly mayBeStale?: boolean;
  /** Asks the user's own credential helpers, after a 401. */
  logIn?(): string | undefined;
  /** `.lfsconfig` names this server, so it gets no credentials; or names another, which may have what this one lacks. */
  readonly lfsconfig?: 'followed' | 'ignored';
}

/** As git-lfs derives it. An SSH remote is reached over HTTPS on the same host. */
export function lfsUrlOf(remote: string): URL | undefined {
  const web = remote
    .replace(/^(?:git|ssh|git\+ssh|ssh\+git):\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?/, 'https://$1')
    .replace(/^(?:[^@/]+@)?([^:/]{2,}):(?!\/\/)\/?/, 'https://$1/');
  return webUrl(`${web.replace(/(\.git)?\/*$/, '')}.git/info/lfs`);
}

/** Each token is for its own host alone. */
function tokenFor({ origin }: URL, caller?: CallerServer): { value?: string; isStored?: boolean } | undefined {
  const { GITHUB_SERVER_URL, GITHUB_TOKEN, GH_TOKEN } = process.env;
  if (caller && origin === webUrl(caller.url)?.origin) return { value: caller.token };
  if (origin === webUrl(GITHUB_SERVER_URL || 'https://github.com')?.origin) return { value: GITHUB_TOKEN || GH_TOKEN };
  return origin === new URL(hubEndpoint()).origin ? hubToken() : undefined;
}

function askHelpers({ root }: Repository, url: URL): string | undefined {
  // With no git folder, only the user's own config can name a helper.
  const answer = tryGit({ root }, [`--git-dir=${devNull}`, 'credential', 'fill'], {}, `url=${url.href}\n\n`) ?? '';
  const [user, password] = ['username', 'password'].map(
    (field) => new RegExp(`^${field}=(.*)$`, 'm').exec(answer)?.[1],
  );
  return password ? basicAuth(user ?? '', password) : undefined;
}

/** The remote that the branch follows, else origin, else the first. */
function remoteOf(repository: Repository): string {
  const names = (tryGit(repository, ['remote']) ?? '').split('\n');
  const followed = tryGit(repository, ['config', `branch.${tryGit(repository, ['branch', '--show-current'])}.remote`]);
  return [followed, 'origin', ...names].find((name) => name && names.includes(name)) ?? 'origin';
}

/** The server named by git's config or, with `place`, by another file. */
function namedServer(repository: Repository, remote: string, place: string[] = []): string | undefined {
  const setting = (key: string) => tryGit(repository, ['config', ...place, key]) || undefined;
  return setting('lfs.url') ?? setting(`remote.${remote}.lfsurl`);
}

function lfsconfigPlace({ root }: Repository): string[] {
  // A sparse checkout may have it only in the commit.
  const isOnDisk = lstatSync(join(root, '.lfsconfig'), { throwIfNoEntry: false })?.isFile();
  return ['--no-includes', isOnDisk ? '--file=.lfsconfig' : '--blob=HEAD:.lfsconfig'];
}

function requireUrl(url: URL | undefined, fault: string): URL {
  if (url) return url;
  throw new CannotRun(`--lfs needs a server, but ${fault}; name one as lfs.url in the git config`);
}

const loginIn = ({ username, password }: URL): string | undefined =>
  password ? basicAuth(percentDecode(username), percentDecode(password)) : undefined;

/** A repository nested in the caller's, such as a submodule, keeps its objects with its own remote. */
export function findEndpoint(repository: Repository, caller: CallerServer | undefined, isNested: boolean): Endpoint {
  const trusted = (url: URL): Endpoint => {
    const token = tokenFor(url, caller);
    return {
      url: plainUrl(url),
      authorization: loginIn(url) ?? (token?.value && basicAuth('x-access-token', token.value)),
      mayBeStale: token?.isStored,
      logIn: () => askHelpers(repository, url),
    };
  };
  const remote = remoteOf(repository);
  const configured = namedServer(repository, remote);
  if (configured) return trusted(requireUrl(webUrl(configured), "the one in git's config is not an http or https URL"));

  const ofRemote = lfsUrlOf(tryGit(repository, ['remote', 'get-url', '--', remote]) ?? '');
  const usual = caller && !(isNested && ofRemote) ? webUrl(caller.url) : ofRemote;
  const useUsual = () => trusted(requireUrl(usual, 'the repository has no http, https or ssh remote'));
  const inTree = namedServer(repository, remote, lfsconfigPlace(repository));
  if (!inTree) return useUsual();
  const named = webUrl(inTree);
  if (named && usual && plainUrl(named) === plainUrl(usual)) return useUsual();
  if (caller?.isOnlyOne) return { ...useUsual(), lfsconfig: 'ignored' };
  // Whoever wrote .lfsconfig chose this server, so it gets nothing of ours.
  const url = requireUrl(named, 'the one in .lfsconfig is not an http or https URL');
  return { url: plainUrl(url), authorization: loginIn(url), lfsconfig: 'followed' };
}
