import { isUtf8 } from 'node:buffer';

/** The same memory, with Buffer's methods. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const decode = (bytes: Uint8Array): string => asBuffer(bytes).toString();

/** What a loader would stumble over in bytes that it reads as UTF-8. It continues a sentence that starts with a file's name. */
export function encodingError(bytes: Uint8Array): { cause: string; isWide: boolean } | undefined {
  // Without a byte-order mark, ASCII in a wider encoding is valid UTF-8.
  if (isUtf8(bytes) && !bytes.subarray(0, 2).includes(0)) return undefined;
  const isWide = /^(\ufffd{2})?(.\0.\0|\0.\0.|.\0\0\0)/s.test(decode(bytes.subarray(0, 16)));
  return { isWide, cause: isWide ? 'is saved as UTF-16 or UTF-32, and loaders read UTF-8' : 'is not UTF-8 text' };
}
