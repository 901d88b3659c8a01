import type { Rule } from '../../engine/check.js';

export const invalidGguf: Rule = { id: 'invalid-gguf', severity: 'error', stage: 'index' };

export const ggufTensorMismatch: Rule = { id: 'gguf-tensor-mismatch', severity: 'error', stage: 'structure' };
