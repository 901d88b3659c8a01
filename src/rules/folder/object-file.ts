import { shorten } from '../../base/words.js';
import type { Checkpoint, JsonFile } from '../../folder/facts.js';
import { isObject, type JsonPath } from '../../formats/json/json.js';
import { jsonFileProblems } from '../json-file.js';
import type { Location, Outcome } from '../rule.js';
import { unreadSkip } from '../skips.js';

/** Why a file that should hold a JSON object cannot be used, and that `what` then goes unchecked. */
export function* objectFileOutcomes(what: string, file: JsonFile, checkpoint: Checkpoint): Iterable<Outcome> {
  const { name, path, json, standIn } = file;
  yield* jsonFileProblems(file, checkpoint);
  if (standIn && !json) yield unreadSkip(what, file);
  if (json?.value !== undefined && !isObject(json.value))
    yield { subject: name, message: `${name} is not a JSON object`, help: 'restore the file', at: { file: path } };
}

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
