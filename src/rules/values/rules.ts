import type { Rule } from '../../engine/check.js';

export const hashMismatch: Rule = { id: 'hash-mismatch', severity: 'error' };

export const nonFiniteValues: Rule = { id: 'non-finite-values', severity: 'error', stage: 'values', about: 'values' };

export const zeroedValues: Rule = { id: 'zeroed-values', severity: 'error', stage: 'values', about: 'values' };
