import type { Context } from '../facts/context.js';
import { isIndexUnread } from '../facts/unread.js';
import type { Scope } from '../loaders/scope.js';
import type { Target } from '../loaders/target.js';
import { groupBy, unique } from '../util/collections.js';
import { commandLine } from '../util/shell.js';
import { type CheckList, checksWhere, fails } from './check.js';
import { foldByCause, keepConfirmed } from './fold.js';
import { inFile, positionsOf } from './locate.js';
import { pinProblems } from './pins.js';
import type { FrontEnd } from './remedies.js';
import type { CheckpointReport, Finding, Severity } from './report.js';
import { errorsFirst } from './report.js';
import { type Diagnostic, runChecks, scopeFor } from './run-checks.js';
import { verdictsOf } from './severity.js';
import { withStagingAdvice } from './staging.js';

/** How to check one checkpoint. */
export interface RunConfig {
  readonly checks: CheckList;
  /** Those that the user named. */
  readonly targets?: readonly Target[];
  /** By rule id, from the settings. */
  readonly severities?: ReadonlyMap<string, Severity | 'off'>;
  isIgnored?(finding: Pick<Finding, 'rule' | 'file' | 'tensors' | 'subject' | 'items' | 'severity'>): boolean;
  /** The only rules to report. The others still run, so that no verdict says "loads" in spite of them. */
  readonly selected?: readonly string[];
  /** Report all that ignores must cover for nothing to be left, and so what another finding explains too. */
  readonly isUnfolded?: boolean;
  readonly frontEnd?: FrontEnd;
  /** There is a base revision, so each finding is new or old, even if that revision lacks this checkpoint. */
  readonly isCompared?: boolean;
  /** The arguments with which `shard-lint fix` sees what this run sees. Absent where it cannot write. */
  readonly fixArguments?: readonly string[];
}

const locationOf = ({ at, tensors: [tensor] = [] }: Diagnostic, { facts }: Context) =>
  inFile(at ?? (tensor === undefined ? undefined : { tensor }), facts);

const itemsOf = ({ lacks, items = lacks }: Diagnostic): Pick<Finding, 'items'> =>
  items?.length ? { items: unique(items) } : {};

export function isIgnored(problem: Diagnostic, context: Context, config: RunConfig): boolean {
  const { rule, subject, severity, tensors = [] } = problem;
  const { file } = locationOf(problem, context);
  return config.isIgnored?.({ rule: rule.id, file, tensors, subject, severity, ...itemsOf(problem) }) ?? false;
}

/** The problems of one checkpoint at the severities that the settings give. */
export async function diagnose(context: Context, scope: Scope, { checks, severities, frontEnd }: RunConfig) {
  const active = checksWhere(checks, ({ rule }) => severities?.get(rule.id) !== 'off');
  const result = await runChecks(active, context, scope, frontEnd);
  const pins = await pinProblems(active, context, scope, severities);
  const diagnostics = [...result.diagnostics, ...pins].map((problem) => {
    const severity = severities?.get(problem.rule.id);
    return severity === 'error' || severity === 'warning' ? { ...problem, severity } : problem;
  });
  return { ...result, diagnostics };
}

/** A problem is old if the base revision has the same one, over at least the same tensors. */
const isNew = ({ rule, severity, message, tensors = [] }: Diagnostic, alike: readonly Diagnostic[] = []): boolean =>
  !alike.some((earlier) => {
    if (earlier.rule !== rule || (earlier.severity === 'warning' && severity === 'error')) return false;
    const known = new Set(earlier.tensors);
    return tensors.length ? tensors.every((name) => known.has(name)) : earlier.message === message;
  });

async function withAges(problems: readonly Diagnostic[], { runContext: { before } }: Context, config: RunConfig) {
  if (!config.isCompared || !problems.length) return problems;
  const old = before ? (await diagnose(before, scopeFor(before, config.targets), config)).diagnostics : [];
  const bySubject = groupBy(keepConfirmed(old), ({ subject }) => subject);
  return problems.map((problem) => ({ ...problem, isNew: isNew(problem, bySubject.get(problem.subject)) }));
}

function fixMarks({ fix, help }: Diagnostic, { fixArguments }: RunConfig): Partial<Finding> {
  if (!fix || !fixArguments) return {};
  const { title, safety } = fix;
  const command = commandLine(['fix', ...fixArguments, '--write', ...(safety === 'safe' ? [] : ['--unsafe'])]);
  return {
    help: `${help} (\`${command}\` fixes this)`,
    ...(safety === 'safe' && { fixable: true }),
    fix: { title, safety },
  };
}

function findingsFrom(problems: readonly Diagnostic[], context: Context, config: RunConfig): Finding[] {
  const { folder, facts } = context;
  const texts = new Map(folder.texts);
  if (facts.indexFile?.json) texts.set(facts.indexFile.path, facts.indexFile.json.text);
  const locations = problems.map((problem) => locationOf(problem, context));
  const positions = positionsOf(locations, texts);
  return problems.map(({ rule, severity, message, help, subject, targets, tensors = [], isNew }, i) => ({
    rule: rule.id,
    severity,
    message,
    help,
    ...(positions[i] ?? { file: facts.checkpoint.path, line: 1, column: 1 }),
    tensors,
    ...itemsOf(problems[i] as Diagnostic),
    subject,
    targets,
    ...fixMarks(problems[i] as Diagnostic, config),
    ...(isNew !== undefined && { new: isNew }),
  }));
}

/** The problems that the settings leave, and those that they ignore. */
export async function keptProblems(context: Context, scope: Scope, config: RunConfig) {
  const { diagnostics, ...rest } = await diagnose(context, scope, config);
  const ignored: Diagnostic[] = [];
  function isKept(problem: Diagnostic): boolean {
    const isLeftOut = isIgnored(problem, context, config);
    if (isLeftOut) ignored.push(problem);
    return !isLeftOut;
  }
  // An error that is ignored confirms no tentative problem.
  const confirmed = keepConfirmed(diagnostics.filter((problem) => problem.isTentative || isKept(problem)));
  const standing = confirmed.filter((problem) => !problem.isTentative || isKept(problem));
  const kept = standing.filter(({ rule }) => config.selected?.includes(rule.id) ?? true);
  return { kept, standing, ignored, ...rest };
}

/** One finding for each cause, errors first. Folding comes last, so that an ignore hides no more than it names. */
export async function checkCheckpoint(
  context: Context,
  config: RunConfig,
): Promise<Pick<CheckpointReport, 'findings' | 'skipped' | 'ignored' | 'targets'>> {
  const scope = scopeFor(context, config.targets);
  const { kept, standing, ignored, skipped, unlearnt } = await keptProblems(context, scope, config);
  const aged = await withAges(kept, context, config);
  const shown = config.isUnfolded ? aged.filter(({ isTentative }) => !isTentative) : foldByCause(aged);
  const causes = await withStagingAdvice(shown, context);
  const findings = findingsFrom(causes, context, config);
  findings.sort(errorsFirst);
  const blind = isIndexUnread(context.facts) ? [{ impacts: [fails('any')] }] : [];
  const targets = verdictsOf(scope, { problems: kept, doubted: [...standing, ...ignored, ...unlearnt, ...blind] });
  return { findings, skipped, ignored: ignored.length, targets };
}
