// Controls, line separators and bidirectional overrides can move the cursor, start a line or reorder it.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for, and \p{Cc} is slow to load
const UNPRINTABLE = /[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]/gu;

export const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * One line of untrusted text, safe for a terminal and for a CI log, which takes "##[" anywhere
 * and a leading "::" as a command. The escapes are JSON's, so the result is valid inside a JSON string too.
 */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, escaped).replace(/(?<=##)\[|(?<=^\s*:):/g, escaped);
