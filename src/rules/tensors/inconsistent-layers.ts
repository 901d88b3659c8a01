import { groupBy, unique } from '../../base/collections.js';
import { nameList } from '../../base/ranges.js';
import { agree, count, digits } from '../../base/words.js';
import { familyOf } from '../../expect/family.js';
import { findAnchors } from '../../expect/siblings/depth.js';
import { isWithin, MOST_KINDS, poolsOf } from '../../expect/siblings/kinds.js';
import type { Loss } from '../../expect/siblings/loss.js';
import { expertLosses, familyLosses } from '../../expect/siblings/modules.js';
import { siblingLosses } from '../../expect/siblings/siblings.js';
import { tornModules } from '../../expect/siblings/torn.js';
import { isWrapped } from '../../expect/wrappers.js';
import { nearestTensor, stackLength } from '../../tensors/parameters.js';
import { restoreAdvice } from '../advice.js';
import { defineRule, type Problem } from '../rule.js';
import { depthProblems, expertProblems, looseGaps } from './layer-counts.js';

const MOST_COUNT_PROBLEMS = 4;
const MOST_LOSSES = 200_000;

/** Keeps the report to a screen, and hides nothing: the last problem stands for all the rest. */
function folded(problems: readonly Problem[]): readonly Problem[] {
  const worstFirst = problems.toSorted((a, b) => Number(a.severity === 'warning') - Number(b.severity === 'warning'));
  const rest = worstFirst.slice(MOST_COUNT_PROBLEMS - 1);
  const [first] = rest;
  if (!first || rest.length === 1) return problems;
  const message = `${first.message}; and ${count(rest.length - 1, 'more stack')} with the wrong numbers`;
  const tensors = rest.flatMap((problem) => problem.tensors ?? []);
  return [...worstFirst.slice(0, MOST_COUNT_PROBLEMS - 1), { ...first, subject: 'more', message, tensors }];
}

/** Several checks may see one loss. It is reported once, by the surest. */
function* lossProblems(losses: readonly Loss[], alreadyReported: readonly string[]): Iterable<Problem> {
  const reported = new Set(alreadyReported);
  const fresh = losses
    .toSorted((a, b) => Number(b.isCertain) - Number(a.isCertain))
    .filter(({ name, tensors }) => {
      if ([name, ...tensors].some((own) => isWithin(reported, own))) return false;
      // A quantised module's tensors have other names than the weight that it stands for.
      for (const own of [`${name}.weight`, ...tensors]) reported.add(own);
      return true;
    });
  for (const [isCertain, own] of groupBy(fresh, (loss) => loss.isCertain)) {
    const names = unique(own.map(({ name }) => name));
    const [{ evidence, block, name }] = own;
    const [is, it] = [agree(names.length, 'is', 'are'), agree(names.length, 'it', 'them')];
    yield {
      subject: isCertain ? 'lost' : 'maybe lost',
      severity: isCertain ? undefined : 'warning',
      message: `${nameList(names)} ${is} missing${own.every((loss) => loss.evidence === evidence) ? `, though ${evidence} ${it}` : ''}; ${isCertain ? '' : 'unless that is by design, '}the loader fills in random weights`,
      help: restoreAdvice(it),
      at: { tensor: nearestTensor(block, name) ?? '' },
      tensors: own.flatMap(({ tensors }) => tensors),
    };
  }
}

export const inconsistentLayers = defineRule({
  id: 'inconsistent-layers',
  severity: 'error',
  needs: ['tensors'],
  stage: 'structure',
  about: 'loss',
  docs: {
    summary: 'A tensor, module, layer or expert is lost.',
    why: 'transformers fills what it does not find with random values, logs a line, and returns a model that runs and is wrong.',
    reports: [
      'A hole in the numbering of layers or experts, or fewer of them than the config counts.',
      'What one layer or expert lacks of those most like it, and what a layer of a known family lacks of its table.',
      'As warnings: outside the known families, a loss at either end of a stack or in a short stage; layers beyond the configured depth.',
    ],
    allows: [
      'Layer kinds that recur or replace one module by another: dense then MoE, hybrid, cross-attention, shared KV.',
      'Appended multi-token-prediction layers, and layers left unquantised.',
    ],
  },
  *check(facts) {
    const { tensors, config, checkpoint } = facts;
    // An adapter may touch any subset of the layers.
    if (checkpoint.loader === 'peft') return;
    const family = familyOf(facts);
    const anchors = findAnchors(tensors, config, family);
    const anchored = new Map(anchors.map(({ stack, field }) => [stack, field?.value ?? stackLength(stack)]));
    const pools = poolsOf(tensors.stacks);
    const counts = [
      ...anchors.flatMap((anchor) => [...depthProblems(anchor, config, family)]),
      ...looseGaps(pools.filter(({ stacks }) => !anchored.has(stacks[0]))),
      ...expertProblems(tensors, config, family),
    ];
    yield* folded(counts);
    const losses: Loss[] = [];
    const searches = [
      siblingLosses(pools, anchored, config),
      expertLosses(pools),
      family && !isWrapped(facts) ? familyLosses(family, anchored.get(family.stack) ?? 0, facts) : [],
      tornModules(tensors, pools),
    ];
    for (const search of searches) {
      for (const loss of search) if (losses.push(loss) > MOST_LOSSES) break;
    }
    yield* lossProblems(
      losses,
      counts.flatMap((problem) => problem.tensors ?? []),
    );
    if (losses.length > MOST_LOSSES) yield { skipped: `further losses: the search ends after ${digits(MOST_LOSSES)}` };
    if (pools.some(({ kinds }) => kinds.length > MOST_KINDS))
      yield { skipped: `layers or experts against each other, where they are of more than ${MOST_KINDS} kinds` };
  },
});
