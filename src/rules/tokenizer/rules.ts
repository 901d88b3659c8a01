import type { Rule } from '../../engine/check.js';

export const invalidTokenizer: Rule = { id: 'invalid-tokenizer', severity: 'error' };
