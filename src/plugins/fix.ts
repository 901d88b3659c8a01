import type { FileEdit, Fix } from '../engine/fix.js';
import { asObject } from '../formats/json/json.js';

function editOf(given: unknown, pathOf: (file: string) => string): FileEdit {
  const { op, file, key, value, to, content } = asObject(given) ?? {};
  if (typeof file === 'string') {
    if (op === 'set' && Array.isArray(key) && key.length) return { op, file: pathOf(file), key, value };
    if (op === 'rename' && typeof to === 'string') return { op, file: pathOf(file), to: pathOf(to) };
    if (op === 'write' && typeof content === 'string') return { op, file: pathOf(file), text: () => content };
  }
  throw new Error('a fix takes edit.set, edit.unset, edit.rename, and edit.write with a text');
}

/** A plugin's fix as the engine takes it. */
export function pluginFix(given: unknown, pathOf: (file: string) => string): Fix {
  const { title, safety, edits } = asObject(given) ?? {};
  if (typeof title !== 'string' || (safety !== 'safe' && safety !== 'unsafe') || !Array.isArray(edits))
    throw new Error('a fix needs a title, a safety of "safe" or "unsafe", and a list of edits');
  return { title, safety, edits: edits.map((edit) => editOf(edit, pathOf)) };
}
