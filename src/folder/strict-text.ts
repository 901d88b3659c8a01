import { isUtf8 } from 'node:buffer';
import type { Document } from './facts.js';
import type { ModelFolder } from './model-folder.js';

export interface StrictText extends Document {
  /** Why it is not UTF-8: continues a sentence that starts with its name. */
  readonly misencoded?: string;
}

/** A text file that loaders read as UTF-8. In any other encoding it has no text. */
export async function readStrictText(folder: ModelFolder, name: string): Promise<StrictText> {
  const { text, ...file } = await folder.text(name);
  const isWide = /^(\ufffd{2})?(.\0.\0|\0.\0.|.\0\0\0)/s.test(text ?? '');
  if (isWide) return { ...file, misencoded: 'is saved as UTF-16 or UTF-32, and loaders read UTF-8' };
  // Vocabularies may hold the replacement character itself.
  const { bytes } = text?.includes('\ufffd') ? await folder.bytes(name) : { bytes: undefined };
  return bytes && !isUtf8(bytes) ? { ...file, misencoded: 'is not UTF-8 text' } : { ...file, text };
}
