import type { Rule } from '../../engine/check.js';

export const misnamedTensors: Rule = { id: 'misnamed-tensors', severity: 'error', stage: 'names' };

export const inconsistentLayers: Rule = {
  id: 'inconsistent-layers',
  severity: 'error',
  stage: 'structure',
  about: 'missing',
};

export const missingComponent: Rule = {
  id: 'missing-component',
  severity: 'error',
  stage: 'structure',
  about: 'missing',
};

export const shapeMismatch: Rule = { id: 'shape-mismatch', severity: 'error', stage: 'shapes', about: 'shape' };

export const unusedTensors: Rule = { id: 'unused-tensors', severity: 'warning', stage: 'values', about: 'unexpected' };
