import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../environments.js';
import { fix } from '../lint.js';

/** Parsing would turn 1.0 into 1, which transformers 5 refuses, so whole floats pass through as marked strings. */
function editJson(file, edit) {
  const value = JSON.parse(readFileSync(file, 'utf8').replace(/(?<=\s)(-?\d+\.0)(?=,?\n)/g, '"float:$1"'));
  edit(value);
  writeFileSync(file, JSON.stringify(value, null, 2).replace(/"float:(-?\d+\.0)"/g, '$1'));
}

/** `key` is what tells this copy from others. */
function copyOf(root, folder, key) {
  const name = `${folder.name}-${hashOf(key).slice(0, 6)}`;
  rmSync(join(root, name), { recursive: true, force: true });
  cpSync(join(root, folder.name), join(root, name), { recursive: true });
  return { ...folder, name, original: folder.original ?? folder };
}

export function withFields(root, folder, files) {
  const copy = copyOf(root, folder, files);
  for (const [file, fields] of Object.entries(files))
    editJson(join(root, copy.name, file), (value) => Object.assign(value, fields));
  return copy;
}

/** Answers are kept by the folder's name, so that of the copy changes with the fixes. */
export function withFixes(root, folder, target) {
  const copy = copyOf(root, folder, target);
  const stdout = fix(join(root, copy.name), ['.'], ['--target', target]);
  const name = `${copy.name}-${hashOf(stdout).slice(0, 6)}`;
  rmSync(join(root, name), { recursive: true, force: true });
  renameSync(join(root, copy.name), join(root, name));
  return { ...copy, name };
}
