import { invalidConfigCheck } from './invalid-config.js';
import { unsupportedByTargetCheck } from './unsupported-by-target.js';

export const checks = [invalidConfigCheck, unsupportedByTargetCheck];
