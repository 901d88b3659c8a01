// ONNX models that onnx wrote, sound and mishandled, against what onnxruntime makes of them.
import { figure, judged } from './judged.js';
import { hasError, isClean } from './lint.js';
import { ONNX } from './tools/pins.js';

export function trial(options) {
  const { sound, refused } = judged(ONNX, 'accuracy.onnx_cases', options);
  return [
    figure('models that run: no finding', 100, sound, isClean),
    figure('models that are refused: an error', 95, refused, hasError),
  ];
}
