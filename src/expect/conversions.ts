import type { Conversion, Expression } from '../data/entry.js';
import { evaluate } from '../data/expression.js';
import { getOrInsert } from '../util/collections.js';
import { isInRange } from '../util/versions.js';
import { type Expectation, type ExpectedTensor, isUnknown, type Quantity, shapeOf } from './expectation.js';

// The loader's way from a stored name to the model's tensors, and the way back: "Stored names" in docs/formats.md.

/** What a stored tensor becomes. */
export interface Destination {
  /** The model's names, if it has them; several where the tensor is split. */
  readonly names: readonly string[];
  /** The rule that joins, splits or reshapes it. */
  readonly rule?: Conversion;
  /** Which of the rule's patterns it matches. */
  readonly piece: number;
  /** The base model's prefix had to be added or stripped. */
  readonly prefix?: 'added' | 'stripped';
  /** A `model.` within the language model had to be left out. */
  readonly skipsInnerModel?: boolean;
}

interface Applied {
  readonly rule: Conversion;
  /** One of these must start the name, and is set aside. */
  readonly scopes: readonly string[];
}

const LEGACY: readonly Conversion[] = [
  { from: ['LayerNorm.gamma'], to: ['LayerNorm.weight'] },
  { from: ['LayerNorm.beta'], to: ['LayerNorm.bias'] },
  { from: ['\\.weight_g$'], to: ['.parametrizations.weight.original0'] },
  { from: ['\\.weight_v$'], to: ['.parametrizations.weight.original1'] },
];

/** The first release that applies `INNER_MODEL` to every model. */
export const SKIPS_INNER_MODEL = '5.23';
const INNER_MODEL: Conversion = {
  from: ['^model\\.language_model\\.model', '^language_model\\.model\\.model'],
  to: ['model.language_model'],
};

const legacyRules = ({ fields }: Expectation): readonly Conversion[] =>
  isInRange(fields.entry?.library, { since: SKIPS_INNER_MODEL }) ? [...LEGACY, INNER_MODEL] : LEGACY;

/** Some patterns take quadratic time, and no model has such a name. */
const LONGEST_NAME = 500;

const patterns = new Map<string, RegExp>();
const search = (pattern: string, name: string) => getOrInsert(patterns, pattern, () => new RegExp(pattern)).exec(name);

const filled = (replacement: string, match: RegExpExecArray, renumber?: Expression): string =>
  replacement.replace(/\\(\d)/g, (_, group) => {
    const text = match[Number(group)] ?? '';
    return renumber && group === '1' ? String(evaluate(renumber, () => Number(text))) : text;
  });

function rulesOf({ conversions, prefix }: Expectation): Applied[] {
  return conversions.flatMap(({ at, rules }) => {
    const scope = `${at}.`.startsWith(prefix) ? `${at}.`.slice(prefix.length) : `${at}.`;
    return rules.map((rule) => ({ rule, scopes: at ? [prefix + scope, scope] : [''] }));
  });
}

/** The earliest match of some patterns, with a way to replace it. */
function matchIn(name: string, from: readonly string[], scopes: readonly string[], renumber?: Expression) {
  const scope = scopes.find((start) => name.startsWith(start));
  if (scope === undefined) return undefined;
  const rest = name.slice(scope.length);
  let first: { match: RegExpExecArray; piece: number } | undefined;
  for (const [piece, pattern] of from.entries()) {
    const match = search(pattern, rest);
    if (match && match.index < (first?.match.index ?? Infinity)) first = { match, piece };
  }
  if (!first) return undefined;
  const { match, piece } = first;
  return { piece, replaced: (to = '') => scope + rest.replace(match[0], () => filled(to, match, renumber)) };
}

