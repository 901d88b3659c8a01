import { decode } from '../json/json.js';
import { isWebPage } from '../json/syntax.js';
import type { Damage } from './damage.js';

/** What a file is, when it is plainly text where weights should be. */
export function textInPlaceOfWeights(start: Uint8Array): Damage | undefined {
  const text = decode(start.subarray(0, 1024));
  if (isWebPage(text)) return { code: 'web-page' };
  if (text.includes('git-lfs.github.com/spec')) return { code: 'damaged-pointer' };
  return /^[ -~\s]+$/.test(text) ? { code: 'text', start: text.trim() } : undefined;
}

/** What a file is, when it does not start as the `expected` format does. */
export function impostorOf(start: Uint8Array, expected: string): Damage | undefined {
  const magic = decode(start.subarray(0, 4));
  if (magic === 'PK\x03\x04') return { code: 'other-format', found: 'a zip archive, as torch.save writes', expected };
  return magic === 'GGUF' ? { code: 'other-format', found: 'a GGUF file', expected } : textInPlaceOfWeights(start);
}
