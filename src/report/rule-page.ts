import { storedPage } from '../data/rule-pages.js';
import type { Rule } from '../engine/check.js';
import type { RulePage } from '../engine/report.js';
import type { Facts } from '../facts/checkpoint.js';
import { list } from '../util/words.js';
import { TABLES } from './rule-tables.js';

/** The facts that a run may lack, in a user's words. */
const INPUTS: Partial<Record<keyof Facts, string>> = {
  index: 'a readable index',
  config: '`config.json`',
  headers: 'shard headers',
  tensors: 'the tensors’ names',
  base: 'a base revision to compare with',
};

const WHY = '## Why it matters';

const section = (title: string, items: readonly string[] = []): string[] =>
  items.length ? [`## ${title}`, items.map((item) => `- ${item}`).join('\n')] : [];

const filled = (paragraph: string): string =>
  TABLES[/^<!-- table: (\w+) -->$/.exec(paragraph)?.[1] ?? '']?.() ?? paragraph;

function paragraphsOf({ id, docs }: Rule): string[] {
  if (!docs) return storedPage(id).trimEnd().split('\n\n');
  const { summary, why, reports, allows } = docs;
  return [summary, WHY, why, ...section('What it reports', reports), ...section('What it allows', allows)];
}

export function docsOf(rule: Rule): RulePage['docs'] {
  const [summary = '', , why = ''] = paragraphsOf(rule);
  return { summary, why };
}

/** One text for `explain` and for docs/rules, which adds an example. */
export function rulePage(rule: Rule): string {
  const inputs = (rule.needs ?? []).flatMap((fact) => INPUTS[fact] ?? []);
  const facts = inputs.length ? ` It needs ${list(inputs)}.` : '';
  const [summary, ...rest] = paragraphsOf(rule);
  return `${[`# ${rule.id}`, summary, `Default severity: ${rule.severity}.${facts}`, ...rest.map(filled)].join('\n\n')}\n`;
}

export function ruleList(rules: readonly Rule[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  return rules
    .map((rule) => `${rule.id.padEnd(width)}  ${rule.severity.padEnd(7)}  ${docsOf(rule).summary}\n`)
    .join('');
}
