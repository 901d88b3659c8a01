import type { Setting } from '../../data/fields.js';
import type { Config } from '../../facts/checkpoint.js';
import {
  DEPTH_FIELDS,
  expertCount,
  type Field,
  fieldIn,
  hasRemoteCode,
  mtpCount,
  sectionsOf,
  textSection,
} from '../../formats/config.js';
import { asCount, asStrings } from '../../formats/json/json.js';
import type { Stack, Tensors } from '../../tensors/model.js';
import { blockName, gapsIn, isExperts, isMtpName, stackLength, withoutWeight } from '../../tensors/parameters.js';
import { TOKEN_EMBEDDING } from '../../tensors/roles.js';
import { groupBy, maxBy } from '../../util/collections.js';
import { numbersIn, type Run } from '../../util/ranges.js';
import { blockNames, type Gap, type Surplus } from '../comparison.js';
import { contentsOf, isSequential, kindsOf, type Pool, partsLeftOut } from './kinds.js';

/** A stack that is surely a list of like layers, with the field that counts them if there is one. */
interface Anchor {
  readonly stack: Stack;
  readonly field?: Field;
}

// Fields that always count the layers of a stack. Others with "layers" in their name only may.
const FIRM = /^(num_hidden_layers|n_layers?|num_(single_|encoder_|decoder_)?layers|(en|de)coder_layers|depth)$/;
const SOFT = /(layers|depths?|blocks|layers_per_(block|stack))$/;
const LAYER_TYPES = /^(layer_types|layers_block_type)$/;
const NOT_A_DEPTH = /window|attention|shared|dense|nextn|mtp|select|feature|only/;
const LAYER_LIST = /(^|[._])(layers?|h|blocks?|resblocks)[._]$/;
const STAGES = /(down|up)_blocks/;
// Words that tie a config field to a stack: the same row must match both.
const TOPICS = [
  /vis|image|vit/,
  /audio|speech|sound/,
  /text|language|llm/,
  /decoder/,
  /encoder/,
  /single/,
  /talker/,
  /qformer/,
];

const isMain = ({ prefix }: Stack): boolean => !/vis|image|vit|audio|speech/.test(prefix);
const weightOf = ({ blocks }: Stack): number => blocks.length * (blocks[0] ? contentsOf(blocks[0]).size : 0);

function affinity({ key }: Field, { prefix }: Stack): number {
  const path = key.join('.');
  return TOPICS.reduce((sum, topic) => sum + (topic.test(path) ? (topic.test(prefix) ? 2 : -1) : 0), 0);
}

function depthFields(config: Config): (Field & { isFirm: boolean })[] {
  return sectionsOf(config.value).flatMap(({ key, value }) => {
    const names = Object.keys(value).sort();
    const counts = names.filter((name) => (FIRM.test(name) || SOFT.test(name)) && !NOT_A_DEPTH.test(name));
    const fields = counts.flatMap((name) =>
      [value[name]].flat().map((item) => ({
        key: [...key, name],
        value: asCount(item) ?? 0,
        isFirm: FIRM.test(name) && item === value[name],
      })),
    );
    // A hybrid model may state only the type of each layer.
    const types = counts.some((name) => FIRM.test(name)) ? undefined : names.find((name) => LAYER_TYPES.test(name));
    if (types) fields.push({ key: [...key, types], value: asStrings(value[types]).length, isFirm: true });
    return fields.filter((field) => field.value);
  });
}

/** Pairs the config's depths with the outermost stacks, first by equal length and then by name. */
function pair(config: Config, stacks: readonly Stack[], all: readonly Stack[]): Anchor[] {
  const fields = depthFields(config);
  const main = fieldIn(textSection(config), DEPTH_FIELDS);
  const mtp = mtpCount(config)?.value ?? 0;
  const fits = (stack: Stack, { value }: Field): boolean => [value, value + mtp].includes(stackLength(stack));
  const anchors: Anchor[] = [];
  const free = new Set(stacks);
  const take = (field: Field, stack: Stack | undefined): boolean => {
    if (stack && free.delete(stack)) anchors.push({ stack, field });
    return stack !== undefined;
  };
  const best = (field: Field, accepts: (stack: Stack) => boolean): Stack | undefined =>
    maxBy([...free].filter(accepts), (stack) => affinity(field, stack) * 1e9 + weightOf(stack));
  const unpaired = new Set<Field>();
  for (const field of [...fields.filter(({ isFirm }) => isFirm), ...fields.filter(({ isFirm }) => !isFirm)]) {
    const stack = best(field, (other) => fits(other, field));
    if (!stack) unpaired.add(field);
    else if (field.isFirm) take(field, stack);
    else free.delete(stack);
  }
  // One field may count several stacks.
  for (const stack of free) {
    const field = fields.find((other) => fits(stack, other));
    if (field?.isFirm && field.value > 3) take(field, stack);
    else if (field) free.delete(stack);
  }
  for (const field of fields.filter(({ value, key }) => value > 2 && key.at(-1) !== 'depths')) {
    const isCounted = !unpaired.has(field);
    const isOneShort = (stack: Stack): boolean =>
      stackLength(stack) === field.value - 1 && LAYER_LIST.test(stack.prefix);
    if ((!isCounted || field.value > 5) && take(field, best(field, isOneShort))) continue;
    if (isCounted || !field.isFirm || all.some((stack) => fits(stack, field))) continue;
    const isItsStack = (stack: Stack): boolean =>
      String(field.key) === String(main?.key) ? isMain(stack) : affinity(field, stack) > 0;
    take(
      field,
      best(field, (stack) => LAYER_LIST.test(stack.prefix) && isItsStack(stack) && stack.blocks.length > 1),
    );
  }
  return anchors;
}

