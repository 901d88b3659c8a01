// Runs a rule of the earlier form as one check, until each has been split into checks.
import type { Check, Outcome, Rule } from '../engine/check.js';
import { fails } from '../engine/problem.js';
import * as basic from '../facts/basic.js';
import type { Checkpoint, Facts, SomeFacts } from '../facts/checkpoint.js';
import type { Fact, Known } from '../facts/context.js';
import { isUnread } from '../facts/unread.js';

type Asks = Readonly<Record<string, Fact<unknown>>>;
type Answers<Asked extends Asks> = { readonly [Name in keyof Asked]: Known<Awaited<ReturnType<Asked[Name]>>> };

const { unreadTensors: _, baseRevision: base, ...rest } = basic;
const FACTS = { ...rest, base };

export function legacyCheck<const Needs extends keyof Facts = never, Asked extends Asks = Record<never, never>>(old: {
  rule: Rule;
  needs: readonly Needs[];
  asks?: Asked;
  appliesTo?: (checkpoint: Checkpoint) => boolean;
  check(facts: Pick<Facts, Needs> & SomeFacts & Answers<Asked>): Iterable<Outcome>;
}): Check {
  const { rule, appliesTo } = old;
  const before5 = { before: '5.0' };
  return {
    rule,
    what: '',
    impacts: [rule.id === 'unsupported-by-target' ? fails('transformers', before5) : fails('any')],
    appliesTo,
    needs: Object.fromEntries(old.needs.map((name) => [name, FACTS[name]])),
    optional: { ...FACTS, ...old.asks },
    *run(facts) {
      for (const outcome of old.check(facts as never)) {
        if (isUnread(outcome) || outcome.impacts || outcome.unproven !== undefined) yield outcome;
        else if (outcome.failsIn4)
          yield { ...outcome, impacts: [fails('transformers', { ...before5, isAdvisory: true })] };
        else yield { ...outcome, unproven: (outcome.severity ?? rule.severity) === 'warning' };
      }
    },
  };
}
