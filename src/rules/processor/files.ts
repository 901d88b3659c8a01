import { defineFolderCheck, fails } from '../../engine/check.js';
import { processor } from '../../facts/processor.js';
import { jsonOutcomes } from '../small-files.js';
import { invalidProcessor } from './rules.js';

export const processorFiles = defineFolderCheck({
  rule: invalidProcessor,
  what: 'the processor',
  impacts: [fails('own')],
  needs: { processor },
  run: ({ checkpoint, processor }) =>
    processor.files.flatMap((file) => [...jsonOutcomes(file, checkpoint, 'the processor')]),
});
