import { CannotRun, messageOf } from '../base/errors.js';
import type { Skipped } from '../findings/report.js';
import type { Facts, SomeFacts } from '../folder/facts.js';
import { asObject, asStrings } from '../formats/json/json.js';
import type { Outcome, Problem, Rule } from '../rules/rule.js';
import { whyNoHeaders, whyUnknown } from './skips.js';

export interface Raised extends Problem {
  readonly rule: Rule;
}

/** Plugins are plain JavaScript, so nothing else has checked what they yield. */
function checked(outcome: unknown): Outcome {
  const { skipped, message, help, subject = '', severity = 'error', tensors = [], at } = asObject(outcome) ?? {};
  if (typeof skipped === 'string') return { skipped };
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

function outcomesOf(rule: Rule, facts: SomeFacts): Outcome[] {
  try {
    return Array.from(rule.check(facts as Facts), checked);
  } catch (error) {
    throw new CannotRun(`rule ${rule.id} failed on ${facts.checkpoint.path}: ${messageOf(error)}`);
  }
}

/** Runs each rule whose facts are known, and records why the others did not run. */
export function runRules(rules: readonly Rule[], facts: SomeFacts): { raised: Raised[]; skipped: Skipped[] } {
  const raised: Raised[] = [];
  const skipped: Skipped[] = [];
  for (const rule of rules) {
    const unknown = rule.needs.filter((fact) => facts[fact] === undefined).map((fact) => whyUnknown(fact, facts));
    const reasons = new Set<string | undefined>();
    if (unknown.length) reasons.add(unknown.every(Boolean) ? unknown[0] : undefined);
    else {
      if (rule.needs.includes('headers')) reasons.add(whyNoHeaders(facts));
      for (const outcome of outcomesOf(rule, facts)) {
        if ('skipped' in outcome) reasons.add(outcome.skipped);
        else raised.push({ ...outcome, rule });
      }
    }
    for (const reason of reasons) if (reason) skipped.push({ rule: rule.id, reason });
  }
  return { raised, skipped };
}
