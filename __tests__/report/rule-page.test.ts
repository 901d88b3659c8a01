import { readdirSync } from 'node:fs';
import { fromStore } from '../../src/data/store.js';
import { docsOf, rulePage } from '../../src/report/rule-page.js';
import { knownRules } from '../../src/rules/known.js';

test('every rule has a page, and every page a rule', () => {
  const pages = knownRules().map(({ id }) => `${id}.md`);
  expect(fromStore((path) => readdirSync(path), 'rules').sort()).toEqual(pages.sort());
});

test.each(knownRules())('the page of $id has a summary, a reason and its tables', (rule) => {
  const { summary, why } = docsOf(rule);
  expect(`${summary}\n${why}`).toMatch(/^[^#\n]+\n[^#\n].+$/);
  expect(rulePage(rule)).toContain(`## Why it matters\n\n${why}\n`);
  expect(rulePage(rule)).not.toContain('<!--');
});
