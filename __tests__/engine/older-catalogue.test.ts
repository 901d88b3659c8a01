import { expect, test } from '@jest/globals';
import { olderCatalogueRelease, openCatalogue } from '../../src/data/catalogue.js';
import { newestRelease, probedReleases } from '../../src/data/releases.js';
import { acrossCatalogues } from '../../src/engine/older-catalogue.js';
import { fails } from '../../src/engine/problem.js';
import { severityOf, verdictsOf } from '../../src/engine/severity.js';
import { scopeOf } from '../../src/loaders/scope.js';
import { parseTargets } from '../../src/loaders/target.js';

const OLDER = olderCatalogueRelease();
const BETWEEN = probedReleases('transformers').at(-2);
const MODEL = { loader: 'transformers', format: 'safetensors', names: [], folders: [] };
const SURE = { rule: { id: 'a' }, subject: 'b', message: 'it is odd', impacts: [fails('own')] };
const LIKELY = { ...SURE, unproven: true };

function resultsOf(problems, release) {
  const scope = scopeOf(MODEL, parseTargets(`transformers@${release}`, 'target'));
  const [{ status }] = verdictsOf(scope, { problems, doubted: [], isUnlearnt: false });
  return `${severityOf(problems[0], scope)} ${status}`;
}

test.each([
  ['both', [SURE], [SURE], ['error fails', 'error fails', 'error fails']],
  ['the older', [], [SURE], ['error fails', 'warning unknown', 'off loads']],
  ['the newest', [SURE], [], ['off loads', 'warning unknown', 'error fails']],
  ['both, surely in the older', [LIKELY], [SURE], ['error fails', 'warning unknown', 'warning unknown']],
  ['both, surely in the newest', [SURE], [LIKELY], ['warning unknown', 'warning unknown', 'error fails']],
])('a problem in %s', (_, newest, older, wanted) => {
  const problems = acrossCatalogues(newest, older);
  expect(problems).toHaveLength(1);
  expect([OLDER, BETWEEN, newestRelease('transformers')].map((one) => resultsOf(problems, one))).toEqual(wanted);
});

test('the older catalogue has its own form of an entry, and leaves the newest as it is', () => {
  const [newest, older] = [openCatalogue(), openCatalogue([], OLDER)];
  expect(newest.differsInOlder()).toBe(false);
  expect(older.entry('videomae').defaults).toHaveProperty('qkv_bias');
  expect(newest.entry('videomae').defaults).not.toHaveProperty('qkv_bias');
  expect(newest.differsInOlder()).toBe(true);
});
