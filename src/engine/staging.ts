import type { Context } from '../facts/context.js';
import { joinPath } from '../util/paths.js';
import { SETTINGS_NAME } from '../util/project.js';
import { nameList } from '../util/ranges.js';
import { gitOn } from '../util/shell.js';
import { agree } from '../util/words.js';
import type { Diagnostic } from './run-checks.js';

const MAX_NAMED = 20;
const ON_PURPOSE = `; if git ignores weights on purpose, set "require" to "index" in ${SETTINGS_NAME}`;

/** For the git index: a file that it lacks may only need adding. */
export async function withStagingAdvice(
  problems: readonly Diagnostic[],
  context: Context,
): Promise<readonly Diagnostic[]> {
  const { workTree } = context.runContext;
  if (!workTree) return problems;
  // A file whose absence is an error of its own needs no second finding.
  const lacking = new Set(problems.flatMap(({ lacks = [] }) => lacks));
  const kept = problems.filter(({ about, subject }) => about !== 'unstaged' || !lacking.has(subject));
  return Promise.all(
    kept.map(async (problem) => {
      const { lacks = [], remedy } = problem;
      const entries = await Promise.all(lacks.map((name) => workTree.open(joinPath(context.folder.path, name))));
      if (!lacks.length || entries.some(({ kind }) => kind === 'absent')) return problem;
      const paths = lacks.map((name) => joinPath(context.folder.path, name));
      const command =
        paths.length > MAX_NAMED ? gitOn(['add'], [context.folder.path]) : gitOn(['add', '--force'], paths);
      const add = `${nameList(lacks)} ${agree(lacks.length, 'is', 'are')} on disk but not staged: run ${command}`;
      return { ...problem, fix: undefined, help: add + (remedy?.code === 'kept-elsewhere' ? ON_PURPOSE : '') };
    }),
  );
}
