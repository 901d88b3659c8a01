import type { Check } from '../../engine/check.js';

export const checks: readonly Check[] = [];
