import { defineCheck, fails, type Problem } from '../../engine/check.js';
import type { Comparison } from '../../expect/gguf/compare.js';
import { comparison, gguf } from '../../expect/gguf/facts.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { namesOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, list, shapeText } from '../../util/words.js';
import { ggufTensorMismatch } from './rules.js';
import { CONVERT, isGguf, REFUSED } from './shared.js';

function* blockProblems(model: GgufModel, { wrongBlocks }: Comparison): Iterable<Problem> {
  if (!wrongBlocks) return;
  const [stated = 0] = model.numbers('block_count');
  const stored = wrongBlocks.length ? nameList(wrongBlocks.map((number) => `blk.${number}`)) : 'no block';
  yield {
    subject: 'blocks',
    about: wrongBlocks.some((number) => number >= stated) ? 'unexpected' : 'missing',
    message: `${model.architecture}.block_count is ${stated}, but the model holds ${stored}`,
    help: `${CONVERT}, from a folder whose config has the right number of layers`,
  };
}

const them = (names: readonly string[]): string => agree(names.length, 'it', 'them');

function* missingProblems({ missing, needed }: Comparison): Iterable<Problem> {
  const tensors = [...missing, ...needed];
  if (!tensors.length) return;
  yield {
    subject: 'missing',
    about: 'missing',
    ...(!missing.length && { impacts: [fails('llama.cpp', { does: 'loads the model and then crashes' })] }),
    message: `${nameList(tensors)} ${agree(tensors.length, 'is', 'are')} missing`,
    help: `${CONVERT}, from a checkpoint that has ${them(tensors)}`,
    tensors,
  };
}

function* unexpectedProblems({ architecture }: GgufModel, { unexpected, unknown }: Comparison): Iterable<Problem> {
  const tensors = [...unexpected, ...unknown];
  if (!tensors.length) return;
  const isNew = !unexpected.length;
  yield {
    subject: 'unused',
    about: 'unexpected',
    unproven: isNew,
    message: `${architecture} has no use for ${nameList(tensors)}`,
    help: `${CONVERT} without ${them(tensors)}, ${isNew ? `unless your users have a later release or a fork that reads ${them(tensors)}` : 'or as the architecture that it really is'}`,
    tensors,
  };
}

function keyText(model: GgufModel, [key, value]: readonly [string, unknown]): string {
  if (key === 'vocab_size' && model.hasVocabulary) return `a token list of ${value}`;
  return value === undefined ? `the absence of ${model.fullName(key)}` : `${model.fullName(key)} ${value}`;
}

function* shapeProblems(model: GgufModel, { mismatches }: Comparison): Iterable<Problem> {
  const [first] = mismatches;
  if (!first) return;
  const { name, shape, expected } = first;
  const from = first.from.size ? [...first.from].map((key) => keyText(model, key)) : ['the architecture'];
  const others = mismatches.length > 1 ? ` (likewise ${count(mismatches.length - 1, 'more tensor')})` : '';
  yield {
    subject: 'shapes',
    about: 'shape',
    // Converters write 0 for a size that the model has no use for, so a build that reads it may be at fault.
    unproven: mismatches.every(({ expected, from }) => expected.includes(0) && [...from.values()].includes(0)),
    message: `${name} is ${shapeText(shape)}, but ${list(from, 5)} ${agree(from.length, 'makes', 'make')} it ${shapeText(expected)}${others}`,
    help: mismatches.every(({ from }) => from.size === 1 && from.has('vocab_size'))
      ? `llama.cpp needs exactly one row for each token: make the tokenizer and the embedding agree, and ${CONVERT}`
      : `${CONVERT}, with the config that belongs to these weights`,
    tensors: namesOf(mismatches),
  };
}

function* typeProblems({ halves }: Comparison): Iterable<Problem> {
  if (!halves.length) return;
  yield {
    subject: 'types',
    impacts: [fails('llama.cpp', { does: 'aborts on a CPU' })],
    message: `${nameList(halves)} ${agree(halves.length, 'is', 'are')} in half precision, not F32`,
    help: `${CONVERT} with llama.cpp's own converter, which keeps norms and biases in F32`,
    tensors: halves,
  };
}

export const tensorsAgainstKeys = defineCheck({
  rule: ggufTensorMismatch,
  what: 'tensors against the keys',
  impacts: REFUSED,
  appliesTo: isGguf,
  needs: { comparison, gguf },
  *run({ comparison, gguf: { model } }) {
    yield* blockProblems(model, comparison);
    yield* missingProblems(comparison);
    yield* unexpectedProblems(model, comparison);
    yield* shapeProblems(model, comparison);
    yield* typeProblems(comparison);
    if (comparison.unjudged.length)
      yield { what: list(comparison.unjudged), unread: 'how these keys decide that was not learnt', isUnlearnt: true };
  },
});
