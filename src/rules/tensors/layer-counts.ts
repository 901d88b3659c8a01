import { groupBy, maxBy, sumOf } from '../../base/collections.js';
import { nameList, runsText } from '../../base/ranges.js';
import { agree, count, list } from '../../base/words.js';
import type { Family } from '../../expect/family.js';
import { partsLeftOut } from '../../expect/siblings/by-design.js';
import type { Anchor } from '../../expect/siblings/depth.js';
import { gapsIn, numbersIn, type Run, runsName, sizeOfRuns } from '../../expect/siblings/gaps.js';
import { isSequential, type Pool } from '../../expect/siblings/kinds.js';
import type { Config } from '../../folder/facts.js';
import { expertCount, fieldText, mtpCount, textSection } from '../../formats/config.js';
import type { Stack, Tensors } from '../../tensors/model.js';
import { blockName, isExperts, outermost, someTensor, stackLength, stackName } from '../../tensors/parameters.js';
import { restoreAdvice } from '../advice.js';
import type { Location, Problem } from '../rule.js';

const RESTORE = restoreAdvice('them');

/** A config may declare a billion. */
const MOST_EXPERT_NAMES = 100_000;

const namesIn = (stack: Stack, runs: readonly Run[], most?: number): string[] =>
  numbersIn(runs, most).map((number) => stack.prefix + number);

/** The first entry after a gap, or else the last before it. */
function beside({ blocks }: Stack, [run]: readonly Run[]): Location {
  const block = blocks.find(({ number }) => number > (run?.[1] ?? 0)) ?? blocks.at(-1);
  return { tensor: (block && someTensor(block)) ?? '' };
}

/** Layers that a stack lacks, or has beyond its configured depth. */
export function* depthProblems({ stack, field }: Anchor, config?: Config, family?: Family): Iterable<Problem> {
  const length = stackLength(stack);
  const depth = field?.value ?? length;
  const isEmpty = (run: Run): boolean => numbersIn([run]).every((number) => partsLeftOut(config, number) === 'all');
  const gaps = gapsIn(stack, depth).filter((run) => !config?.value.block_configs || !isEmpty(run));
  const inConfig = config && field && { file: config.path, key: field.key };
  if (gaps.length) {
    const absent = sizeOfRuns(gaps);
    // Only the config tells of layers lost from the end, and only a known family's is sure to mean that.
    const isInner = gaps.some(([, last]) => last < length - 1) && stack.blocks.length * 3 > length * 2;
    const mayBeEmpty = Array.isArray(config?.value.block_configs);
    // LLaVA and its like never run their tower's last layer, so some saves leave it out.
    const isTower = family?.isMultimodal && absent > 1 && /^(vision|audio)_config$/.test(String(field?.key[0]));
    const isKnown = stack === family?.stack || isTower;
    yield {
      subject: stackName(stack),
      severity: isKnown || (isInner && !mayBeEmpty) ? undefined : 'warning',
      message: `${runsName(stack, gaps)} ${agree(absent, 'is', 'are')} missing${field ? ` (${fieldText(field)})` : ''}, so the loader fills ${count(absent, 'layer')} with random weights`,
      help: field ? `${RESTORE}; after pruning, renumber the layers and correct ${field.key.at(-1)}` : RESTORE,
      at: isInner ? beside(stack, gaps) : (inConfig ?? beside(stack, gaps)),
      tensors: namesIn(stack, gaps),
    };
  }
  const extra = stack.blocks.filter(({ number }) => number >= depth + ((config && mtpCount(config)?.value) ?? 0));
  if (field && extra.length) {
    yield {
      subject: `${stackName(stack)} extra`,
      severity: 'warning',
      message: `${nameList(extra.map(blockName))} ${agree(extra.length, 'lies', 'lie')} beyond the configured depth (${fieldText(field)}), so the loader leaves ${agree(extra.length, 'it', 'them')} out`,
      help: `correct ${field.key.at(-1)} or, for multi-token-prediction layers, restore num_nextn_predict_layers`,
      at: inConfig,
      tensors: extra.map(blockName),
    };
  }
}

