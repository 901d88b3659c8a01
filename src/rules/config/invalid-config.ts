import { oncePerFolder } from '../../engine/check.js';
import { catalogueOf } from '../../expect/model-class.js';
import { absentConfig } from '../../facts/absence.js';
import { miscasedFiles } from '../../facts/miscased.js';
import { countKeys, findDuplicateKeys } from '../../formats/json/position.js';
import { shorten } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { nonObjectProblems, unreadableProblems } from '../small-files.js';
import { quotedArguments } from './diffusers.js';
import { fieldProblems } from './fields.js';
import { invalidConfig } from './rules.js';

export const invalidConfigCheck = legacyCheck({
  rule: invalidConfig,
  needs: [],
  asks: { absence: absentConfig, catalogue: catalogueOf, miscased: miscasedFiles },
  appliesTo: oncePerFolder,
  *check({ checkpoint, configFiles = [], config, headers, absence, catalogue, miscased }) {
    const { loader, require } = checkpoint;
    for (const file of configFiles) {
      const { name, path, json } = file;
      yield* unreadableProblems(file, checkpoint);
      if (json?.value === undefined) continue;
      yield* nonObjectProblems(file);
      const [duplicate] = findDuplicateKeys(json.text, countKeys(json.value));
      if (duplicate) {
        yield {
          subject: `${name} duplicates`,
          severity: 'warning',
          message: `${name} has the duplicate key ${shorten(duplicate.key, 80)}: the last one silently wins`,
          help: 'keep one of them',
          at: { file: path, offset: duplicate.offset, length: duplicate.length },
        };
      }
    }
    if (config && loader === 'transformers') {
      yield* fieldProblems(config, configFiles[0]?.json?.text ?? '', catalogue, Boolean(headers?.length));
    }
    if (config && loader === 'diffusers') yield* quotedArguments(config, catalogue);
    for (const { name, path, wanted, isNeeded } of miscased) {
      yield {
        subject: `${name} case`,
        severity: isNeeded ? undefined : 'warning',
        message: `${name} is in the wrong case: loaders look for ${wanted}, and do not find it on Linux or on the Hub`,
        help: `rename it to ${wanted}`,
        at: { file: path },
      };
    }
    if (miscased.some(({ wanted }) => wanted === absence?.name)) return;
    if (absence && require === 'index') yield { unread: `whether ${absence.name} exists: only the index is required` };
    else if (absence) {
      yield {
        subject: 'absent',
        severity: absence.proof ? undefined : 'warning',
        message: `there is no ${absence.name} beside the weights, and ${loader} cannot build the model without one`,
        help: `add the ${absence.name} that was saved with them`,
        lacks: [absence.name],
      };
    }
  },
});
