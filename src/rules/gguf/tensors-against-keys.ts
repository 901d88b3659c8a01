import { defineCheck, fails, type Problem } from '../../engine/check.js';
import type { Comparison } from '../../expect/gguf/compare.js';
import { comparison, gguf } from '../../expect/gguf/facts.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { namesOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, list, shapeText } from '../../util/words.js';
import { ggufTensorMismatch } from './rules.js';
import { CONVERT, isGguf, REFUSED } from './shared.js';

/** For an architecture that the table lacks, where blocks may differ by design. */
const GUESSED = { impacts: [fails('llama.cpp')], unproven: true };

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

function* nameProblems({ architecture }: GgufModel, { missing, unexpected, isTabled }: Comparison): Iterable<Problem> {
  if (missing.length) {
    const absent = `${nameList(missing)} ${agree(missing.length, 'is', 'are')} missing`;
    yield {
      subject: 'missing',
      about: 'missing',
      ...(!isTabled && GUESSED),
      message: isTabled
        ? absent
        : `${absent}, which blocks that are otherwise alike have; llama.cpp refuses the model unless that is by design`,
      help: `${CONVERT}, from a checkpoint that has ${agree(missing.length, 'it', 'them')}`,
      tensors: missing,
    };
  }
  if (unexpected.length) {
    yield {
      subject: 'unused',
      about: 'unexpected',
      message: `${architecture} has no use for ${nameList(unexpected)}`,
      help: `${CONVERT} without ${agree(unexpected.length, 'it', 'them')}, or as the architecture that it really is`,
      tensors: unexpected,
    };
  }
}

function* oddShapeProblems({ odd }: Comparison): Iterable<Problem> {
  const [first] = odd;
  if (!first) return;
  yield {
    subject: 'odd shapes',
    about: 'shape',
    ...GUESSED,
    message: `${first.name} is ${shapeText(first.shape)}, but ${shapeText(first.expected)} in every other block; llama.cpp refuses the model unless that is by design`,
    help: `${CONVERT}, from a checkpoint whose layers agree`,
    tensors: namesOf(odd),
  };
}

function* shapeProblems({ mismatches }: Comparison): Iterable<Problem> {
  const [first] = mismatches;
  if (!first) return;
  const { name, shape, expected, from } = first;
  const others = mismatches.length > 1 ? ` (likewise ${count(mismatches.length - 1, 'more tensor')})` : '';
  yield {
    subject: 'shapes',
    about: 'shape',
    message: `${name} is ${shapeText(shape)}, but ${list(from)} ${agree(from.length, 'makes', 'make')} it ${shapeText(expected)}${others}`,
    help: mismatches.every(({ isVocabulary }) => isVocabulary)
      ? `llama.cpp needs exactly one row for each token: make the tokenizer and the embedding agree, and ${CONVERT}`
      : `${CONVERT}, with the config that belongs to these weights`,
    tensors: mismatches.map((mismatch) => mismatch.name),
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
    yield* nameProblems(model, comparison);
    yield* shapeProblems(comparison);
    yield* oddShapeProblems(comparison);
    if (!comparison.isTabled)
      yield {
        what: `which tensors ${model.architecture} needs, and their shapes`,
        unread: 'its blocks are only compared with each other',
        isUnlearnt: true,
      };
  },
});
