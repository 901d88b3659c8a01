import type { Rule } from '../../engine/check.js';

export const missingCode: Rule = { id: 'missing-code', severity: 'error' };
