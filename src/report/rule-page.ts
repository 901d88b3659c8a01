import type { RulePage } from '../engine/report.js';
import type { Facts } from '../facts/checkpoint.js';
import { list } from '../util/words.js';

/** The facts that a run may lack, in a user's words. */
const INPUTS: Partial<Record<keyof Facts, string>> = {
  index: 'a readable index',
  config: '`config.json`',
  headers: 'shard headers',
  tensors: 'the tensors’ names',
  base: 'a base revision to compare with',
};

const section = (title: string, items: readonly string[] = []): string[] =>
  items.length ? [`## ${title}`, '', ...items.map((item) => `- ${item}`), ''] : [];

/** One text for `explain` and for docs/rules, which adds an example. */
export function rulePage({ id, severity, needs = [], docs }: RulePage): string {
  const inputs = needs.flatMap((fact) => INPUTS[fact] ?? []);
  const facts = inputs.length ? ` It needs ${list(inputs)}.` : '';
  return [
    `# ${id}`,
    '',
    docs.summary,
    '',
    `Default severity: ${severity}.${facts}`,
    '',
    '## Why it matters',
    '',
    docs.why,
    '',
    ...section('What it reports', docs.reports),
    ...section('What it allows', docs.allows),
  ].join('\n');
}

export function ruleList(rules: readonly RulePage[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  return rules
    .map(({ id, severity, docs }) => `${id.padEnd(width)}  ${severity.padEnd(7)}  ${docs.summary}\n`)
    .join('');
}
