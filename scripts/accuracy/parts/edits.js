// Edits of a saved folder. Each takes the folder, and the folder of all that was saved.
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { headerBytes } from '../../checkpoints.js';

export const all =
  (...edits) =>
  (...places) => {
    for (const edit of edits) edit(...places);
  };

export const remove = (name) => (folder) => rmSync(join(folder, name), { recursive: true, force: true });

export const move = (from, to) => (folder) => renameSync(join(folder, from), join(folder, to));

/** Puts a file or folder of what was saved in the place of `name`. */
export const copy = (from, name) =>
  all(remove(name), (folder, saved) => cpSync(join(saved, from), join(folder, name), { recursive: true }));

/** `change` returns text or bytes. */
export const text = (name, change) => (folder, saved) =>
  writeFileSync(join(folder, name), change(readFileSync(join(folder, name), 'utf8'), saved));

/** `fields` may be a function of the file's value and the folder of what was saved. */
export const set = (name, fields) =>
  text(name, (json, saved) => {
    const value = JSON.parse(json);
    return JSON.stringify(Object.assign(value, typeof fields === 'function' ? fields(value, saved) : fields), null, 2);
  });

/** Rewrites a safetensors file. `change` gets `{ name, shape, data }`, and returns the same, or nothing to drop it. */
export const tensors = (file, change) => (folder) => {
  const bytes = readFileSync(join(folder, file));
  const start = 8 + Number(bytes.readBigUInt64LE(0));
  const { __metadata__, ...stored } = JSON.parse(bytes.subarray(8, start));
  const header = { __metadata__ };
  const chunks = [];
  let end = 0;
  for (const [name, { dtype, shape, data_offsets }] of Object.entries(stored)) {
    const tensor = change({ name, shape, data: bytes.subarray(...data_offsets.map((offset) => start + offset)) });
    if (!tensor) continue;
    header[tensor.name] = { dtype, shape: tensor.shape, data_offsets: [end, end + tensor.data.length] };
    end += tensor.data.length;
    chunks.push(tensor.data);
  }
  writeFileSync(join(folder, file), Buffer.concat([headerBytes(JSON.stringify(header)), ...chunks]));
};
