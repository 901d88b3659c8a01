import { defineCheck, oncePerFolder } from '../../engine/check.js';
import { fails } from '../../engine/problem.js';
import { processor } from '../../facts/processor.js';
import { jsonOutcomes } from '../small-files.js';
import { invalidProcessor } from './rules.js';

export const processorFiles = defineCheck({
  rule: invalidProcessor,
  what: 'the processor',
  impacts: [fails('own')],
  appliesTo: oncePerFolder,
  needs: { processor },
  run: ({ checkpoint, processor }) =>
    processor.files.flatMap((file) => [...jsonOutcomes(file, checkpoint, 'the processor')]),
});
