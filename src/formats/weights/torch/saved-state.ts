import { readBuffer } from '../cursor.js';
import { type Damage, Refusal } from '../damage.js';
import type { Ranges } from '../format.js';
import { magicOf, wrongFormatOf } from '../wrong-format.js';
import { readDirectory } from './zip.js';

const EXPECTED = 'a PyTorch file';

/** Whether what `torch.save` wrote is whole. Its pickle is not opened: a trainer's state may hold any object. */
export async function damageOfSaved(file: Ranges): Promise<Damage | undefined> {
  const start = await readBuffer(file, 0, Math.min(file.size, 1024));
  const magic = magicOf(start);
  // A bare pickle has no directory to tell its length.
  if (magic === 'pickle') return undefined;
  if (magic !== 'zip') return wrongFormatOf(start, EXPECTED) ?? { code: 'unknown-format', expected: EXPECTED };
  try {
    await readDirectory(file);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.damage;
    throw error;
  }
}
