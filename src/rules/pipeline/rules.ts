import type { Rule } from '../../engine/check.js';

export const invalidPipeline: Rule = { id: 'invalid-pipeline', severity: 'error' };
