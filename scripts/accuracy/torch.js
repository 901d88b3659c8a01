// `.bin` files that torch wrote, sound and damaged, against what transformers makes of them.
import { figure, judged } from './judged.js';
import { hasError } from './lint.js';

export function trial(options) {
  const { sound, refused } = judged(['transformers'], 'accuracy.torch_cases', options);
  return [
    figure('files that load: no error', 100, sound, (one) => !hasError(one)),
    figure('files that fail or load wrong: an error', 100, refused, hasError),
  ];
}
