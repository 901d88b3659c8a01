/** A test keeps this equal to package.json. */
export const VERSION = '1.1.0';

export const REPOSITORY = 'org/shard-lint';

export const DOCS_URL = `https://github.com/${REPOSITORY}/blob/v1/docs`;

export const SETTINGS_NAME = '.shard-lint.json';

export const LOCK_NAME = 'shard-lint.lock';
