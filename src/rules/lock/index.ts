import { lockFileCheck } from './lock-file.js';
import { requiredHeadersCheck } from './required-headers.js';

export const checks = [lockFileCheck, requiredHeadersCheck];
