import { incompleteQuantGroupCheck } from './incomplete-quant-group.js';
import { quantConfigMismatchCheck } from './quant-config-mismatch.js';

export const checks = [quantConfigMismatchCheck, incompleteQuantGroupCheck];
