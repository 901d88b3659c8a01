import type { Checkpoint, Document, SomeFacts } from '../facts/checkpoint.js';
import type { Context, Fact } from '../facts/context.js';
import { whyNoHeaders, whyUnknown } from '../facts/unread.js';
import { asObject, asStrings } from '../formats/json/json.js';
import { CannotRun, messageOf } from '../util/errors.js';
import { hasNamedTensors, type Outcome, type Problem, type Rule, type Severity, type Skip } from './check.js';
import { type FrontEnd, withRemedy } from './remedies.js';
import type { Skipped } from './report.js';

export interface Diagnostic extends Problem {
  readonly rule: Rule;
  readonly severity: Severity;
  /** With a base: whether the base was free of it. */
  readonly isNew?: boolean;
}

/** Plugins are plain JavaScript, so nothing else has checked what they yield. */
function checked(outcome: unknown): Outcome {
  const { skipped, message, help, subject = '', severity = 'error', tensors = [], at } = asObject(outcome) ?? {};
  if (typeof skipped === 'string') return outcome as Skip;
  if (asStrings([message, help, subject]).length < 3) throw new Error('a problem needs a message and a help text');
  if (severity !== 'error' && severity !== 'warning') throw new Error('a severity is "error" or "warning"');
  if (!Array.isArray(tensors) || asStrings(tensors).length < tensors.length)
    throw new Error('tensors is a list of names');
  const { tensor, shard, file, key = [], offset = 0 } = asObject(at) ?? {};
  if (
    at !== undefined &&
    (asStrings([tensor, shard, file]).length !== 1 || !Array.isArray(key) || !Number.isInteger(offset))
  ) {
    throw new Error('a location names one tensor, shard or file');
  }
  return outcome as Problem;
}

async function readDocument({ folder }: Context, name: string): Promise<[string, Document]> {
  if (!name.endsWith('.json')) return [name, await folder.text(name)];
  const file = await folder.json(name);
  return [name, { ...file, text: file.json?.text }];
}

/** A rule gets only the further facts that it names, so that what it says never depends on which other rules run. */
async function factsFor({ asks = {}, reads }: Rule, context: Context, facts: SomeFacts) {
  const answers: Record<string, unknown> = {};
  for (const [name, fact] of Object.entries<Fact<unknown>>(asks)) answers[name] = await context.ask(fact);
  if (reads) answers.documents = new Map(await Promise.all(reads.map((name) => readDocument(context, name))));
  return { ...facts, ...answers } as Parameters<Rule['check']>[0];
}

async function outcomesOf(rule: Rule, context: Context, known: SomeFacts): Promise<(Outcome | undefined)[]> {
  const unknown = rule.needs.filter((fact) => known[fact] === undefined).map((fact) => whyUnknown(fact, known));
  if (unknown.length) return unknown.every(Boolean) ? unknown.slice(0, 1) : [];
  const facts = await factsFor(rule, context, known);
  try {
    return [
      rule.needs.includes('headers') ? whyNoHeaders(known) : undefined,
      ...Array.from(rule.check(facts), checked),
    ];
  } catch (error) {
    throw new CannotRun(`rule ${rule.id} failed on ${known.checkpoint.path}: ${messageOf(error)}`);
  }
}

const applies = (rule: Rule, checkpoint: Checkpoint): boolean => (rule.appliesTo ?? hasNamedTensors)(checkpoint);

/** Runs each rule whose facts are known, and records why the others did not run. */
export async function runRules(
  rules: readonly Rule[],
  context: Context,
  { base, frontEnd }: { base?: SomeFacts; frontEnd?: FrontEnd } = {},
): Promise<{ diagnostics: Diagnostic[]; skipped: Skipped[] }> {
  const facts = { ...context.facts, base };
  const diagnostics: Diagnostic[] = [];
  const skipped: Skipped[] = [];
  for (const rule of rules.filter((rule) => applies(rule, facts.checkpoint))) {
    const reasons = new Set<string>();
    for (const outcome of await outcomesOf(rule, context, facts)) {
      if (!outcome) continue;
      if ('skipped' in outcome) reasons.add(withRemedy(outcome.skipped, outcome.remedy, frontEnd));
      else {
        const { about = rule.about, help, remedy, failsIn4 } = outcome;
        const severity = failsIn4 && facts.checkpoint.target ? 'error' : (outcome.severity ?? rule.severity);
        diagnostics.push({ ...outcome, rule, severity, about, help: withRemedy(help, remedy, frontEnd) });
      }
    }
    for (const reason of reasons) if (reason) skipped.push({ rule: rule.id, reason });
  }
  return { diagnostics, skipped };
}
