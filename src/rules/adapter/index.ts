import { baseMismatchCheck } from './base-mismatch.js';
import { invalidAdapterCheck } from './invalid-adapter.js';

export const checks = [invalidAdapterCheck, baseMismatchCheck];
