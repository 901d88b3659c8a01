import { isWithin } from '../expect/siblings/kinds.js';
import { inFile, positionsOf } from '../findings/locate.js';
import type { Finding, Skipped } from '../findings/report.js';
import type { SomeFacts } from '../folder/facts.js';
import type { Rule } from '../rules/rule.js';
import { vanishedTensors } from '../rules/tensors/vanished-tensors.js';
import type { Settings } from '../settings/settings.js';
import { type Raised, runRules } from './run-rules.js';

/** That tensors vanished is no news where other rules report them as lost. */
function isEcho(problem: Raised, all: readonly Raised[]): boolean {
  if (problem.rule !== vanishedTensors) return false;
  const reported = new Set(all.flatMap((other) => (other === problem ? [] : (other.tensors ?? []))));
  return problem.tensors?.every((name) => isWithin(reported, name)) ?? false;
}

/** The findings of some rules on one checkpoint, errors first, with their places and the settings' severities. */
export function judge(
  facts: SomeFacts,
  rules: readonly Rule[],
  { severities }: Settings,
): { findings: Finding[]; skipped: Skipped[] } {
  const { raised: all, skipped } = runRules(
    rules.filter(({ id }) => severities.get(id) !== 'off'),
    facts,
  );
  const raised = all.filter((problem) => !isEcho(problem, all));
  const texts = new Map(
    [facts.indexFile, ...(facts.configFiles ?? [])].flatMap((file) =>
      file?.json ? [[file.path, file.json.text]] : [],
    ),
  );
  const locations = raised.map(({ at, tensors: [tensor] = [] }) =>
    inFile(at ?? (tensor === undefined ? undefined : { tensor }), facts),
  );
  const positions = positionsOf(locations, texts);
  const findings = raised.map(({ rule, severity, message, help, subject, tensors = [], fixable }, i): Finding => {
    const configured = severities.get(rule.id);
    return {
      rule: rule.id,
      severity: configured === 'error' || configured === 'warning' ? configured : (severity ?? rule.severity),
      message,
      help,
      ...(positions[i] ?? { file: facts.checkpoint.path, line: 1, column: 1 }),
      tensors,
      subject: subject ?? message,
      ...(fixable && { fixable }),
    };
  });
  return {
    findings: findings.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error')),
    skipped,
  };
}

/** A finding is old if the base has the same one, over at least the same tensors. */
export function isNew(finding: Finding, old: readonly Finding[]): boolean {
  return !old.some(({ rule, subject, severity, message, tensors }) => {
    if (
      rule !== finding.rule ||
      subject !== finding.subject ||
      (severity === 'warning' && finding.severity === 'error')
    )
      return false;
    const known = new Set(tensors);
    return finding.tensors.length ? finding.tensors.every((name) => known.has(name)) : message === finding.message;
  });
}
