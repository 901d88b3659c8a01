import type { Context } from '../facts/context.js';
import type { Settings } from '../settings/settings.js';
import { groupBy } from '../util/collections.js';
import type { Rule } from './check.js';
import { foldByCause, keepConfirmed } from './fold.js';
import { inFile, positionsOf } from './locate.js';
import type { FrontEnd } from './remedies.js';
import type { Finding, Skipped } from './report.js';
import { type Diagnostic, runRules } from './run-checks.js';
import { withStagingAdvice } from './staging.js';

interface RunConfig {
  readonly rules: readonly Rule[];
  readonly settings: Settings;
  readonly frontEnd?: FrontEnd;
  /** There is a base, so each finding is new or old. */
  readonly isCompared?: boolean;
  /** The checkpoint as the base has it, if it does. */
  readonly before?: Context;
}

const locationOf = ({ at, tensors: [tensor] = [] }: Diagnostic, { facts }: Context) =>
  inFile(at ?? (tensor === undefined ? undefined : { tensor }), facts);

/** The problems of one checkpoint at the severities that the settings give. */
async function problemsOf(context: Context, { rules, settings, frontEnd, before }: RunConfig) {
  const severities = settings.severitiesFor(context.ref.path);
  const active = rules.filter(({ id }) => severities.get(id) !== 'off');
  const { diagnostics, skipped } = await runRules(active, context, { base: before?.facts, frontEnd });
  const problems = diagnostics.map((problem) => {
    const severity = severities.get(problem.rule.id);
    return severity === 'error' || severity === 'warning' ? { ...problem, severity } : problem;
  });
  return { problems, skipped };
}

/** A problem is old if the base has the same one, over at least the same tensors. */
const isNew = (
  { rule, severity, message, subject = message, tensors = [] }: Diagnostic,
  old: readonly Diagnostic[],
): boolean =>
  !old.some((earlier) => {
    if (earlier.rule !== rule || (earlier.subject ?? earlier.message) !== subject) return false;
    if (earlier.severity === 'warning' && severity === 'error') return false;
    const known = new Set(earlier.tensors);
    return tensors.length ? tensors.every((name) => known.has(name)) : earlier.message === message;
  });

async function withAges(problems: readonly Diagnostic[], trial: RunConfig): Promise<readonly Diagnostic[]> {
  const { isCompared, before } = trial;
  if (!isCompared || !problems.length) return problems;
  const old = before ? keepConfirmed((await problemsOf(before, { ...trial, before: undefined })).problems) : [];
  const subjectOf = ({ subject, message }: Diagnostic): string => subject ?? message;
  const bySubject = groupBy(old, subjectOf);
  return problems.map((problem) => ({ ...problem, isNew: isNew(problem, bySubject.get(subjectOf(problem)) ?? []) }));
}

function findingsFrom(problems: readonly Diagnostic[], context: Context): Finding[] {
  const { folder, facts } = context;
  const texts = new Map(folder.texts);
  if (facts.indexFile?.json) texts.set(facts.indexFile.path, facts.indexFile.json.text);
  const locations = problems.map((problem) => locationOf(problem, context));
  const positions = positionsOf(locations, texts);
  return problems.map(({ rule, severity, message, help, subject = message, tensors = [], fixable, isNew }, i) => ({
    rule: rule.id,
    severity,
    message,
    help,
    ...(positions[i] ?? { file: facts.checkpoint.path, line: 1, column: 1 }),
    tensors,
    subject,
    ...(fixable && { fixable }),
    ...(isNew !== undefined && { new: isNew }),
  }));
}

/** One finding for each cause on one checkpoint, errors first. Folding comes last, so that an ignore hides no more than it names. */
export async function checkCheckpoint(
  context: Context,
  trial: RunConfig,
): Promise<{ findings: Finding[]; skipped: Skipped[]; ignored: number }> {
  const { problems, skipped } = await problemsOf(context, trial);
  let ignored = 0;
  function isKept(problem: Diagnostic): boolean {
    const finding = { rule: problem.rule.id, file: locationOf(problem, context).file, tensors: problem.tensors ?? [] };
    const isIgnored = trial.settings.ignores(finding, context.ref.path);
    ignored += Number(isIgnored);
    return !isIgnored;
  }
  // An error that is ignored bears no suspect out.
  const settled = keepConfirmed(problems.filter((problem) => problem.isTentative || isKept(problem)));
  const kept = settled.filter((problem) => !problem.isTentative || isKept(problem));
  const causes = await withStagingAdvice(foldByCause(await withAges(kept, trial)), context);
  const findings = findingsFrom(causes, context);
  findings.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
  return { findings, skipped, ignored };
}
