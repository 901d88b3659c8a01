import type { Rule } from '../../engine/check.js';

export const invalidAdapter: Rule = { id: 'invalid-adapter', severity: 'error', stage: 'names' };

export const baseMismatch: Rule = { id: 'base-mismatch', severity: 'error' };
