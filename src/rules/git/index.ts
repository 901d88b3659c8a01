import { lfsMismatchCheck } from './lfs-mismatch.js';
import { missingLfsObjectCheck } from './missing-lfs-object.js';
import { unstagedFileCheck } from './unstaged-file.js';

export const checks = [lfsMismatchCheck, missingLfsObjectCheck, unstagedFileCheck];
