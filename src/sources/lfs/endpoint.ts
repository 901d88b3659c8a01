import { lstatSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { maxBy } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import { plainUrl } from '../../util/paths.js';
import { type Repository, splitNul, tryGit } from '../git/run.js';
import { basicAuth, webUrl } from '../http.js';
import { hubEndpoint, hubToken } from '../hub/account.js';

/** A server that the caller trusts, with the token that is valid there. */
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

/** An SSH address is reached over HTTPS on the same host. */
const overHttps = (address: string): string =>
  address
    // The Hub takes SSH at hf.co, which over HTTPS only redirects.
    .replace(/^(?:git@hf\.co:\/?|ssh:\/\/git@hf\.co\/|https:\/\/hf\.co\/)/, () => `${hubEndpoint()}/`)
    .replace(/^(?:git|ssh|git\+ssh|ssh\+git):\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?/, 'https://$1')
    .replace(/^(?:[^@/]+@)?([^:/]{2,}):(?!\/\/)\/?/, 'https://$1/');

/** As git-lfs derives it. */
export const lfsUrlOf = (remote: string): URL | undefined =>
  webUrl(`${overHttps(remote).replace(/(\.git)?\/*$/, '')}.git/info/lfs`);

/** Each token is for its own host alone. */
function tokenFor({ origin }: URL, caller?: CallerServer): { value?: string; isStored?: boolean } | undefined {
  const { GITHUB_SERVER_URL, GITHUB_TOKEN, GH_TOKEN } = process.env;
  if (caller && origin === webUrl(caller.url)?.origin) return { value: caller.token };
  if (origin === webUrl(GITHUB_SERVER_URL || 'https://github.com')?.origin) return { value: GITHUB_TOKEN || GH_TOKEN };
  return origin === new URL(hubEndpoint()).origin ? hubToken() : undefined;
}

function askHelpers(repository: Repository, url: URL): string | undefined {
  const key = 'credential.useHttpPath';
  const usesPath = tryGit(repository, ['config', '--type=bool', '--get-urlmatch', key, plainUrl(url)]);
  // With no git folder, only the user's own config can name a helper.
  const command = [`--git-dir=${devNull}`, 'credential', 'fill'];
  const answer =
    tryGit({ root: repository.root }, command, usesPath ? { [key]: usesPath } : {}, `url=${url.href}\n\n`) ?? '';
  const [user, password] = ['username', 'password'].map(
    (field) => new RegExp(`^${field}=(.*)$`, 'm').exec(answer)?.[1],
  );
  return password ? basicAuth(user ?? '', password) : undefined;
}

type Config = ReadonlyMap<string, string>;

/** Each key's last value. Git gives sections and names in lower case. */
function readConfig(repository: Repository, place: readonly string[] = []): Config {
  const rows = splitNul(tryGit(repository, ['config', ...place, '--null', '--list']) ?? '');
  return new Map(rows.map((row) => row.split('\n')).map(([key = '', ...value]) => [key, value.join('\n').trim()]));
}

/** The remote that the branch follows, else `remote.lfsdefault`, else origin, else the first. */
function remoteOf(repository: Repository, config: Config): string {
  const names = (tryGit(repository, ['remote']) ?? '').split('\n');
  const followed = names.length > 1 && config.get(`branch.${tryGit(repository, ['branch', '--show-current'])}.remote`);
  const preferred = config.get('remote.lfsdefault');
  return [followed, preferred, 'origin', ...names].find((name) => name && names.includes(name)) || 'origin';
}

/** The server that a setting names, after the longest `url.*.insteadOf` that fits. */
function serverUrl(repository: Repository, written: string): URL | undefined {
  const rows = tryGit(repository, ['config', '--null', '--get-regexp', String.raw`^url\..*\.insteadof$`]) ?? '';
  const aliases = [...rows.matchAll(/url\.([^\n\0]*)\.insteadof\n([^\0]*)/g)];
  const [, prefix = '', alias = ''] =
    maxBy(aliases, ([, , alias = '']) => (written.startsWith(alias) ? alias.length : -Infinity)) ?? [];
  return webUrl(overHttps(prefix + written.slice(alias.length)));
}

function lfsconfigPlace({ root }: Repository): string[] {
  // A sparse checkout may have it only in the commit.
  const isOnDisk = lstatSync(join(root, '.lfsconfig'), { throwIfNoEntry: false })?.isFile();
  return ['--no-includes', isOnDisk ? '--file=.lfsconfig' : '--blob=HEAD:.lfsconfig'];
}

function requireUrl(url: URL | undefined, reason: string): URL {
  if (url) return url;
  throw new CannotRun(`--lfs needs a server, but ${reason}; name one as lfs.url in the git config`);
}

const loginIn = (url?: URL): string | undefined =>
  url?.password ? basicAuth(percentDecode(url.username), percentDecode(url.password)) : undefined;

/** A repository nested in the caller's, such as a submodule, keeps its objects with its own remote. */
export function findEndpoint(repository: Repository, caller: CallerServer | undefined, isNested: boolean): Endpoint {
  const config = readConfig(repository);
  const remote = remoteOf(repository, config);
  const address = tryGit(repository, ['remote', 'get-url', '--', remote]) ?? '';
  // As in git-lfs, git's config beats .lfsconfig key by key, and lfs.url beats the remote's key.
  const [general, remoteKey] = [config.get('lfs.url'), `remote.${remote}.lfsurl`];
  const configured = general || config.get(remoteKey);
  const lfsconfig = general ? undefined : readConfig(repository, lfsconfigPlace(repository));
  const inTree = lfsconfig?.get('lfs.url') || (configured ? undefined : lfsconfig?.get(remoteKey));

  const ofRemote = lfsUrlOf(address);
  const usual = caller && !(isNested && ofRemote) ? webUrl(caller.url) : ofRemote;
  const own = configured ? serverUrl(repository, configured) : usual;
  function trusted(): Endpoint {
    const url = requireUrl(
      own,
      configured
        ? "the one in git's config is not an http or https URL"
        : 'the repository has no http, https or ssh remote',
    );
    const token = tokenFor(url, caller);
    // One login serves git and git-lfs, so helpers know it by the remote's URL.
    const sibling = webUrl(address)?.origin === url.origin ? webUrl(address) : undefined;
    const login = loginIn(url) ?? (configured ? loginIn(sibling) : undefined);
    return {
      url: plainUrl(url),
      authorization: login ?? (token?.value && basicAuth('x-access-token', token.value)),
      mayBeStale: token?.isStored,
      logIn: () => askHelpers(repository, sibling ?? url),
    };
  }
  if (!inTree) return trusted();
  const named = serverUrl(repository, inTree);
  if (named && own && plainUrl(named) === plainUrl(own)) return trusted();
  if (caller?.isOnlyOne) return { ...trusted(), lfsconfig: 'ignored' };
  // Whoever wrote .lfsconfig chose this server, so it gets nothing of ours, not even a login that insteadOf adds.
  const url = requireUrl(named, 'the one in .lfsconfig is not an http or https URL');
  return { url: plainUrl(url), authorization: loginIn(webUrl(inTree)), lfsconfig: 'followed' };
}
