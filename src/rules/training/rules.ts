import type { Rule } from '../../engine/check.js';

export const invalidTrainingState: Rule = { id: 'invalid-training-state', severity: 'warning' };
