import type { Rule } from '../../engine/check.js';

export const invalidProcessor: Rule = { id: 'invalid-processor', severity: 'error' };

export const missingPreprocessor: Rule = {
  id: 'missing-preprocessor',
  severity: 'warning',
  stage: 'values',
  about: 'preprocessor',
};
