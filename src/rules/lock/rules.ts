import type { Rule } from '../../engine/check.js';

export const invalidLock: Rule = { id: 'invalid-lock', severity: 'warning' };
