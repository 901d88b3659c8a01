// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts the four separators and NEL as white space too
const SPACE = /[^\S\ufeff]|[\x1c-\x1f\x85]/;

/** Python's `strip`, `lstrip` and `rstrip`. */
export function stripped(text: string, side?: 'start' | 'end', characters?: string): string {
  const unwanted = characters === undefined ? undefined : new Set(characters.split(''));
  const goes = (at: number): boolean => unwanted?.has(text.charAt(at)) ?? SPACE.test(text.charAt(at));
  let start = 0;
  let end = text.length;
  while (side !== 'end' && start < end && goes(start)) start++;
  while (side !== 'start' && start < end && goes(end - 1)) end--;
  return text.slice(start, end);
}
