import { defineCheck, loadsWrong } from '../../engine/check.js';
import * as basic from '../../facts/basic.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import type { TensorValues } from '../../sources/scan/tally.js';
import { groupBy, namesOf, sumOf, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, digits, list } from '../../util/words.js';
import { hasValues, placeOf, scannedValues } from './facts.js';
import { holdsPackedBits, isHead, isLimit, isMask, kindOf } from './kinds.js';
import { nonFiniteValues } from './rules.js';

/** The rows of the embedding that a token can reach. All are in use where it may serve as the head too. */
const rowsInUse: Fact<number | undefined> = async ({ facts: { config }, runContext, ask }) => {
  // A multimodal model's special ids may lie beyond its tokenizer.
  if (!runContext.deep || config?.value.tie_word_embeddings !== false || config.value.text_config) return undefined;
  return (await ask(tokenizer))?.tokens.size;
};

function isUnreachable(tensor: TensorValues, rows = Infinity): boolean {
  const { name, layout, counts } = tensor;
  const isEmbedding = kindOf(tensor) === 'tokens' && !isHead(name) && name.endsWith('.weight');
  return isEmbedding && (counts.firstBad ?? 0) * tensor.unitValues >= rows * (layout.shape[1] ?? 1);
}

function isHarmless({ name, counts: { nan, infinite, negativeInfinite } }: TensorValues): boolean {
  return !nan && (isLimit(name) || (isMask(name) && infinite === negativeInfinite));
}

/** Infinity in a buffer of an unknown use may be meant. */
const isCertain = ({ name, layout, counts }: TensorValues): boolean =>
  counts.nan > 0 || layout.shape.length > 1 || /weight|bias|scale|absmax|SCB|gamma|beta/.test(name);

/** Such as "[3, 17]". */
function firstIndex({ layout: { shape }, counts: { firstBad = 0 }, unitValues }: TensorValues): string {
  let rest = firstBad * unitValues;
  const index = shape.toReversed().map((size) => {
    const position = rest % size;
    rest = Math.floor(rest / size);
    return position;
  });
  return `[${index.reverse().join(', ')}]`;
}

function describe(tensors: readonly [TensorValues, ...TensorValues[]], { format }: Checkpoint) {
  const [first] = tensors;
  // Tied tensors share their counts.
  const counts = unique(tensors.map((tensor) => tensor.counts));
  const [nan, infinite] = [sumOf(counts, ({ nan }) => nan), sumOf(counts, ({ infinite }) => infinite)];
  const found = list(
    [nan && `${digits(nan)} NaN`, infinite && `${digits(infinite)} infinite`].filter((text) => text !== 0),
  );
  const areScales = tensors.every(({ unitValues }) => unitValues > 1);
  const what = `${found} ${areScales ? 'block scale' : 'value'}${agree(nan + infinite, '', 's')}`;
  const isLocated = first.layout.shape.length > 0 && format !== 'torch';
  const where =
    tensors.length > 1
      ? `${count(tensors.length, 'tensor')} hold ${what}: ${nameList(namesOf(tensors), 2)}`
      : `${first.name} holds ${what}${isLocated ? `, ${agree(nan + infinite, '', 'the first ')}at ${firstIndex(first)}` : ''}`;
  const hasOverflowed = !nan && tensors.every(({ layout }) => layout.dtype === 'F16');
  return {
    where,
    help: hasOverflowed
      ? 'F16 ends at 65,504; convert again from the source weights, to BF16 or F32'
      : 'go back to sound weights, and repeat the training step, merge or conversion that wrote these',
  };
}

export const nonFinite = defineCheck({
  rule: nonFiniteValues,
  what: 'NaN and infinity',
  impacts: [loadsWrong('any')],
  appliesTo: hasValues,
  needs: { values: scannedValues },
  optional: { tensors: basic.tensors, rowsInUse },
  *run({ values: { scanned, skips }, tensors, rowsInUse, checkpoint }) {
    yield* skips;
    const names = tensors?.byName ?? new Set(namesOf(scanned));
    const found = scanned.filter(
      (tensor) =>
        tensor.counts.firstBad !== undefined &&
        !isHarmless(tensor) &&
        !isUnreachable(tensor, rowsInUse) &&
        !holdsPackedBits(tensor.name, (name) => names.has(name)),
    );
    // A method that we do not know may also store bits under a float dtype.
    const { recipe, allowsPlain } = tensors?.quantization ?? {};
    const mayBePacked = recipe?.schemes.length === 0 && !allowsPlain;
    const subjectOf = (tensor: TensorValues) =>
      mayBePacked ? 'unknown packing' : isCertain(tensor) ? 'weights' : 'buffers';
    for (const [subject, group] of groupBy(found, subjectOf)) {
      const { where, help } = describe(group, checkpoint);
      const unproven = subject !== 'weights';
      const message = `${where}; the model loads, and ${unproven ? 'unless that is meant ' : ''}its output is spoilt`;
      yield { subject, unproven, message, help, at: placeOf(group[0], tensors), tensors: namesOf(group) };
    }
  },
});