/** Holes in the stacks that no config field counts, which are stages and the like. */
export function* looseGaps(pools: readonly Pool[]): Iterable<Problem> {
  for (const { stacks: pool, kinds } of pools.filter(({ stacks }) => !isExperts(stacks[0]))) {
    const holed = pool.filter((stack) => stackLength(stack) === stack.blocks.length + 1);
    const isList = /(layers?|blocks?|stages?|resnets|attentions|h)\.$/.test(pool[0].template);
    if (!holed[0] || (pool.length > 1 && holed.length === pool.length)) continue;

    // Activations leave many holes in a Sequential, never just one in a long row of like modules.
    const isLongRow = kinds.length === 1 && holed[0].blocks.length > 4;
    if (!isLongRow && (!isList || isSequential(kinds))) continue;
    const tensors = holed.flatMap((stack) => namesIn(stack, gapsIn(stack, stackLength(stack))));
    yield {
      subject: pool[0].template,
      severity: 'warning',
      message: `${nameList(tensors)} ${agree(tensors.length, 'is', 'are')} missing from the numbering; unless it has no weights, the loader fills it with random ones`,
      help: RESTORE,
      at: beside(holed[0], gapsIn(holed[0], stackLength(holed[0]))),
      tensors,
    };
  }
}

/** Experts that a layer lacks, or has beyond the configured count. */
export function* expertProblems({ stacks }: Tensors, config?: Config, family?: Family): Iterable<Problem> {
  const pools = [...groupBy(stacks.filter(isExperts), ({ template }) => template).values()];
  const declared = config && expertCount(textSection(config));
  for (const pool of pools) {
    const lengths = groupBy(pool, stackLength);
    // Of lengths that are equally common, the longer.
    const usual =
      maxBy(
        [...lengths.keys()].sort((a, b) => b - a),
        (length) => lengths.get(length)?.length ?? 0,
      ) ?? 0;
    const isKnown = family !== undefined && outermost(pool[0].parent).stack === family.stack;
    // LongCat stores its zero experts after the routed ones.
    const applies =
      declared && (isKnown || lengths.has(declared.value) || (pools.length === 1 && usual < declared.value));
    const field = applies ? declared : undefined;
    const expected = field?.value ?? usual;
    const holed = pool.map((stack) => ({ stack, gaps: gapsIn(stack, expected) })).filter(({ gaps }) => gaps.length);
    const [first] = holed;
    if (first) {
      const isInner = holed.some(({ stack, gaps }) => gaps.some(([, last]) => last < stackLength(stack) - 1));
      const isOdd = field ? lengths.has(expected) : holed.length === 1 && pool.length > 2 && !config;
      const texts = [...groupBy(holed, ({ gaps }) => runsText(gaps))].map(([numbers, own]) =>
        nameList(
          own.map(({ stack }) => stack.prefix),
          1,
        ).replace(/( and .*)?$/, `${numbers}$1`),
      );
      const absent = sumOf(holed, ({ gaps }) => sizeOfRuns(gaps));
      yield {
        subject: pool[0].template,
        severity: isKnown || isInner || isOdd ? undefined : 'warning',
        message: `${count(absent, 'expert is', 'experts are')} missing: ${list(texts)} (${field ? fieldText(field) : `other layers have ${expected}`}); transformers 5 fails, and 4.57 uses random weights`,
        help: `${RESTORE}; after pruning, renumber the experts and correct their count`,
        at: beside(first.stack, first.gaps),
        tensors: holed.flatMap(({ stack, gaps }) => namesIn(stack, gaps, Math.ceil(MOST_EXPERT_NAMES / holed.length))),
      };
    }
    const extra =
      field && isKnown && !first ? pool.flatMap(({ blocks }) => blocks.filter(({ number }) => number >= expected)) : [];
    if (config && field && extra.length) {
      yield {
        subject: `${pool[0].template} extra`,
        message: `${nameList(extra.map(blockName))} ${agree(extra.length, 'lies', 'lie')} beyond the configured count (${fieldText(field)}), so loading fails`,
        help: `correct ${field.key.at(-1)}`,
        at: { file: config.path, key: field.key },
        tensors: extra.map(blockName),
      };
    }
  }
}
