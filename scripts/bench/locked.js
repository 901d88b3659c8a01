import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkpointFiles, writeCheckpoint, writeFile } from '../checkpoints.js';
import { commitAll } from './git.js';
import { CLI, probe } from './measure.js';

/** Pointers with a lock. It is made from sparse files in the LFS store, since hashing a terabyte takes too long. */
export function writeLocked(folder, model, options) {
  commitAll(writeCheckpoint(folder, model, { ...options, pointers: true }));
  const files = checkpointFiles(model, options);
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.safetensors'))) {
    const [oid, a, b] = /(\w\w)(\w\w)\w{60}/.exec(readFileSync(join(folder, name), 'utf8'));
    writeFile(join(folder, '.git/lfs/objects', a, b, oid), files[name]);
  }
  probe([CLI, 'lock'], folder);
  rmSync(join(folder, '.git'), { recursive: true });
}
