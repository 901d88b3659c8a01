import { isWebPage } from '../json/syntax.js';
import { decode } from '../text.js';
import type { Damage } from './damage.js';

/** What a file is, when it is plainly text where weights should be. */
export function textInPlaceOfWeights(start: Uint8Array): Damage | undefined {
  const text = decode(start.subarray(0, 1024));
  if (isWebPage(text)) return { code: 'web-page' };
  if (text.includes('git-lfs.github.com/spec'))
    return { code: /^<{7} /m.test(text) ? 'conflicted-pointer' : 'damaged-pointer' };
  return /^[ -~\s]+$/.test(text) ? { code: 'text', start: text.trim() } : undefined;
}

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are binary formats
/** The first bytes of each kind of file, and what to call it. */
const MAGICS = [
  ['zip', /^PK\x03\x04/, 'a zip archive, as torch.save writes'],
  ['gguf', /^GGUF/, 'a GGUF file'],
  ['safetensors', /^.{4}\0{4}\{/s, 'a safetensors file'],
  ['pickle', /^\x80[\x02-\x05]/, 'a pickle, as torch.save once wrote'],
  ['ggml', /^(lmgg|fmgg|tjgg)/, 'a GGML file, from before GGUF'],
] as const;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: as above

const rowFor = (start: Uint8Array) =>
  MAGICS.find(([, magic]) => magic.test(String.fromCharCode(...start.subarray(0, 9))));

export const magicOf = (start: Uint8Array): (typeof MAGICS)[number][0] | undefined => rowFor(start)?.[0];

/** What a file is, when it does not start as the `expected` format does. */
export function wrongFormatOf(start: Uint8Array, expected: string): Damage | undefined {
  const found = rowFor(start)?.[2];
  if (found) return { code: 'other-format', found, expected };
  return start.subarray(0, 8).some(Boolean) ? textInPlaceOfWeights(start) : { code: 'zeros' };
}
