// Checkpoints of Trainer and accelerate, whole and mishandled, against what resuming makes of them.
import { figure, judged } from './judged.js';
import { hasError, isClean } from './lint.js';

export function trial(options) {
  const { sound, refused } = judged(['transformers'], 'accuracy.resuming_cases', options);
  return [
    figure('resumes as it should: no finding', 100, sound, isClean),
    figure('fails or loses its state: a warning', 85, refused, (one) => !isClean(one) && !hasError(one)),
  ];
}
