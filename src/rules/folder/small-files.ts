import type { Checkpoint, JsonFile } from '../../folder/facts.js';
import type { StrictText } from '../../folder/strict-text.js';
import { isObject } from '../../formats/json/json.js';
import { jsonFileProblems } from '../json-file.js';
import type { Outcome } from '../rule.js';
import { unreadSkip } from '../skips.js';

/** Why a file that the loader opens is of no use to it, or that `what` goes unchecked behind a pointer. */
export function* fileOutcomes(
  file: StrictText,
  checkpoint: Checkpoint,
  what: string,
  isRead: boolean,
): Iterable<Outcome> {
  const { name, path, json, standIn, problem, misencoded } = file;
  yield* jsonFileProblems(file, checkpoint);
  if (misencoded)
    yield { subject: name, message: `${name} ${misencoded}`, help: 'save it as UTF-8', at: { file: path } };
  if (standIn && !isRead && !problem && checkpoint.require !== 'weights') yield unreadSkip(what, file);
  if (json?.value !== undefined && !isObject(json.value)) {
    yield { subject: name, message: `${name} is not a JSON object`, help: 'restore the file', at: { file: path } };
  }
}

export const jsonOutcomes = (file: JsonFile, checkpoint: Checkpoint, what: string): Iterable<Outcome> =>
  fileOutcomes(file, checkpoint, what, Boolean(file.json));
