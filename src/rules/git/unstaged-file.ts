import { posix } from 'node:path';
import { defineFolderCheck, loadsWrong } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { checkpointsIn, isSearched } from '../../facts/discover.js';
import { openNeighbour } from '../../facts/model-folder.js';
import { CONFIG_ROLES, hasParts, roleOf } from '../../facts/roles.js';
import { joinPath } from '../../util/paths.js';
import { gitOn } from '../../util/shell.js';
import { unstagedFile } from './rules.js';

const TEMPLATES = 'additional_chat_templates';

/** Loaders take these when they are there. Weights, an index or code that a model needs have rules of their own. */
const LOADED = [...CONFIG_ROLES, 'vocabulary'];

const isLoaded = (name: string): boolean =>
  LOADED.includes(roleOf(posix.basename(name))) ||
  /(^|\/)(chat_template\.(jinja|json)|additional_chat_templates\/[^.][^/]*\.jinja)$/.test(name);

/** The files of the model that the disk has and the git index lacks. */
const unstaged: Fact<string[]> = async ({ folder, runContext: { workTree } }) => {
  if (!workTree) return [];
  const places = ['.', TEMPLATES];
  if (hasParts(folder.names)) {
    // A part with weights is a checkpoint, and reports its own files.
    for (const part of folder.folders.filter((name) => isSearched(name) && name !== TEMPLATES))
      if (!checkpointsIn(part, (await folder.at(part)).names).length) places.push(part);
  }
  const onDisk = await openNeighbour(workTree, folder.path);
  const found: string[] = [];
  for (const place of places) {
    const names = (await onDisk.at(place)).names.map((name) => joinPath(place, name));
    for (const name of names.filter(isLoaded)) if ((await folder.file(name)).state === 'absent') found.push(name);
  }
  return found;
};

export const unstagedFileCheck = defineFolderCheck({
  rule: unstagedFile,
  what: 'files that are not staged',
  impacts: [loadsWrong('any')],
  needs: { unstaged },
  *run({ checkpoint, unstaged }) {
    for (const name of unstaged) {
      const file = joinPath(checkpoint.folder, name);
      yield {
        subject: name,
        unproven: true,
        message: `${name} is on disk but not staged, so a clone will load the model without it`,
        help: `run ${gitOn(['add', '--force'], [file])}, or delete it`,
        at: { file },
      };
    }
  },
});
