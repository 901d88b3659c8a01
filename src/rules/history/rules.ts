import type { Rule } from '../../engine/check.js';

export const vanishedTensors: Rule = {
  id: 'vanished-tensors',
  severity: 'warning',
  stage: 'history',
  about: 'missing',
};
