import type { Rule } from '../../engine/check.js';

export const invalidIndex: Rule = { id: 'invalid-index', severity: 'error' };

export const missingIndex: Rule = { id: 'missing-index', severity: 'error' };

export const missingShard: Rule = { id: 'missing-shard', severity: 'error' };

export const invalidShard: Rule = { id: 'invalid-shard', severity: 'error' };

export const leftoverWeights: Rule = { id: 'leftover-weights', severity: 'warning', stage: 'names' };

export const indexMismatch: Rule = { id: 'index-mismatch', severity: 'error', stage: 'index' };

export const implausibleSize: Rule = { id: 'implausible-size', severity: 'warning', stage: 'shapes', about: 'size' };

export const interruptedFix: Rule = { id: 'interrupted-fix', severity: 'error' };
