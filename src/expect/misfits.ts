import { groupBy, maxBy, product } from '../base/collections.js';
import type { Config, SomeFacts } from '../folder/facts.js';
import { sameShape } from '../formats/weights/safetensors.js';
import { hasFloatPayload, unpack } from '../quant/members.js';
import type { Parameter, Series, Stack, Tensors } from '../tensors/model.js';
import { outermost, plainTensor } from '../tensors/parameters.js';
import { familyOf } from './family.js';
import { type ExpectedShape, expectedShapes, type Size, usualShapes } from './shapes.js';
import { isSetApart } from './siblings/by-design.js';
import { findAnchors } from './siblings/depth.js';

/** A parameter of the wrong shape. */
export interface Misfit {
  readonly parameter: Parameter;
  readonly actual: readonly number[];
  readonly expected: readonly (number | undefined)[];
  /** The config's sizes that it contradicts; none when it contradicts its siblings, or has another rank. */
  readonly sizes: readonly Size[];
  readonly isCertain: boolean;
}

/** Packing pads an axis to a whole word. */
const PADDING = 32;

const plainShape = (parameter: Parameter): readonly number[] | undefined => plainTensor(parameter)?.layout?.shape;

function againstConfig(parameter: Parameter, sizes: ExpectedShape, isKnownFamily: boolean): Misfit | undefined {
  const { shape, elements } = unpack(parameter);
  const misfit = (actual: readonly number[], wrong: ExpectedShape): Misfit => ({
    parameter,
    actual,
    expected: sizes.map((size) => size?.value),
    sizes: wrong.filter((size) => size !== undefined),
    isCertain: isKnownFamily || actual.includes(0),
  });
  if (elements !== undefined) {
    return Math.abs(elements - product(sizes.map((size) => size?.value ?? Number.NaN))) > 1
      ? misfit([elements], sizes)
      : undefined;
  }
  if (!shape) return undefined;
  if (shape.length !== sizes.length) return misfit(shape, []);
  // Other families may add a row, for a padding token.
  const slack = parameter.scheme ? PADDING : isKnownFamily ? 0 : 1;
  const isWrong = (size: Size | undefined, axis: number): boolean => {
    const actual = shape[axis] ?? 0;
    return size ? actual < size.value || actual > size.value + slack : actual === 0;
  };
  return sizes.some(isWrong) ? misfit(shape, sizes.filter(isWrong)) : undefined;
}

function* againstSiblings({ parameters }: Series, isAnchored: boolean, config?: Config): Iterable<Misfit> {
  const plain = parameters.filter(plainShape);
  const shapeOf = (parameter?: Parameter): readonly number[] => (parameter && plainShape(parameter)) ?? [];
  if (plain.every((parameter) => sameShape(shapeOf(parameter), shapeOf(plain[0])))) return;
  const groups = [...groupBy(plain, (parameter) => String(shapeOf(parameter))).values()];
  // However many layers are empty or flat, the real shape is that of the others.
  const usual = maxBy(groups, (own) =>
    shapeOf(own[0]).includes(0) ? -1 : shapeOf(own[0]).length * plain.length + own.length,
  );
  const expected = shapeOf(usual?.[0]);
  for (const group of groups.filter((own) => own !== usual && !expected.includes(0))) {
    const actual = shapeOf(group[0]);
    const layer = outermost(group[0].block);
    const isBroken = actual.includes(0) || (expected.length > 1 && sameShape(actual, [product(expected)]));
    const isInner = layer !== layer.stack?.blocks[0] && layer !== layer.stack?.blocks.at(-1);
    const isLone = groups.length === 2 && group.length === 1 && plain.length > 2;
    if (!isBroken && !(isAnchored && isLone && isInner && !isSetApart(config, [layer]))) continue;
    for (const parameter of group) yield { parameter, actual, expected, sizes: [], isCertain: isBroken && isAnchored };
  }
}

/** Each parameter against the config where that gives its shape, and otherwise against the same one in other layers. */
export function* findMisfits(facts: SomeFacts, tensors: Tensors): Iterable<Misfit> {
  const { config, checkpoint } = facts;
  const family = familyOf(facts);
  const anchored = new Set<Stack | undefined>(findAnchors(tensors, config, family).map(({ stack }) => stack));
  const byConfig = family
    ? expectedShapes(family, tensors.series)
    : config && checkpoint.loader === 'transformers'
      ? usualShapes(config, tensors.series)
      : undefined;
  // Beside a quantisation config, an integer "weight" of no known scheme may be packed in any way.
  const isComparable = (parameter: Parameter): boolean =>
    !tensors.quantization || parameter.scheme !== undefined || hasFloatPayload(parameter);
  for (const series of tensors.series) {
    const { template, parameters } = series;
    const sizes = byConfig?.get(template);
    const misfits: Misfit[] = [];
    for (const parameter of sizes ? parameters : []) {
      const misfit = sizes && isComparable(parameter) && againstConfig(parameter, sizes, family !== undefined);
      if (misfit) misfits.push(misfit);
    }
    // In another family, layers that differ among themselves, in shape or in having it, do not all follow the config.
    const isTrusted = family || misfits.length === (parameters[0]?.block.stack?.blocks.length ?? 1);
    if (misfits.length && isTrusted) yield* misfits;
    else if (!family || !sizes?.every(Boolean)) {
      yield* againstSiblings(series, anchored.has(parameters[0] && outermost(parameters[0].block).stack), config);
    }
  }
}
