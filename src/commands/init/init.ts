import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LIMITS } from '../../formats/limits.js';
import { topFolder } from '../../sources/work-tree.js';
import { CannotRun, codeOf } from '../../util/errors.js';
import { rebase } from '../../util/paths.js';
import { replaceFile } from '../replace-file.js';
import { HOOK_CONFIG, HOOK_ENTRY, withHook } from './hook-entry.js';
import { usesAction, WORKFLOW, WORKFLOWS } from './workflow.js';

export interface Addition {
  readonly path: string;
  readonly what: 'the workflow' | 'the hook';
  /** What a person would add by hand. */
  readonly snippet: string;
  /** The whole file. Absent where it has the addition already, or cannot take it. */
  readonly text?: string;
  /** Why it cannot, such as "is a link". */
  readonly obstacle?: string;
}

function textOf(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  const bytes = stats?.isFile() && stats.size <= LIMITS.configBytes ? readFileSync(file) : undefined;
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}

const isLink = (file: string): boolean => lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

function workflowIn(root: string): Addition {
  const addition = { path: `${WORKFLOWS}/shard-lint.yml`, what: 'the workflow', snippet: WORKFLOW } as const;
  const folder = join(root, WORKFLOWS);
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  const user = names.find((name) => /\.ya?ml$/.test(name) && usesAction(textOf(join(folder, name)) ?? ''));
  if (user) return { ...addition, path: `${WORKFLOWS}/${user}` };
  if (names.includes('shard-lint.yml')) return { ...addition, obstacle: 'is another workflow' };
  return [folder, dirname(folder)].some(isLink)
    ? { ...addition, obstacle: 'is behind a link' }
    : { ...addition, text: WORKFLOW };
}

function hookIn(root: string): Addition {
  const addition = { path: HOOK_CONFIG, what: 'the hook', snippet: HOOK_ENTRY } as const;
  const file = join(root, HOOK_CONFIG);
  const old = existsSync(file) ? textOf(file) : '';
  const text = old === undefined ? undefined : withHook(old);
  if (text === undefined) return { ...addition, obstacle: 'is not YAML in UTF-8 with a plain list of repos' };
  if (text === old) return addition;
  return isLink(file) ? { ...addition, obstacle: 'is a link' } : { ...addition, text };
}

/** Sets up the Action and the hook at the top of the repository. Nothing is written without `write`. */
export async function init(cwd: string, write = false): Promise<Addition[]> {
  const root = topFolder(cwd);
  try {
    const additions = [workflowIn(root), hookIn(root)];
    for (const { path, text } of write ? additions : []) {
      if (text === undefined) continue;
      mkdirSync(dirname(join(root, path)), { recursive: true });
      await replaceFile(root, path, text);
    }
    return additions.map((addition) => ({ ...addition, path: rebase(addition.path, root, cwd) }));
  } catch (error) {
    const { path } = error as NodeJS.ErrnoException;
    throw path ? new CannotRun(`cannot use ${rebase(path, cwd, cwd)} (${codeOf(error)})`) : error;
  }
}
