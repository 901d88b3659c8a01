import { missingCodeCheck } from './missing-code.js';

export const checks = [missingCodeCheck];
