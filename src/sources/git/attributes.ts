import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { getOrInsert } from '../../util/collections.js';
import { CannotRun, messageOf } from '../../util/errors.js';
import { folderOf, joinPath } from '../../util/paths.js';
import type { Content } from '../source.js';
import { gitProgram } from './program.js';
import { readerOf } from './reader.js';
import { gitFailure } from './run.js';

/** Git ignores an attributes file of this size. */
const MAX_ATTRIBUTES_BYTES = 100 * 2 ** 20;
const COMMAND = ['check-attr', '--stdin', '-z', 'filter'];
const SETTINGS = ['-c', `core.attributesFile=${devNull}`, '-c', 'core.ignoreCase=false', '-c', 'core.fsmonitor=false'];

/** A crafted tree can hold a path that no checkout would write. */
const isUnsafe = (path: string): boolean =>
  path.split(process.platform === 'win32' ? /[/\\]/ : '/').some((part) => /^[. ]*$/.test(part));

/**
 * `git check-attr` in an empty repository of its own. In the real one it would also read `.git/info/attributes`,
 * which no flag turns off and no clone gets; and before 2.40 it cannot be pointed at a commit.
 */
function startCheck() {
  const scratch = mkdtempSync(join(tmpdir(), 'shard-lint-attributes-'));
  const [gitDir, tree] = [join(scratch, 'git'), join(scratch, 'tree')];
  for (const folder of [tree, join(gitDir, 'objects'), join(gitDir, 'refs')]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n');
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name))),
    ...{ GIT_DIR: gitDir, GIT_WORK_TREE: tree, GIT_FLUSH: '1', LC_ALL: 'C' },
    ...{ GIT_ATTR_NOSYSTEM: '1', GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: devNull },
  };
  const child = spawn(gitProgram(), [...SETTINGS, ...COMMAND], { cwd: tree, env });
  const reader = readerOf(child, (stderr) => gitFailure(COMMAND, stderr));
  function remove(): void {
    try {
      rmSync(scratch, { recursive: true, force: true });
    } catch {
      // Windows keeps the working directory of a process until it has ended, and then this runs again.
    }
  }
  return {
    put(path: string, bytes: Uint8Array): void {
      mkdirSync(dirname(join(tree, path)), { recursive: true });
      writeFileSync(join(tree, path), bytes);
    },
    async ask(path: string): Promise<string> {
      reader.send(`${path}\0`);
      // The answer repeats the path and the attribute before the value.
      await reader.field('\0');
      await reader.field('\0');
      return reader.field('\0');
    },
    stop(): void {
      reader.stop();
      remove();
      void reader.ended.then(remove);
    },
  };
}

/** Gives a regular file of the tree. */
type Open = (path: string) => Promise<Content | undefined>;

/** For one repository, through at most one git process. Only the files above a path are read, so a partial clone needs no others. */
function openFilters(open: Open) {
  let check: ReturnType<typeof startCheck> | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  const copied = new Map<string, Promise<boolean>>();

  /** Copies the attributes files down to a folder, before git first looks there. Whether there is any. */
  const copyDownTo = (folder: string): Promise<boolean> =>
    getOrInsert(copied, folder, async () => {
      const hasAbove = folder !== '.' && (await copyDownTo(folderOf(folder)));
      const path = joinPath(folder, '.gitattributes');
      const file = await open(path);
      if (!file || file.size >= MAX_ATTRIBUTES_BYTES) return hasAbove;
      const bytes = await file.read(0, file.size);
      check ??= startCheck();
      check.put(path, bytes);
      return true;
    });

  async function filterOf(path: string): Promise<string> {
    if (isUnsafe(path)) throw new CannotRun('git checks out no such path');
    try {
      return (await copyDownTo(folderOf(path))) && check ? await check.ask(path) : 'unspecified';
    } catch (error) {
      throw error instanceof CannotRun ? error : new CannotRun(messageOf(error));
    }
  }

  return {
    filterOf(path: string): Promise<string> {
      const result = queue.then(() => filterOf(path));
      queue = result.catch(() => {});
      return result;
    },
    close(): void {
      check?.stop();
      // A question that is still queued after a failure may yet start the process.
      void queue.then(() => check?.stop());
    },
  };
}

/** The `filter` attribute that a tree's own `.gitattributes` files give its paths. None reaches into a submodule. */
export function openAttributes(open: Open, isSubmodule: (path: string) => boolean) {
  const byTop = new Map<string, ReturnType<typeof openFilters>>();
  return {
    filterOf(path: string): Promise<string> {
      let top = folderOf(path);
      while (top !== '.' && !isSubmodule(top)) top = folderOf(top);
      const filters = getOrInsert(byTop, top, () => openFilters((inside) => open(joinPath(top, inside))));
      return filters.filterOf(top === '.' ? path : path.slice(top.length + 1));
    },
    close(): void {
      for (const filters of byTop.values()) filters.close();
    },
  };
}
