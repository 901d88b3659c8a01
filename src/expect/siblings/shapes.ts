import type { Config } from '../../facts/checkpoint.js';
import { expertCount, type Field, fieldIn, textSection } from '../../formats/config.js';
import { sameShape } from '../../formats/weights/format.js';
import type { Parameter, Series, Stack, Tensors } from '../../tensors/model.js';
import { outermost, plainTensor, tensorNames } from '../../tensors/parameters.js';
import { unpack } from '../../tensors/quant/members.js';
import { groupBy, maxBy, product } from '../../util/collections.js';
import type { Mismatch } from '../comparison.js';
import { comparableIn, slackOf, wrongAxesOf } from '../match.js';
import { settingOf } from './depth.js';
import { isSetApart } from './kinds.js';

/** The product of some fields. It is unknown unless the config has them all. */
type Size = readonly (Field | undefined)[];

const BACKBONE = /^((model|language_model|transformer|llm)\.)*/;
const EMBEDDING = /^(embed_tokens|tok_embeddings|wte)\.weight$/;

/** The shapes of the few names that nearly all language models use alike. */
function usualShapes(config: Config, allSeries: readonly Series[]): (series: Series) => Size[] | undefined {
  const text = textSection(config);
  const size = (...names: string[]): Size => [fieldIn(text, names)];
  const nameOf = ({ template }: Series): string => template.replace(BACKBONE, '');
  const rows = (name: RegExp): number =>
    allSeries.find((series) => name.test(nameOf(series)))?.parameters[0]?.members.weight?.layout?.shape[0] ?? 0;
  const hidden = size('hidden_size', 'n_embd', 'n_embed', 'd_model');
  const vocabulary = size('padded_vocab_size', 'embedding_size', 'vocab_size');
  // An embedding may have more rows than the head, for tokens that are never predicted.
  const headRows = rows(/^lm_head\.weight$/);
  const embedding = [
    headRows === vocabulary[0]?.value && rows(EMBEDDING) > headRows ? [undefined] : vocabulary,
    hidden,
  ];
  const inLayers = new Map([
    ['layers.*.input_layernorm.weight', [hidden]],
    // With experts, intermediate_size may be theirs and not that of the dense layers.
    ['layers.*.mlp.down_proj.weight', [hidden, expertCount(text) ? [undefined] : size('intermediate_size')]],
    ['layers.*.self_attn.k_proj.weight', [[...size('num_key_value_heads'), ...size('head_dim')], hidden]],
  ]);
  return (series) => (EMBEDDING.test(nameOf(series)) ? embedding : inLayers.get(nameOf(series)));
}

function againstConfig(parameter: Parameter, sizes: readonly Size[]): Mismatch[] {
  const expected = sizes.map((fields) => product(fields.map((field) => field?.value ?? 0)) || undefined);
  const stored = unpack(parameter);
  // Some models add a row, for a padding token.
  const wrongAxes = wrongAxesOf(stored, expected, slackOf(parameter) || 1);
  if (!wrongAxes) return [];
  const actual = stored.shape ?? [stored.elements ?? 0];
  const fields = sizes.filter((_, axis) => expected[axis] && (!stored.shape || wrongAxes.includes(axis))).flat();
  const settings = fields.flatMap((field) => (field ? settingOf(field) : []));
  return [{ parameter, actual, expected, settings, tensors: tensorNames([parameter]), isCertain: actual.includes(0) }];
}

const plainShape = (parameter: Parameter): readonly number[] | undefined => plainTensor(parameter)?.layout?.shape;

function* againstSiblings({ parameters }: Series, isAnchored: boolean, config?: Config): Iterable<Mismatch> {
  const plain = parameters.filter(plainShape);
  const shapeOf = (parameter?: Parameter): readonly number[] => (parameter && plainShape(parameter)) ?? [];
  if (plain.every((parameter) => sameShape(shapeOf(parameter), shapeOf(plain[0])))) return;
  const groups = [...groupBy(plain, (parameter) => String(shapeOf(parameter))).values()];
  // However many layers are empty or flat, the real shape is that of the others.
  const usual = maxBy(groups, (group) =>
    shapeOf(group[0]).includes(0) ? -1 : shapeOf(group[0]).length * plain.length + group.length,
  );
  const expected = shapeOf(usual?.[0]);
  for (const group of groups.filter((group) => group !== usual && !expected.includes(0))) {
    const actual = shapeOf(group[0]);
    const layer = outermost(group[0].block);
    const isBroken = actual.includes(0) || (expected.length > 1 && sameShape(actual, [product(expected)]));
    const isInner = layer !== layer.stack?.blocks[0] && layer !== layer.stack?.blocks.at(-1);
    const isLone = groups.length === 2 && group.length === 1 && plain.length > 2;
    if (!isBroken && !(isAnchored && isLone && isInner && !isSetApart(config, [layer]))) continue;
    for (const parameter of group)
      yield {
        parameter,
        actual,
        expected,
        settings: [],
        tensors: tensorNames([parameter]),
        isCertain: isBroken && isAnchored,
      };
  }
}

/** Each parameter against the config where its name is a usual one, and otherwise against the same one in other layers. */
export function siblingMismatches(
  tensors: Tensors,
  anchored: ReadonlySet<Stack | undefined>,
  config: Config | undefined,
  hasUsualNames: boolean,
): Mismatch[] {
  const shapeOf = config && hasUsualNames ? usualShapes(config, tensors.series) : undefined;
  const isComparable = comparableIn(tensors);
  return tensors.series.flatMap((series) => {
    const { parameters } = series;
    const [first] = parameters;
    const sizes = shapeOf?.(series);
    const mismatches = sizes
      ? parameters.filter(isComparable).flatMap((parameter) => againstConfig(parameter, sizes))
      : [];
    // Layers that differ among themselves, in shape or in having it, do not all follow the config.
    if (mismatches.length === (first?.block.stack?.blocks.length ?? 1)) return mismatches;
    return [...againstSiblings(series, anchored.has(first && outermost(first.block).stack), config)];
  });
}
