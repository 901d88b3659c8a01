import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT, scratch } from './files.js';
import { commit, git, initRepository } from './run.js';

/** The project as users get it: a git repository of its files and bundles, tagged v1, with no node_modules. */
export function release() {
  const root = initRepository(scratch());
  const files = git(PROJECT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  const deleted = git(PROJECT, 'ls-files', '-z', '--deleted').split('\0');
  for (const path of [...files.filter((file) => !deleted.includes(file)), 'dist'])
    cpSync(join(PROJECT, path), join(root, path), { recursive: true });
  commit(root);
  git(root, 'tag', 'v1');
  return root;
}

/** An environment in which npm and pre-commit have no settings, no cache and no registry. */
export function newUser() {
  const home = scratch();
  return {
    HOME: home,
    PRE_COMMIT_HOME: join(home, 'pre-commit'),
    npm_config_cache: join(home, 'npm'),
    npm_config_userconfig: join(home, '.npmrc'),
    npm_config_registry: 'http://127.0.0.1:1',
    npm_config_fetch_retries: '0',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
}