/** Give it the names in sorted order: a group of renames starts only once its first pattern has matched. */
export function destinations(expectation: Expectation): (stored: string) => Destination {
  const { expectedTensors, prefix } = expectation;
  const all = rulesOf(expectation);
  const renames = [
    ...all.filter(({ rule }) => !rule.steps),
    ...legacyRules(expectation).map((rule) => ({ rule, scopes: [''] })),
  ];
  const converters = all.filter(({ rule }) => rule.steps);
  const started = new Set<Applied>();

  function converted(stored: string): Destination {
    let name = stored;
    let skipsInnerModel = false;
    for (const applied of renames) {
      const { from, to, group, renumber } = applied.rule;
      const found = matchIn(name, from, applied.scopes, renumber?.[0]);
      if (found && applied.rule === INNER_MODEL) skipsInnerModel = true;
      if (found?.piece === 0) started.add(applied);
      if (found && (!group || started.has(applied))) name = found.replaced(to[group ? found.piece : 0]);
    }
    for (const { rule, scopes } of converters) {
      const found = matchIn(name, rule.from, scopes);
      if (found) return { names: rule.to.map(found.replaced), rule, piece: found.piece, skipsInnerModel };
    }
    return { names: [name], piece: 0, skipsInnerModel };
  }

  function prefixed(destination: Destination, isKnown: (name: string) => boolean): Destination | undefined {
    const { names } = destination;
    const [name = ''] = names;
    if (prefix && name.startsWith(prefix) && isKnown(name.slice(prefix.length)))
      return { ...destination, names: names.map((other) => other.slice(prefix.length)), prefix: 'stripped' };
    if (prefix && isKnown(prefix + name))
      return { ...destination, names: names.map((other) => prefix + other), prefix: 'added' };
    return isKnown(name) ? destination : undefined;
  }

  const isSlot = (name: string): boolean => expectedTensors.has(name);
  const mayBeSlot = (name: string): boolean => isUnknown(expectation, name);
  return (stored) => {
    const asStored = { names: [stored], piece: 0 };
    const usual = stored.length > LONGEST_NAME ? asStored : converted(stored);
    const found = prefixed(usual, isSlot) ?? (isSlot(stored) ? prefixed(asStored, isSlot) : undefined);
    return found ?? prefixed(usual, mayBeSlot) ?? usual;
  };
}

export const isStacking = (rule?: Conversion): boolean => Boolean(rule?.steps?.some(([step]) => step === 'stack'));

/** A pattern that stands for one text, as that text. */
const literal = (pattern: string): string => pattern.replace(/[\\^$]/g, '');

/** The names under which saving would store a tensor of the model. A `*` stands for the numbers of its pieces. */
export function savedNames(expectation: Expectation): (name: string) => string[] {
  const rules = rulesOf(expectation).toReversed();
  return (name) => {
    let names = [name];
    for (const { rule, scopes } of rules.filter(({ rule }) => rule.steps)) {
      const found = matchIn(name, rule.to, scopes);
      if (found) names = (rule.pieces ?? rule.from.map(literal)).map(found.replaced);
      if (found) break;
    }
    for (const { rule, scopes } of rules) {
      const [pattern, replacement] = rule.back ?? [];
      if (pattern !== undefined)
        names = names.map((old) => matchIn(old, [pattern], scopes, rule.renumber?.[1])?.replaced(replacement) ?? old);
    }
    return names;
  };
}

/** What a stored tensor must look like. */
export interface StoredShape {
  readonly shape?: readonly Quantity[];
  /** It may also have these two axes the other way round. */
  readonly eitherWay?: readonly number[];
  /** How many numbered pieces make up the model's tensor. */
  readonly pieces?: Quantity;
}

const scaled = (size: Quantity, operation: string, value?: number): Quantity => ({
  ...size,
  formula: `(${size.formula}) ${operation}`,
  value: Number.isInteger(value) ? value : undefined,
});

export const swapped = <Item>(items: readonly Item[], [a = 0, b = 0]: readonly number[]): Item[] =>
  items.with(a, items.at(b) as Item).with(b, items.at(a) as Item);

/** Undoes a rule's steps on the shape of the model's tensor. */
export function storedShape(expectedTensor: ExpectedTensor, rule?: Conversion): StoredShape {
  let shape = shapeOf(expectedTensor);
  let [eitherWay, pieces]: [number[]?, Quantity?] = [];
  for (const [step, ...axes] of rule?.steps?.toReversed() ?? []) {
    const [axis = 0] = axes;
    const size = shape?.at(axis);
    if (!rule || !shape || !size || step === 'other' || axes.some((other) => !shape?.at(other))) return { pieces };
    const [sources, targets, value] = [rule.from.length, rule.to.length, size.value ?? Number.NaN];
    if (step === 'stack') [pieces, shape] = [size, shape.toSpliced(axis, 1)];
    // Only the halves of an expert are sure to be equal.
    if (step === 'concat')
      shape = shape.with(axis, scaled(size, `// ${sources}`, isStacking(rule) ? value / sources : undefined));
    if (step === 'chunk') shape = shape.with(axis, scaled(size, `* ${targets}`, value * targets));
    if (step === 'transpose' || step === 'orient') shape = swapped(shape, axes);
    if (step === 'orient') eitherWay = axes;
  }
  return { shape, eitherWay, pieces };
}
