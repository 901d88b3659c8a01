import { type Role, roleOf } from '../facts/roles.js';
import { changedInIndex } from '../sources/git/history.js';
import { requireRepository } from '../sources/git/repository.js';
import { nameOf, rebase } from '../util/paths.js';
import { readArguments } from './arguments.js';
import { isOtherStage, withPlainNames } from './hook.js';
import type { Command, Result } from './io.js';
import { CHECK_FLAGS } from './lint-flags.js';

const FLAGS = { exclude: CHECK_FLAGS.exclude, settings: CHECK_FLAGS.settings } as const;

/** A change to any other file leaves a lock as it is. */
const RECORDED: readonly (Role | undefined)[] = ['weights', 'otherWeights', 'trainingState', 'index', 'lock'];

const NOTHING: Result = { output: '', status: 0 };

/** It reads the git index, whose pointers have the hashes, and writes to the disk as a formatter does. */
export const lockHook: Command = async (args, cwd) => {
  if (isOtherStage(args, cwd)) return NOTHING;
  const { values, positionals } = readArguments(withPlainNames(args, cwd), FLAGS);
  const { root } = requireRepository(cwd);
  const paths = [...changedInIndex({ root }), ...positionals.map((path) => rebase(path, cwd, root))];
  const changed = paths.filter((path) => RECORDED.includes(roleOf(nameOf(path))));
  if (!changed.length) return NOTHING;
  return (await import('./lock.js')).runLock({ ...values, cwd: root, staged: true, changed });
};
