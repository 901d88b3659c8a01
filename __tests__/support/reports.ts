import { findingsOf } from '../../src/engine/report.js';

// Reports made by hand, for the formats.

export const HOSTILE = [
  '\x1b[31mred\x1b[0m',
  'a\n::error::b',
  '::error file=a::b',
  'a ##[error]b',
  '%0A::error::b',
  '**bold** _slanted_ ~~struck~~',
  '[link](https://example.com) ![image](https://example.com/a.png)',
  '<img src=a> </details> <!--',
  '`a` ``b`` ```',
  '`a`.`<b>',
  '@someone @team/name #12 GH-12 :smile:',
  'https://example.com www.example.com a@example.com',
  '\n\n# heading\n- item\n| a |\n|---|',
  '1. item',
  '&lt; $x$ \\',
  'a\u202eb\u2028c\ud800',
];

export const finding = (fields = {}) => ({
  rule: 'missing-shard',
  severity: 'error',
  message: 'a shard is missing',
  help: 'add it',
  file: 'a/model.safetensors.index.json',
  line: 7,
  column: 5,
  endColumn: 9,
  excerpt: { text: '    "ab": "c"', column: 1 },
  tensors: [],
  subject: 'shards',
  targets: ['transformers'],
  ...fields,
});

const isError = ({ severity }) => severity === 'error';

export const checkpoint = (findings, fields = {}) => ({
  path: 'a/model.safetensors.index.json',
  status: findings.some(isError) ? 'failed' : 'passed',
  findings,
  skipped: [],
  targets: [{ target: 'transformers', label: 'transformers 5.17', status: findings.some(isError) ? 'fails' : 'loads' }],
  ignored: 0,
  shards: 3,
  headersRead: 0,
  ...fields,
});

export function report(checkpoints, fields = {}) {
  const all = findingsOf({ checkpoints, findings: fields.findings ?? [] });
  const errors = all.filter(isError).length;
  const summary = { errors, warnings: all.length - errors, failed: errors > 0 };
  return { version: 1, checkpoints, findings: [], notes: [], summary, ...fields };
}

export const diffNaming = (name) => ({
  before: { path: name, shards: 3 },
  after: { path: name, shards: 3 },
  changes: [{ kind: 'added', summary: name }],
  skipped: [name],
});

/** A report with `name` in every place that a model folder can fill. */
export function reportNaming(name) {
  const named = finding({ message: name, help: name, file: name, tensors: [`_${name}`], subject: name });
  const fields = { path: name, skipped: [{ rule: named.rule, reason: name }], change: diffNaming(name) };
  return report([checkpoint([named], fields)], { notes: [name], findings: [named] });
}
