import assert from 'node:assert/strict';
import type { Check } from '../../engine/check.js';
import type { Finding } from '../../engine/report.js';
import { openMemory } from '../../sources/memory.js';
import { sha256 } from '../../util/hash.js';
import { quoted } from '../../util/words.js';
import { assertFix } from './assert-fix.js';
import type { Case, Cases, InvalidCase } from './cases.js';
import { behindPointers, type Files, filesOf } from './folder.js';
import { lintSource, withBuiltIn } from './lint.js';

const lineOf = ({ severity, rule, subject, message }: Finding): string =>
  `${severity} ${rule} (${subject}): ${message}`;
const holds = (text: string, part: string | RegExp): boolean =>
  typeof part === 'string' ? text.includes(part) : part.test(text);

function assertFirst(finding: Finding, { severity, message, help, file, line, tensors }: InvalidCase, check: Check) {
  assert.equal(finding.severity, severity ?? check.rule.severity, `wrong severity: ${lineOf(finding)}`);
  if (message) assert.ok(holds(finding.message, message), `the message lacks ${message}: ${finding.message}`);
  if (help) assert.ok(holds(finding.help, help), `the help lacks ${help}: ${finding.help}`);
  if (file) assert.equal(finding.file, file);
  if (line) assert.equal(finding.line, line);
  if (tensors) assert.deepEqual([...finding.tensors], [...tensors]);
}

async function runCase(check: Check, files: Files, given: Case | InvalidCase): Promise<void> {
  const { findings, skips } = await lintSource(openMemory(files), () => [check], given);
  const subjects = 'subjects' in given ? given.subjects : [];
  const own = findings.map(lineOf);
  assert.deepEqual(
    findings.map(({ subject }) => subject),
    [...subjects],
    `wanted [${subjects}], found: ${own.join('\n') || 'nothing'}`,
  );
  const { skipped, others } = given;
  if (skipped)
    assert.ok(
      skips.some((reason) => holds(reason, skipped)),
      `no skip has ${skipped}: ${skips.join('\n')}`,
    );
  if (others || findings.length) {
    const all = (await lintSource(openMemory(files), withBuiltIn(check), given)).findings;
    const shown = all.map(lineOf);
    assert.ok(
      own.every((line) => shown.includes(line)),
      `with the other rules on, the findings are: ${shown.join('\n')}`,
    );
    const rest = all.filter((finding) => !own.includes(lineOf(finding)));
    const verdicts = rest.map(({ severity, rule }) => `${severity} ${rule}`);
    if (others)
      assert.deepEqual(verdicts, [...others], `the other checks found: ${rest.map(lineOf).join('\n') || 'nothing'}`);
  }
  if (!('subjects' in given) || !findings[0]) return;
  assertFirst(findings[0], given, check);
  await assertFix(check, openMemory(files), findings, given);
  const blind = await lintSource(openMemory(behindPointers(files)), () => [check], given);
  assert.ok(blind.findings.length + blind.skips.length, 'behind LFS pointers it gives neither a finding nor a skip');
}

const nameOf = ({ name, change = [] }: Case): string =>
  name ??
  change
    .map((edit) =>
      Object.values(edit)
        .map((part) => (typeof part === 'string' ? part : quoted(part)))
        .join(' '),
    )
    .join(', ');

/** One test for the folder as it is, and one for each case. */
export function testsOf(check: Check, { valid = [], invalid, ...shared }: Cases): [string, () => Promise<void>][] {
  assert.ok(
    Array.isArray(invalid) &&
      invalid.length &&
      invalid.every(({ subjects }) => Array.isArray(subjects) && subjects.length),
    'give invalid cases, each with a list of its subjects',
  );
  assert.ok(shared.from, 'give the folder that the cases change as `from`');
  assert.ok(
    [...valid, ...invalid].every(({ change = [] }) => Array.isArray(change)),
    '`change` must be a list of edits',
  );
  const seen = new Set<string>();
  const testOf = (kind: string, own: Case): [string, () => Promise<void>] => [
    `${check.rule.id} ${kind} ${nameOf(own) || 'the folder as it is'}`,
    async () => {
      const given = { ...shared, ...own };
      const files = filesOf(given.from, given.change);
      const contents = [files, filesOf(given.base ?? {})].map((tree) =>
        [...tree].map(([path, { head, size }]) => [path, sha256(head), size]).sort(),
      );
      const key = JSON.stringify([contents, given.require, given.target, given.deep]);
      assert.ok(!seen.has(key), 'this case repeats another');
      seen.add(key);
      await runCase(check, files, given);
    },
  ];
  return [...[{}, ...valid].map((one) => testOf('allows', one)), ...invalid.map((one) => testOf('reports', one))];
}
