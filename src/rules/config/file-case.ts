import { defineFolderCheck, fails } from '../../engine/check.js';
import { misspeltFiles } from '../../facts/misspelt.js';
import { renameFiles } from '../renames.js';
import { invalidConfig } from './rules.js';

export const fileCase = defineFolderCheck({
  rule: invalidConfig,
  what: 'the spelling of file names',
  impacts: [fails('own')],
  needs: { misspeltFiles },
  *run({ checkpoint, misspeltFiles }) {
    for (const { name, path, wanted, isNeeded } of misspeltFiles) {
      const isCase = name.toLowerCase() === wanted.toLowerCase();
      // Of two spellings, either may be the one that is meant.
      const hasRival = misspeltFiles.some((other) => other.wanted === wanted && other.name !== name);
      yield {
        subject: `${name} ${isCase ? 'case' : 'name'}`,
        unproven: !isNeeded,
        message: isCase
          ? `${name} is in the wrong case: loaders look for ${wanted}, and do not find it on Linux or on the Hub`
          : `there is ${name}, but loaders look for ${wanted}`,
        help: `rename it to ${wanted}`,
        // A download may be another model's, so the lint that follows must find no error in it.
        fix: hasRival ? undefined : { ...renameFiles(checkpoint.folder, [name, wanted]), uncovers: isCase },
        at: { file: path },
      };
    }
  },
});
