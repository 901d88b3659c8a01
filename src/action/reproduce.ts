import { unique } from '../util/collections.js';
import { rebase } from '../util/paths.js';
import { commandLine, flagArguments, pathArgument, shellLine } from '../util/shell.js';
import type { Scope } from './github/scope.js';
import type { Inputs } from './inputs.js';

/** The plugins as a clone would name them. */
export const pluginPaths = ({ lint }: Inputs, workspace: string): string[] =>
  lint.plugins.map((path) => rebase(path, workspace, workspace));

/** The command that gives the same report at the top of a clone. With no `rev` it reads the disk. */
export function reproduction(inputs: Inputs, { rev, base }: Pick<Scope, 'rev' | 'base'>, workspace: string): string {
  const { lint } = inputs;
  const flags = flagArguments({
    rev: rev?.slice(0, 12),
    base: base?.slice(0, 12),
    require: lint.require,
    target: lint.target,
    'base-model': lint.baseModel,
    'fail-on': lint.failOn,
    lfs: lint.lfs !== 'none' && lint.lfs,
    settings: lint.settings && rebase(lint.settings, workspace, workspace),
    all: lint.all && Boolean(base),
    'only-new': lint.onlyNew && Boolean(base),
    deep: lint.deep,
    plugin: pluginPaths(inputs, workspace),
  });
  const command = commandLine([...flags, ...lint.paths.map(pathArgument)]);
  // No clone has a pull request's merge commit, or the commits of a fork.
  const commits = unique([rev, base].filter((commit) => commit !== undefined));
  return commits.length ? `${shellLine(['git', 'fetch', 'origin', ...commits])} && ${command}` : command;
}
