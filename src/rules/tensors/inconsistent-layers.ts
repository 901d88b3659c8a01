import type { Problem } from '../../engine/problem.js';
import type { Location } from '../../engine/report.js';
import { type Comparison, comparisonOf, layerLosses } from '../../expect/compare.js';
import type { Gap, Loss, Surplus } from '../../expect/comparison.js';
import { MAX_LOSSES } from '../../expect/siblings/faults.js';
import { MAX_KINDS } from '../../expect/siblings/kinds.js';
import type { Config, SomeFacts } from '../../facts/checkpoint.js';
import type { Tensors } from '../../tensors/model.js';
import { someTensor, templateOf } from '../../tensors/parameters.js';
import { groupBy, sumOf, unique } from '../../util/collections.js';
import { nameList, runsText } from '../../util/ranges.js';
import { agree, count, digits, list } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { legacyCheck } from '../legacy.js';
import { inconsistentLayers } from './rules.js';
import {
  causeAdvice,
  causeLine,
  causeText,
  effectsOf,
  listsAdvice,
  nearestTo,
  settingLine,
  settingText,
} from './wording.js';

type Known = SomeFacts & { readonly tensors: Tensors; readonly comparison: Comparison };
type Group<Fault> = readonly [Fault, ...Fault[]];

const MAX_COUNT_PROBLEMS = 4;

/** The first entry after a gap, or else the last before it. */
function beside(tensors: Tensors, { prefix, runs: [run] }: Gap): Location {
  const blocks = tensors.stacks.find((stack) => stack.prefix === prefix)?.blocks ?? [];
  const block = blocks.find(({ number }) => number > (run?.[1] ?? 0)) ?? blocks.at(-1);
  return { tensor: (block && someTensor(block)) ?? '' };
}

function gapNames(gaps: Group<Gap>): string {
  const alike = groupBy(gaps, ({ prefix, runs }) => templateOf(prefix) + runsText(runs));
  const textOf = (same: Group<Gap>): string =>
    nameList(
      same.map(({ prefix }) => prefix),
      1,
    ).replace(/( and .*)?$/, `${runsText(same[0].runs)}$1`);
  return list([...alike.values()].map(textOf));
}

function pruningAdvice({ unit, counter, cause }: Gap, config?: Config): string {
  if (!config || !counter)
    return unit === 'expert' ? '; after pruning, renumber the experts and correct their count' : '';
  if (cause) return `; for a pruned model, ${causeAdvice(config, cause)}`;
  return `; after pruning, renumber the ${unit}s and correct ${counter.key.at(-1)}${listsAdvice(config, counter)}`;
}

function gapProblem(gaps: Group<Gap>, { tensors, config, comparison }: Known): Problem {
  const [first] = gaps;
  const { unit, prefix, counter, cause, length } = first;
  const absent = sumOf(
    gaps.flatMap(({ runs }) => runs),
    ([from, to]) => to - from + 1,
  );
  const [names, is] = [gapNames(gaps), agree(absent, 'is', 'are')];
  const counted = counter && ` (${settingText(counter)})`;
  const message = {
    layer: `${names} ${is} missing${counted ?? ''}, so the loader fills ${count(absent, 'layer')} with random weights`,
    expert: `${count(absent, 'expert')} ${is} missing: ${names}${counted ?? ` (other layers have ${length})`}; transformers 5 fails, and 4.57 uses random weights`,
    block: `${names} ${is} missing from the numbering; unless it has no weights, the loader fills it with random ones`,
  }[unit];
  const isCountInDoubt = config && counter && !first.isInner && (unit === 'layer' || cause);
  const following = cause?.code === 'field' ? comparison.losses.filter((loss) => loss.cause === cause) : [];
  return {
    subject: unit === 'layer' ? prefix.replace(/[._]$/, '') : templateOf(prefix),
    severity: gaps.some(({ isCertain }) => isCertain) ? undefined : 'warning',
    message,
    help: restoreAdvice(agree(absent, 'it', 'them')) + pruningAdvice(first, config),
    at: isCountInDoubt ? settingLine(config, counter) : beside(tensors, first),
    tensors: [...gaps, ...following].flatMap((fault) => fault.tensors),
    explains: effectsOf(comparison, cause),
  };
}

