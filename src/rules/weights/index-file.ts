import { defineCheck, fails } from '../../engine/check.js';
import { indexFile } from '../../facts/basic.js';
import { unreadableProblems } from '../small-files.js';
import { indexRepair } from './repair/fix.js';
import { invalidIndex } from './rules.js';

export const indexFileCheck = defineCheck({
  rule: invalidIndex,
  what: 'the index',
  impacts: [fails('own')],
  needs: { indexFile, indexRepair },
  *run({ checkpoint, indexFile, indexRepair }) {
    for (const problem of unreadableProblems(indexFile, checkpoint)) yield { ...problem, ...indexRepair() };
  },
});