export function findAnchors(tensors: Tensors, config?: Config): Anchor[] {
  const stacks = tensors.root.stacks.filter(
    (stack) => !isExperts(stack) && !isMtpName(stack.prefix) && !isSequential(kindsOf(stack.blocks).slice(0, 1)),
  );
  if (config) return pair(config, stacks, tensors.stacks);
  const longest = maxBy(
    stacks.filter(
      ({ prefix, blocks }) => LAYER_LIST.test(prefix) && !STAGES.test(prefix) && !isSequential(kindsOf(blocks)),
    ),
    ({ blocks }) => blocks.length,
  );
  return longest ? [{ stack: longest }] : [];
}

export const settingOf = ({ key, value }: Field): Setting => ({ key, value, stated: value });

/** The layers that an anchored stack lacks. */
export function layerGap({ stack, field }: Anchor, config?: Config): Gap[] {
  const { prefix, blocks } = stack;
  const stored = stackLength(stack);
  const length = field?.value ?? stored;
  const mayBeEmpty = Array.isArray(config?.value.block_configs);
  const isEmpty = (run: Run): boolean => numbersIn([run]).every((number) => partsLeftOut(config, number) === 'all');
  const runs = gapsIn(stack, length).filter((run) => !mayBeEmpty || !isEmpty(run));
  // Only the config tells of layers missing from the end, and the field may mean something else.
  const isInner = runs.some(([, last]) => last < stored - 1) && blocks.length * 3 > stored * 2;
  const [tensors, counter] = [blockNames(prefix, runs), field && settingOf(field)];
  return runs.length
    ? [{ unit: 'layer', prefix, runs, length, counter, tensors, isInner, isCertain: isInner && !mayBeEmpty }]
    : [];
}

export function layerSurplus({ stack, field }: Anchor, config?: Config): Surplus[] {
  if (!config || !field) return [];
  const length = field.value + (mtpCount(config)?.value ?? 0);
  // A model's own code may keep its embedding and its head at the ends of the list of layers.
  const first = [...(stack.blocks[0]?.parameters.keys() ?? [])];
  const ends = hasRemoteCode(config) && first.some((key) => TOKEN_EMBEDDING.test(withoutWeight(key))) ? 2 : 0;
  const tensors = stack.blocks.filter(({ number }) => number >= length + ends).map(blockName);
  return tensors.length ? [{ unit: 'layer', counter: settingOf(field), tensors, isCertain: false }] : [];
}

/** Holes in the stacks that no config field counts, which are stages and the like. */
export function looseGaps({ stacks, kinds }: Pool): Gap[] {
  const holed = stacks.filter((stack) => stackLength(stack) === stack.blocks.length + 1);
  // Of several stacks, only a whole one with two blocks or more shows that their numbers have no gaps by design.
  const hasWitness = stacks.length === 1 || stacks.some((stack) => stack.blocks.length > 1 && !holed.includes(stack));
  if (!holed[0] || !hasWitness) return [];
  const isList = /(layers?|blocks?|stages?|resnets|attentions|h)\.$/.test(stacks[0].template);
  // Activations leave many holes in a Sequential, never just one in a long row of like modules.
  const isLongRow = kinds.length === 1 && holed[0].blocks.length > 4;
  return (isLongRow || (isList && !isSequential(kinds)) ? holed : []).map((stack) => {
    const [prefix, length] = [stack.prefix, stackLength(stack)];
    const runs = gapsIn(stack, length);
    return { unit: 'block', prefix, runs, length, tensors: blockNames(prefix, runs), isInner: true, isCertain: false };
  });
}

/** The experts that a layer lacks, of those that the config counts or the other layers have. */
export function expertGaps({ stacks }: Pool, isOnlyPool: boolean, config?: Config): Gap[] {
  const declared = config && expertCount(textSection(config));
  const lengths = groupBy(stacks, stackLength);
  // Of lengths that are equally common, the longer.
  const usual =
    maxBy(
      [...lengths.keys()].sort((a, b) => b - a),
      (length) => lengths.get(length)?.length ?? 0,
    ) ?? 0;
  // LongCat stores its zero experts after the routed ones.
  const field =
    declared && (lengths.has(declared.value) || (isOnlyPool && usual < declared.value)) ? declared : undefined;
  const [length, counter] = [field?.value ?? usual, field && settingOf(field)];
  const holed = stacks.map((stack) => ({ stack, runs: gapsIn(stack, length) })).filter(({ runs }) => runs.length);
  const isInner = holed.some(({ stack, runs }) => runs.some(([, last]) => last < stackLength(stack) - 1));
  const isOdd = field ? lengths.has(length) : holed.length === 1 && stacks.length > 2 && !config;
  return holed.map(({ stack: { prefix }, runs }) => {
    const tensors = blockNames(prefix, runs, holed.length);
    return { unit: 'expert', prefix, runs, length, counter, tensors, isInner, isCertain: isInner || isOdd };
  });
}