function surplusProblem(all: Group<Surplus>, config: Config, comparison: Comparison): Problem {
  const [{ unit, counter, cause, isCertain }] = all;
  const tensors = unique(all.flatMap((surplus) => surplus.tensors));
  const beyond = `${nameList(tensors)} ${agree(tensors.length, 'lies', 'lie')} beyond the configured ${unit === 'layer' ? 'depth' : 'count'} (${settingText(counter)})`;
  const correct = cause ? causeAdvice(config, cause) : `correct ${counter.key.at(-1)}${listsAdvice(config, counter)}`;
  return {
    subject: `${templateOf(tensors[0] ?? '').replace(unit === 'layer' ? /[._]\*$/ : /\*$/, '')} extra`,
    severity: isCertain ? undefined : 'warning',
    about: 'unexpected',
    message: `${beyond}, so ${unit === 'layer' ? `the loader leaves ${agree(tensors.length, 'it', 'them')} out` : 'loading fails'}`,
    help:
      unit === 'layer' ? `${correct}; for multi-token-prediction layers, restore num_nextn_predict_layers` : correct,
    at: settingLine(config, counter),
    tensors,
    explains: effectsOf(comparison, cause),
  };
}

/** Keeps the report to a screen, and hides nothing: the last problem stands for all the rest. */
function folded(problems: readonly Problem[]): readonly Problem[] {
  const worstFirst = problems.toSorted((a, b) => Number(a.severity === 'warning') - Number(b.severity === 'warning'));
  const rest = worstFirst.slice(MAX_COUNT_PROBLEMS - 1);
  const [first] = rest;
  if (!first || rest.length === 1) return problems;
  const message = `${first.message}; and ${count(rest.length - 1, 'more stack')} with the wrong numbers`;
  const tensors = rest.flatMap((problem) => problem.tensors ?? []);
  return [...worstFirst.slice(0, MAX_COUNT_PROBLEMS - 1), { ...first, subject: 'more', message, tensors }];
}

function lossProblem(losses: Group<Loss>, { tensors, config, comparison }: Known): Problem {
  const [{ witness, name, isCertain, cause }] = losses;
  const names = unique(losses.map((loss) => loss.name));
  const [is, it] = [agree(names.length, 'is', 'are'), agree(names.length, 'it', 'them')];
  const evidence = {
    class: `${comparison.catalogueDiff?.match.expectation.className} has`,
    layers: 'other layers have',
    experts: 'other experts have',
    module: 'the rest of the module needs',
  }[witness];
  const missing = `${nameList(names)} ${is} missing${losses.every((loss) => loss.witness === witness) ? `, though ${evidence} ${it}` : ''}`;
  const problem: Problem = {
    subject: isCertain ? 'lost' : 'maybe lost',
    severity: isCertain ? undefined : 'warning',
    message: `${missing}; ${isCertain ? '' : 'unless that is by design, '}the loader fills in random weights`,
    help: restoreAdvice(it),
    at: nearestTo(tensors, name),
    tensors: losses.flatMap((loss) => loss.tensors),
    explains: [{ about: 'missing', tensors: names }, ...effectsOf(comparison, cause)],
  };
  if (!cause || !config) return problem;
  return {
    ...problem,
    subject: cause.code === 'field' ? cause.setting.key.join('.') : problem.subject,
    message: `${causeText(config, cause)}: ${nameList(names, 1)} ${is} missing, so the loader fills in random weights`,
    help: `if the model was trained so, ${causeAdvice(config, cause)}; otherwise ${problem.help}`,
    at: causeLine(config, cause),
  };
}

export const inconsistentLayersCheck = legacyCheck({
  rule: inconsistentLayers,
  needs: ['tensors'],
  asks: { comparison: comparisonOf },
  *check(facts) {
    const { comparison, config } = facts;
    if (!comparison) return;
    const known = { ...facts, comparison };
    const { gaps, surplus, limits } = comparison;
    // One field may count several stacks.
    const byCount = groupBy(
      gaps,
      ({ prefix, counter, isCertain }) => `${isCertain} ${counter?.key ?? templateOf(prefix)}`,
    );
    const beyond = groupBy(surplus, ({ counter }) => String(counter.key));
    yield* folded([
      ...[...byCount.values()].map((group) => gapProblem(group, known)),
      ...[...beyond.values()].flatMap((group) => (config ? surplusProblem(group, config, comparison) : [])),
    ]);
    const counts = new Set(gaps.map(({ cause }) => cause));
    const losses = layerLosses(comparison).filter(({ cause }) => cause?.code !== 'field' || !counts.has(cause));
    for (const group of groupBy(losses, ({ cause, isCertain }) => (isCertain && cause) || isCertain).values())
      yield lossProblem(group, known);
    if (limits.includes('losses')) yield { unread: `further losses: the search ends after ${digits(MAX_LOSSES)}` };
    if (limits.includes('kinds'))
      yield { unread: `layers or experts against each other, where they are of more than ${MAX_KINDS} kinds` };
  },
});
