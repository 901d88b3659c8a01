// Checkpoints with values in them.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readWeights } from '../../src/formats/weights/read.js';
import { lint } from '../../src/index.js';
import { saved } from './files.js';

/** Bytes that are finite and not zero under every dtype, and repeat only after a prime number of them. */
export const noise = (length) =>
  Buffer.alloc(length, Buffer.from(Array.from({ length: 251 }, (_, i) => 0x21 + ((i * i) % 23))));

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export const sha256Of = (folder, name) => sha256(readFileSync(join(folder, name)));

/** Calls `edit` with each tensor's bytes and name, and its file's bytes, and saves what it changes. */
export async function editValues(folder, edit) {
  for (const name of readdirSync(folder).filter((name) => /\.(safetensors|bin|gguf)$/.test(name))) {
    const file = readFileSync(join(folder, name));
    const read = async (start, length) => file.subarray(start, start + length);
    for (const { name: tensor, start, layout } of await (await readWeights(name, { size: file.length, read })).places())
      edit(file.subarray(start, start + layout.bytes), tensor, file);
    writeFileSync(join(folder, name), file);
  }
  return folder;
}

export const filled = (folder) => editValues(folder, (bytes) => noise(bytes.length).copy(bytes));

/** `edits` maps a pattern for tensors' names to a function that changes their bytes. */
export const edited = (folder, edits) =>
  editValues(folder, (bytes, name, file) => {
    for (const [pattern, edit] of Object.entries(edits)) if (new RegExp(pattern).test(name)) edit(bytes, file);
  });

export const savedWith = async (model, edits = {}, options = {}) => edited(await filled(saved(model, options)), edits);

export const zeros = (bytes) => bytes.fill(0);

const DEEP_RULES = ['non-finite-values', 'zeroed-values', 'hash-mismatch'];

/** What the rules of --deep say of a folder's checkpoints. */
export async function deeply(cwd, options = {}) {
  const { checkpoints } = await lint({ cwd, deep: true, ...options });
  const of = (key) =>
    checkpoints.flatMap((checkpoint) => checkpoint[key]).filter(({ rule }) => DEEP_RULES.includes(rule));
  return {
    findings: of('findings'),
    verdicts: of('findings').map(({ severity, subject }) => `${severity} ${subject}`),
    skipped: [...new Set(of('skipped').map(({ reason }) => reason))],
  };
}
