import { defineCheck, type Problem } from '../../engine/check.js';
import type { DeepFile } from '../../facts/deep/types.js';
import { namesOf, sumOf, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { byteSize, count, digits } from '../../util/words.js';
import { zerosCheck } from './facts.js';
import type { Hole } from './holes.js';

function holeProblem(file: DeepFile, holes: readonly [Hole, ...Hole[]]): Problem {
  const [{ range, isTail }] = holes;
  const size = byteSize(sumOf(holes, ({ range: [from, to] }) => to - from));
  const tensors = unique(holes.flatMap((hole) => namesOf(hole.tensors)));
  const isCertain = holes.some((hole) => hole.isCertain);
  const where = isTail
    ? `ends in ${size} of zeros`
    : `has ${holes.length > 1 ? `${count(holes.length, 'stretch', 'stretches')} of zeros, ${size} in all, the first` : `${size} of zeros`} from byte ${digits(range[0])}`;
  return {
    subject: `hole in ${file.name}`,
    unproven: !isCertain,
    message: `${file.name} ${where}, over ${nameList(tensors, 2)}; ${isCertain ? 'it' : 'unless they are meant, it'} was not written in full, and the model loads with zeros for those weights`,
    help: 'download, copy or save the file again',
    at: { file: file.path },
    tensors,
  };
}

export const zeroRuns = defineCheck({
  ...zerosCheck,
  what: 'runs of zeros',
  *run({ zeros }) {
    yield* zeros.skips;
    for (const [file, [first, ...more]] of zeros.holes) if (first) yield holeProblem(file, [first, ...more]);
  },
});
