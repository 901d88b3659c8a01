import type { Rule } from '../../engine/check.js';

export const lfsMismatch: Rule = { id: 'lfs-mismatch', severity: 'error' };

export const missingLfsObject: Rule = {
  id: 'missing-lfs-object',
  severity: 'error',
  // Last, since a rule that tried to read a small file has already said that its object is missing.
  stage: 'history',
};

export const unstagedFile: Rule = { id: 'unstaged-file', about: 'unstaged', severity: 'warning' };
