import { defineFolderCheck, fails } from '../../engine/check.js';
import { miscasedFiles } from '../../facts/miscased.js';
import { renameFiles } from '../weights/renames.js';
import { invalidConfig } from './rules.js';

export const fileCase = defineFolderCheck({
  rule: invalidConfig,
  what: 'the case of file names',
  impacts: [fails('own')],
  needs: { miscasedFiles },
  run: ({ checkpoint, miscasedFiles }) =>
    miscasedFiles.map(({ name, path, wanted, isNeeded }) => ({
      subject: `${name} case`,
      unproven: !isNeeded,
      message: `${name} is in the wrong case: loaders look for ${wanted}, and do not find it on Linux or on the Hub`,
      help: `rename it to ${wanted}`,
      // Of two spellings, either may be the one that is meant.
      fix:
        miscasedFiles.filter((other) => other.wanted === wanted).length > 1
          ? undefined
          : renameFiles(checkpoint.folder, [name, wanted]),
      at: { file: path },
    })),
});
