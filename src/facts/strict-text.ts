import { encodingError } from '../formats/text.js';
import type { Document } from './checkpoint.js';
import type { ModelFolder } from './model-folder.js';

export interface StrictText extends Document {
  /** Why it is not UTF-8: continues a sentence that starts with its name. */
  readonly misencoded?: string;
}

/** A text file that loaders read as UTF-8. In any other encoding it has no text. */
export async function readStrictText(folder: ModelFolder, name: string): Promise<StrictText> {
  const { text, ...file } = await folder.text(name);
  const { bytes } = await folder.bytes(name);
  const misencoding = bytes && encodingError(bytes);
  return misencoding ? { ...file, misencoded: misencoding.cause } : { ...file, text };
}
