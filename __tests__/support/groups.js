// Jest loads the source anew for each test file, which costs more than most files' tests. So a whole run takes the
// files in the groups of __tests__/together, and a run of named files takes them one by one.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TESTS = fileURLToPath(new URL('..', import.meta.url));
const GROUPS = join(TESTS, 'together');

const testFiles = (folder) =>
  readdirSync(join(TESTS, folder), { recursive: true })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => join(folder, name))
    .sort();

const mocksModules = (name) => /jest\.(resetModules|unstable_mockModule)/.test(readFileSync(join(TESTS, name), 'utf8'));

/** The files of a group, by their path in __tests__. Each is in one group, unless it must have its modules to itself. */
export function filesOf(group) {
  const groups = readdirSync(GROUPS).sort();
  return testFiles('.')
    .filter((name) => !/^(e2e|together)\b/.test(name) && !mocksModules(name))
    .filter((_, i) => groups[i % groups.length] === basename(group));
}

/** Jest's `filter`, which lets no file run twice. */
export function withoutGrouped(paths) {
  const grouped = paths.filter((path) => dirname(path) === GROUPS).flatMap(filesOf);
  return { filtered: paths.filter((path) => !grouped.some((name) => join(TESTS, name) === path)) };
}
