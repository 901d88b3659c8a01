import { maxBy } from '../../base/collections.js';
import type { Config } from '../../folder/facts.js';
import {
  architectureOf,
  DEPTH_FIELDS,
  type Field,
  fieldIn,
  mtpCount,
  sectionsOf,
  textSection,
} from '../../formats/config.js';
import { asCount, asStrings } from '../../formats/json/json.js';
import type { Stack, Tensors } from '../../tensors/model.js';
import { isExperts, isMtpName, stackLength } from '../../tensors/parameters.js';
import type { Family } from '../family.js';
import { contentsOf, isSequential, kindsOf } from './kinds.js';

/** A stack that is surely a list of like layers, with the field that counts them if there is one. */
export interface Anchor {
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
      [value[name]].flat().map((own) => ({
        key: [...key, name],
        value: asCount(own) ?? 0,
        isFirm: FIRM.test(name) && own === value[name],
      })),
    );
    // A hybrid model may state only the type of each layer.
    const types = counts.some((name) => FIRM.test(name)) ? undefined : names.find((name) => LAYER_TYPES.test(name));
    if (types) fields.push({ key: [...key, types], value: asStrings(value[types]).length, isFirm: true });
    return fields.filter((field) => field.value);
  });
}

/** Pairs the config's depths with the outermost stacks, first by equal length and then by name. */
function pair(config: Config, stacks: readonly Stack[], all: readonly Stack[], taken?: Field): Anchor[] {
  const fields = depthFields(config).filter(({ key }) => String(key) !== String(taken?.key));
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
    const stack = best(field, (own) => fits(own, field));
    if (!stack) unpaired.add(field);
    else if (field.isFirm) take(field, stack);
    else free.delete(stack);
  }
  // One field may count several stacks.
  for (const stack of free) {
    const field = fields.find((own) => fits(stack, own));
    if (field?.isFirm && field.value > 3) take(field, stack);
    else if (field) free.delete(stack);
  }
  for (const field of fields.filter(({ value, key }) => value > 2 && key.at(-1) !== 'depths')) {
    const isCounted = !unpaired.has(field);
    const isOneShort = (stack: Stack): boolean =>
      stackLength(stack) === field.value - 1 && LAYER_LIST.test(stack.prefix);
    if ((!isCounted || field.value > 5) && take(field, best(field, isOneShort))) continue;
    if (isCounted || !field.isFirm || all.some((stack) => fits(stack, field))) continue;
    const isOwn = (stack: Stack): boolean =>
      String(field.key) === String(main?.key) ? isMain(stack) : affinity(field, stack) > 0;
    take(
      field,
      best(field, (stack) => LAYER_LIST.test(stack.prefix) && isOwn(stack) && stack.blocks.length > 1),
    );
  }
  return anchors;
}

export function findAnchors(tensors: Tensors, config?: Config, family?: Family): Anchor[] {
  const stacks = tensors.root.stacks.filter(
    (stack) =>
      !isExperts(stack) &&
      !isMtpName(stack.prefix) &&
      stack !== family?.stack &&
      !isSequential(kindsOf(stack.blocks).slice(0, 1)),
  );
  const field = family && fieldIn(family.text, family.row.depth ? [family.row.depth] : DEPTH_FIELDS);
  const anchors = [
    ...(family ? [{ stack: family.stack, field }] : []),
    ...(config ? pair(config, stacks, tensors.stacks, field) : []),
  ];
  if (config) return anchors;
  const longest = maxBy(
    stacks.filter(
      ({ prefix, blocks }) => LAYER_LIST.test(prefix) && !STAGES.test(prefix) && !isSequential(kindsOf(blocks)),
    ),
    ({ blocks }) => blocks.length,
  );
  return longest ? [{ stack: longest }] : [];
}

/** The fields that count one of a model's named stacks, where no stack has that name or that length. */
export function absentStacks({ stacks, series }: Tensors, config: Config): Field[] {
  // Such a class builds only one of the stacks that its config counts.
  if (/CausalLM|LMHead|Encoder|Decoder|Classification/.test(architectureOf(config) ?? '')) return [];
  // An LSTM's layers are no stack, so any weight counts that is not one of the usual few outside the layers.
  const hasLayers = (part: string): boolean =>
    series.some(({ template }) => {
      const [outer = '', inner] = template.split('*');
      return outer.includes(part) && (inner !== undefined || !/norm|embed|conv/.test(outer));
    });
  return Object.entries(config.value).flatMap(([name, value]) => {
    const [, part] = /^(?:num_)?(encoder|decoder|single)_layers$/.exec(name) ?? [];
    const depth = asCount(value);
    if (!part || !depth || !stacks.length || hasLayers(part)) return [];
    const others = stacks.filter(({ prefix }) => !/encoder|decoder/.test(prefix));
    return others.some((stack) => stackLength(stack) === depth) ? [] : [{ key: [name], value: depth }];
  });
}
