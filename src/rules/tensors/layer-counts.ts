import { defineCheck, fails, loadsWrong, type Problem } from '../../engine/check.js';
import type { Location } from '../../engine/report.js';
import type { Comparison } from '../../expect/compare.js';
import type { Gap, Surplus } from '../../expect/comparison.js';
import { config, tensors } from '../../facts/basic.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Tensors } from '../../tensors/model.js';
import { someTensor, templateOf } from '../../tensors/parameters.js';
import { isTowerName } from '../../tensors/roles.js';
import { groupBy, sumOf, unique } from '../../util/collections.js';
import { nameList, runsText } from '../../util/ranges.js';
import { agree, count, list } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { causeFix } from './cause-fix.js';
import { type Compared, comparison, type Group } from './facts.js';
import { inconsistentLayers } from './rules.js';
import { causeAdvice, effectsOf, listsAdvice, settingLine, settingText } from './wording.js';

const MAX_COUNT_PROBLEMS = 4;
const WITHOUT_EXPERTS = [
  fails('transformers', { since: '5.0', does: 'fails' }),
  loadsWrong('transformers', { before: '5.0', does: 'uses random weights' }),
];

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

function gapProblem(gaps: Group<Gap>, { checkpoint, tensors, config, comparison }: Compared): Problem {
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
    expert: `${count(absent, 'expert')} ${is} missing: ${names}${counted ?? ` (other layers have ${length})`}`,
    block: `${names} ${is} missing from the numbering; unless it has no weights, the loader fills it with random ones`,
  }[unit];
  const isCountInDoubt = config && counter && !first.isInner && (unit === 'layer' || cause);
  const following =
    cause?.code === 'field' ? comparison.missingKeys.filter((missingKey) => missingKey.cause === cause) : [];
  return {
    subject: unit === 'layer' ? prefix.replace(/[._]$/, '') : templateOf(prefix),
    // A text-only loader does without a tower.
    impacts: [
      loadsWrong(isTowerName(prefix) ? 'own' : 'any'),
      ...(unit === 'expert' && checkpoint.loader === 'transformers' ? WITHOUT_EXPERTS : []),
    ],
    unproven: !gaps.some(({ isCertain }) => isCertain),
    message,
    help: restoreAdvice(agree(absent, 'it', 'them')) + pruningAdvice(first, config),
    at: isCountInDoubt ? settingLine(config, counter) : beside(tensors, first),
    tensors: [...gaps, ...following].flatMap((difference) => difference.tensors),
    explains: effectsOf(comparison, cause),
    fix: config && causeFix(config, cause),
  };
}

function surplusProblem(all: Group<Surplus>, config: Config, comparison: Comparison): Problem {
  const [{ unit, counter, cause, isCertain }] = all;
  const tensors = unique(all.flatMap((surplus) => surplus.tensors));
  const beyond = `${nameList(tensors)} ${agree(tensors.length, 'lies', 'lie')} beyond the configured ${unit === 'layer' ? 'depth' : 'count'} (${settingText(counter)})`;
  const correct = cause ? causeAdvice(config, cause) : `correct ${counter.key.at(-1)}${listsAdvice(config, counter)}`;
  return {
    subject: `${templateOf(tensors[0] ?? '').replace(unit === 'layer' ? /[._]\*$/ : /\*$/, '')} extra`,
    impacts: unit === 'layer' ? undefined : [fails('own')],
    unproven: !isCertain,
    about: 'unexpected',
    message: `${beyond}, so ${unit === 'layer' ? `the loader leaves ${agree(tensors.length, 'it', 'them')} out` : 'loading fails'}`,
    help:
      unit === 'layer' ? `${correct}; for multi-token-prediction layers, restore num_nextn_predict_layers` : correct,
    at: settingLine(config, counter),
    tensors,
    explains: effectsOf(comparison, cause),
    fix: causeFix(config, cause),
  };
}

/** Keeps the report to a screen, and hides nothing: the last problem stands for all the rest. */
function folded(problems: readonly Problem[]): readonly Problem[] {
  const worstFirst = problems.toSorted((a, b) => Number(a.unproven) - Number(b.unproven));
  const rest = worstFirst.slice(MAX_COUNT_PROBLEMS - 1);
  const [first] = rest;
  if (!first || rest.length === 1) return problems;
  const message = `${first.message}; and ${count(rest.length - 1, 'more stack')} with the wrong numbers`;
  const tensors = rest.flatMap((problem) => problem.tensors ?? []);
  return [...worstFirst.slice(0, MAX_COUNT_PROBLEMS - 1), { ...first, subject: 'more', message, tensors }];
}

export const layerCounts = defineCheck({
  rule: inconsistentLayers,
  what: 'the numbers of layers and experts',
  impacts: [loadsWrong('own')],
  optional: { config },
  needs: { tensors, comparison },
  *run(known) {
    const { comparison, config } = known;
    const { gaps, surplus } = comparison;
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
  },
});
