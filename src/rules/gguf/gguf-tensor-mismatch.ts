import type { Problem } from '../../engine/problem.js';
import type { Comparison } from '../../expect/gguf/compare.js';
import { gguf, ggufComparison } from '../../expect/gguf/facts.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { namesOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, list, shapeText } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { CONVERT } from './key-problems.js';
import { ggufTensorMismatch } from './rules.js';

function* blockProblems(model: GgufModel, { wrongBlocks }: Comparison): Iterable<Problem> {
  if (!wrongBlocks) return;
  const [stated = 0] = model.numbers('block_count');
  const stored = wrongBlocks.length ? nameList(wrongBlocks.map((number) => `blk.${number}`)) : 'no block';
  yield {
    subject: 'blocks',
    about: wrongBlocks.some((number) => number >= stated) ? 'unexpected' : 'missing',
    message: `${model.architecture}.block_count is ${stated}, but the model holds ${stored}, so llama.cpp refuses it`,
    help: `${CONVERT}, from a folder whose config has the right number of layers`,
  };
}

function* nameProblems({ architecture }: GgufModel, { missing, unused, isTabled }: Comparison): Iterable<Problem> {
  if (missing.length) {
    const absent = `${nameList(missing)} ${agree(missing.length, 'is', 'are')} missing`;
    yield {
      subject: 'missing',
      about: 'missing',
      severity: isTabled ? undefined : 'warning',
      message: isTabled
        ? `${absent}, so llama.cpp refuses the model`
        : `${absent}, which blocks that are otherwise alike have; llama.cpp refuses the model unless that is by design`,
      help: `${CONVERT}, from a checkpoint that has ${agree(missing.length, 'it', 'them')}`,
      tensors: missing,
    };
  }
  if (unused.length) {
    yield {
      subject: 'unused',
      about: 'unexpected',
      message: `${architecture} has no use for ${nameList(unused)}, and llama.cpp refuses a model with tensors left over`,
      help: `${CONVERT} without ${agree(unused.length, 'it', 'them')}, or as the architecture that it really is`,
      tensors: unused,
    };
  }
}

function* oddShapeProblems({ odd }: Comparison): Iterable<Problem> {
  const [first] = odd;
  if (!first) return;
  yield {
    subject: 'odd shapes',
    about: 'shape',
    severity: 'warning',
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
    message: `${name} is ${shapeText(shape)}, but ${list(from)} ${agree(from.length, 'makes', 'make')} it ${shapeText(expected)}${others}, so llama.cpp refuses the model`,
    help: mismatches.every(({ isVocabulary }) => isVocabulary)
      ? `llama.cpp needs exactly one row for each token: make the tokenizer and the embedding agree, and ${CONVERT}`
      : `${CONVERT}, with the config that belongs to these weights`,
    tensors: mismatches.map((mismatch) => mismatch.name),
  };
}

export const ggufTensorMismatchCheck = legacyCheck({
  rule: ggufTensorMismatch,
  needs: ['tensors'],
  asks: { gguf, comparison: ggufComparison },
  appliesTo: ({ format }) => format === 'gguf',
  *check({ gguf, comparison }) {
    if (!gguf || !comparison)
      return yield { unread: 'tensors against the keys: this is no language model that llama.cpp knows' };
    const { model } = gguf;
    yield* blockProblems(model, comparison);
    yield* nameProblems(model, comparison);
    yield* shapeProblems(comparison);
    yield* oddShapeProblems(comparison);
    if (!comparison.isTabled)
      yield {
        unread: `which tensors ${model.architecture} needs, and their shapes: its blocks are only compared with each other`,
      };
  },
});
