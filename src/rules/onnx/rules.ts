import type { Rule } from '../../engine/check.js';

export const invalidOnnx: Rule = { id: 'invalid-onnx', severity: 'error' };
