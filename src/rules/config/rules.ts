import type { Rule } from '../../engine/check.js';

export const invalidConfig: Rule = { id: 'invalid-config', severity: 'error' };

export const unsupportedByTarget: Rule = { id: 'unsupported-by-target', severity: 'error' };
