import { readFileSync } from 'node:fs';
import { fromStore } from './store.js';

/** Markdown: a summary, "## Why it matters" and its paragraph, then any sections. */
export const storedPage = (rule: string): string =>
  fromStore((path) => readFileSync(path, 'utf8'), 'rules', `${rule}.md`);
