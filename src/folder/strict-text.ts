import { isUtf8 } from 'node:buffer';
import type { Document } from './facts.js';
import type { ModelFolder } from './model-folder.js';

/** A text file that loaders read as UTF-8. In any other encoding it has a `problem` and no text. */
export async function readStrictText(folder: ModelFolder, name: string): Promise<Document> {
  const { text, ...file } = await folder.text(name);
  const isWide = /^(\ufffd{2})?(.\0.\0|\0.\0.|.\0\0\0)/s.test(text ?? '');
  if (isWide) return { ...file, problem: 'is saved as UTF-16 or UTF-32, and loaders read UTF-8' };
  // Vocabularies may hold the replacement character itself.
  const { bytes } = text?.includes('\ufffd') ? await folder.bytes(name) : { bytes: undefined };
  return bytes && !isUtf8(bytes) ? { ...file, problem: 'is not UTF-8 text' } : { ...file, text };
}
