import { invalidTokenizerCheck } from './invalid-tokenizer.js';

export const checks = [invalidTokenizerCheck];
