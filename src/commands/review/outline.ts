import type { Outline } from '../../engine/diff-types.js';
import type { SomeFacts } from '../../facts/checkpoint.js';
import { weightFiles } from '../../facts/weight-files.js';
import { architectureOf, expertCount, textSection } from '../../formats/config.js';
import { asCount, asString } from '../../formats/json/json.js';
import type { Parameter, Stack, Tensors } from '../../tensors/model.js';
import { isExperts, outermost, plainTensor } from '../../tensors/parameters.js';
import { unpack } from '../../tensors/quant/members.js';
import { groupBy, maxBy, product, sumOf, unique } from '../../util/collections.js';
import { ggufOutline } from './gguf-outline.js';

/** Such as "AWQ" or "none". */
export const schemeOf = ({ scheme }: Parameter): string => scheme?.label ?? 'none';

/** The outermost stacks, largest first. */
export function mainStacks({ series }: Tensors): Stack[] {
  const byStack = groupBy(series, ({ parameters: [first] }) => first && outermost(first.block).stack);
  const sizeOf = (stack: Stack): number => sumOf(byStack.get(stack) ?? [], ({ parameters }) => parameters.length);
  const isTower = ({ prefix }: Stack): number => Number(/vis|image|audio/.test(prefix));
  return [...byStack.keys()]
    .filter((stack) => stack !== undefined)
    .sort((a, b) => isTower(a) - isTower(b) || sizeOf(b) - sizeOf(a));
}

function valuesIn(parameter: Parameter): number {
  const { shape, elements } = unpack(parameter);
  // A lone companion, such as an activation scale, is no parameter.
  const isCompanion = !parameter.scheme && !plainTensor(parameter);
  return isCompanion ? 0 : (elements ?? (shape ? product(shape) : Number.NaN));
}

function schemesIn({ series, quantization }: Tensors): string {
  const forms = series.flatMap((one) => one.forms);
  const labels = unique(forms.map(([first]) => schemeOf(first)));
  const bits = maxBy(forms, ({ length }) => length)?.[0].recipe?.bits;
  if (!labels.length) return quantization && !quantization.recipe.schemes.length ? quantization.method : 'none';
  return labels.join(' + ') + (bits && labels.length === 1 && !/\d/.test(labels.join('')) ? ` ${bits}-bit` : '');
}

export function outlineOf(facts: SomeFacts): Outline {
  const { checkpoint, config, index, files, tensors } = facts;
  const shards = files ? weightFiles(files) : [];
  // Under an unknown method, a shape does not tell how many values are packed into it.
  const isCountable = tensors && tensors.quantization?.recipe.schemes.length !== 0;
  const counted = isCountable && sumOf(tensors.series, ({ parameters }) => sumOf(parameters, valuesIn));
  const numbered = maxBy(tensors?.stacks.filter(isExperts) ?? [], ({ blocks }) => blocks.length)?.blocks.length;
  return {
    path: checkpoint.path,
    architecture: config && (architectureOf(config) ?? asString(config.value._class_name ?? config.value.model_type)),
    scheme: tensors && schemesIn(tensors),
    tensors: tensors?.byName.size,
    parameters: counted || asCount(index?.metadata?.total_parameters),
    bytes: sumOf(shards, ({ size }) => size ?? Number.NaN) || index?.totalSize,
    shards: shards.length,
    layers: tensors && mainStacks(tensors)[0]?.blocks.length,
    experts: numbered ?? (config && expertCount(textSection(config))?.value),
    ...ggufOutline(facts),
  };
}
