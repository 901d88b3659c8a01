import { shorten } from '../../base/words.js';
import type { JsonPath } from '../../formats/json/json.js';
import type { Location } from '../rule.js';

export const valueAt = ({ path }: { path: string }, ...key: JsonPath): Location => ({ file: path, key, on: 'value' });

/** A value from a config, as it was written. */
export const quoted = (value: unknown): string => (value === undefined ? 'absent' : shorten(JSON.stringify(value), 60));

/** Whether a version such as "0.36.0.dev0" is of a later minor release than another. */
export function isLaterRelease(version: unknown, than: string): boolean {
  const [[major = 0, minor = 0] = [], [knownMajor = 0, knownMinor = 0] = []] = [version, than].map((text) =>
    typeof text === 'string' ? text.split('.', 2).map(Number) : [],
  );
  return major > knownMajor || (major === knownMajor && minor > knownMinor);
}

const lettersOf = (text: string): string => text.normalize('NFKC').replace(/[\W_]/g, '').toLowerCase();

/** The known name from which a text differs only in case, spaces or punctuation. */
export const mistypedFrom = (text: string, known: readonly string[]): string | undefined =>
  known.includes(text) ? undefined : known.find((name) => lettersOf(name) === lettersOf(text));
