import type { Rule } from '../../engine/check.js';

export const invalidModelCard: Rule = { id: 'invalid-model-card', severity: 'warning' };
