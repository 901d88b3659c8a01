import { defineCheck, loadsWrong, POLICY } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { FIX_JOURNAL, isFixLeftover } from '../../facts/fix-files.js';
import { joinPath } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { commandLine, pathArgument } from '../../util/shell.js';
import { interruptedFix } from './rules.js';

/** In a folder of standalone files, which has no main checkpoint, each of them says so. */
const names: Fact<readonly string[] | undefined> = ({ folder, runContext }) =>
  runContext.isMain === false && folder.names.includes('config.json') ? undefined : folder.names;

export const interruptedFixCheck = defineCheck({
  rule: interruptedFix,
  what: 'whether a fix was interrupted',
  impacts: [loadsWrong('any')],
  appliesTo: () => true,
  needs: { names },
  *run({ checkpoint: { folder }, names }) {
    const command = `run \`${commandLine(['fix', pathArgument(folder), '--write'])}\``;
    const leftovers = names.filter(isFixLeftover);
    if (names.includes(FIX_JOURNAL)) {
      yield {
        subject: 'journal',
        message:
          'a run of shard-lint fix was interrupted, so some files may have their new content and others their old',
        help: `${command}, which finishes it; until then, delete none of its hidden files`,
        at: { file: joinPath(folder, FIX_JOURNAL) },
      };
    } else if (leftovers[0]) {
      yield {
        subject: 'leftovers',
        impacts: [POLICY],
        unproven: true,
        message: `a run of shard-lint fix has left ${nameList(leftovers)}, and changed nothing else`,
        help: `unless it is still running, ${command}, which cleans up`,
        at: { file: joinPath(folder, leftovers[0]) },
      };
    }
  },
});
