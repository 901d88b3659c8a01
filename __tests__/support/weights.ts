import { joined } from '../../scripts/weight-files.js';
import { describeDamage } from '../../src/formats/weights/damage.js';
import { readWeights } from '../../src/formats/weights/read.js';

/** A file of chunks as a source serves it, with a record of its reads. No run of zeros is ever allocated whole. */
export function served(chunks) {
  const parts = [];
  let size = 0;
  for (const chunk of Buffer.isBuffer(chunks) ? [chunks] : chunks) {
    if (Buffer.isBuffer(chunk)) parts.push([size, chunk]);
    size += chunk.length ?? chunk;
  }
  const reads = [];
  async function read(start, length) {
    if (!Number.isInteger(start + length) || start < 0 || length < 0 || start + length > size)
      throw new RangeError(`read ${length} at ${start} of ${size}`);
    reads.push(length);
    const bytes = Buffer.alloc(length);
    for (const [at, part] of parts)
      if (at < start + length && at + part.length > start)
        part.copy(bytes, Math.max(at - start, 0), Math.max(start - at, 0));
    return bytes;
  }
  return { size, read, reads };
}

/** The table of a file, with its damage also in `words`. */
export async function tableOf(name, chunks) {
  const file = served(chunks);
  const table = await readWeights(name, file);
  return { ...table, words: table.damage && describeDamage(table.damage), reads: file.reads };
}

/** The file with the first `from` replaced; both are text whose characters are bytes. */
export function patched(chunks, from, to) {
  const text = joined(chunks).toString('latin1');
  if (!text.includes(from)) throw new Error(`${from} is not in the file`);
  return Buffer.from(
    text.replace(from, () => to),
    'latin1',
  );
}
