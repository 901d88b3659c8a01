import { defineCheck, loadsWrong, type Problem } from '../../engine/check.js';
import { missingInLayers } from '../../expect/compare.js';
import type { MissingKey } from '../../expect/comparison.js';
import { MAX_MISSING_KEYS } from '../../expect/siblings/differences.js';
import { MAX_KINDS } from '../../expect/siblings/kinds.js';
import { config, tensors } from '../../facts/basic.js';
import { groupBy, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, digits } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { causeFix } from './cause-fix.js';
import { type Compared, comparison, type Group } from './facts.js';
import { inconsistentLayers } from './rules.js';
import { causeAdvice, causeLine, causeSubject, causeText, effectsOf, nearestTo } from './wording.js';

function problemOf(missingKeys: Group<MissingKey>, { tensors, config, comparison }: Compared): Problem {
  const [{ witness, name, isCertain, cause }] = missingKeys;
  const names = unique(missingKeys.map((missingKey) => missingKey.name));
  const [is, it] = [agree(names.length, 'is', 'are'), agree(names.length, 'it', 'them')];
  const evidence = {
    class: `${comparison.catalogueDiff?.match.expectation.className} has`,
    layers: 'other layers have',
    experts: 'other experts have',
    module: 'the rest of the module needs',
  }[witness];
  const missing = `${nameList(names)} ${is} missing${missingKeys.every((missingKey) => missingKey.witness === witness) ? `, though ${evidence} ${it}` : ''}`;
  const problem: Problem = {
    subject: isCertain ? 'lost' : 'optional',
    unproven: !isCertain,
    message: `${missing}; ${isCertain ? '' : 'unless that is by design, '}the loader fills in random weights`,
    help: restoreAdvice(it),
    at: nearestTo(tensors, name),
    tensors: missingKeys.flatMap((missingKey) => missingKey.tensors),
    explains: [{ about: 'missing', tensors: names }, ...effectsOf(comparison, cause)],
  };
  if (!cause || !config) return problem;
  return {
    ...problem,
    subject: isCertain ? causeSubject(cause) : problem.subject,
    message: `${causeText(config, cause)}: ${nameList(names, 1)} ${is} missing, so the loader fills in random weights`,
    help: `if the model was trained so, ${causeAdvice(config, cause)}; otherwise ${problem.help}`,
    at: causeLine(config, cause),
    fix: causeFix(config, cause),
  };
}

export const layerKeys = defineCheck({
  rule: inconsistentLayers,
  what: 'missing keys in layers and experts',
  impacts: [loadsWrong('own')],
  optional: { config },
  needs: { tensors, comparison },
  *run(known) {
    const { comparison } = known;
    const { gaps, limits } = comparison;
    const counts = new Set(gaps.map(({ cause }) => cause));
    const missingKeys = missingInLayers(comparison).filter(
      ({ cause }) => cause?.code !== 'field' || !counts.has(cause),
    );
    for (const group of groupBy(missingKeys, ({ cause, isCertain }) => (isCertain && cause) || isCertain).values())
      yield problemOf(group, known);
    if (limits.includes('missingKeys'))
      yield { what: 'further missing keys', unread: `the search ends after ${digits(MAX_MISSING_KEYS)}` };
    if (limits.includes('kinds'))
      yield { what: 'layers or experts against each other', unread: `they are of more than ${MAX_KINDS} kinds` };
  },
});
