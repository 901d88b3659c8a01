import { hashMismatchCheck } from './hash-mismatch.js';
import { nonFiniteValuesCheck } from './non-finite-values.js';
import { zeroedValuesCheck } from './zeroed-values.js';

export const checks = [hashMismatchCheck, nonFiniteValuesCheck, zeroedValuesCheck];
