import { defineFolderCheck, fails } from '../../engine/check.js';
import { absentConfig } from '../../facts/absence.js';
import { misspeltFiles } from '../../facts/misspelt.js';
import { invalidConfig } from './rules.js';

export const configExists = defineFolderCheck({
  rule: invalidConfig,
  what: 'whether the config exists',
  impacts: [fails('own')],
  needs: { absentConfig, misspeltFiles },
  *run({ checkpoint: { loader, require }, absentConfig: { name, proof }, misspeltFiles }) {
    if (misspeltFiles.some(({ wanted }) => wanted === name)) return;
    if (require === 'index') return yield { what: `whether ${name} exists`, unread: 'only the index is required' };
    yield {
      subject: 'absent',
      unproven: !proof,
      message: `there is no ${name} beside the weights, and ${loader} cannot build the model without one`,
      help: `add the ${name} that was saved with them`,
      lacks: [name],
    };
  },
});
