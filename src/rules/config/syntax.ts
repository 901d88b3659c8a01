import { defineFolderCheck, fails, POLICY } from '../../engine/check.js';
import { configFiles } from '../../facts/basic.js';
import { countKeys, findDuplicateKeys } from '../../formats/json/position.js';
import { shorten } from '../../util/words.js';
import { nonObjectProblems, unreadableProblems } from '../small-files.js';
import { invalidConfig } from './rules.js';

export const configSyntax = defineFolderCheck({
  rule: invalidConfig,
  what: 'the syntax of the config',
  impacts: [fails('any')],
  needs: { configFiles },
  *run({ checkpoint, configFiles }) {
    for (const file of configFiles) {
      const { name, path, json } = file;
      yield* unreadableProblems(file, checkpoint);
      if (json?.value === undefined) continue;
      yield* nonObjectProblems(file);
      const duplicates = findDuplicateKeys(json.text, countKeys(json.value));
      const [duplicate] = duplicates;
      if (duplicate) {
        yield {
          subject: `${name} duplicates`,
          items: duplicates.map(({ key }) => key),
          impacts: [POLICY],
          unproven: true,
          message: `${name} has the duplicate key ${shorten(duplicate.key, 80)}: the last one silently wins`,
          help: 'keep one of them',
          at: { file: path, offset: duplicate.offset, length: duplicate.length },
        };
      }
    }
  },
});
