import type { Outcome, Problem } from '../engine/check.js';
import type { Checkpoint, JsonFile } from '../facts/checkpoint.js';
import { fileFaultText } from '../facts/faults.js';
import type { StrictText } from '../facts/strict-text.js';
import { unreadFile } from '../facts/unread.js';
import { isObject } from '../formats/json/json.js';
import { fetchAdvice, PUSH_OBJECTS } from './advice.js';

/** Why a file that is there cannot be read or, if it is JSON, parsed. */
export function* unreadableProblems(file: JsonFile, { require }: Checkpoint): Iterable<Problem> {
  const { name, path, fault, standIn } = file;
  if (fault) {
    const problem = { subject: name, message: `${name} ${fileFaultText(fault)}`, at: { file: path } };
    if (fault.code === 'lost') return yield { ...problem, help: PUSH_OBJECTS, explains: [{ about: 'lfs-object' }] };
    yield { ...problem, help: 'put the real file in its place' };
  }
  if (standIn && require === 'weights') {
    const message = `${name} is a ${standIn} pointer, which a loader cannot read`;
    yield { subject: name, message, help: fetchAdvice(standIn), at: { file: path } };
  }
  for (const { cause, help, offset } of file.json?.problems ?? []) {
    const kind = file.json?.isMisencoded || cause.includes('byte-order mark') ? 'encoding' : 'syntax';
    yield { subject: `${name} ${kind}`, message: `${name} ${cause}`, help, at: { file: path, offset } };
  }
}

export function* nonObjectProblems({ name, path, json }: JsonFile): Iterable<Problem> {
  if (json?.value === undefined || isObject(json.value)) return;
  yield { subject: name, message: `${name} is not a JSON object`, help: 'restore the file', at: { file: path } };
}

/** Why a file that the loader opens is of no use to it, or that `what` goes unchecked behind a pointer. */
export function* fileOutcomes(
  file: StrictText,
  checkpoint: Checkpoint,
  what: string,
  isRead: boolean,
): Iterable<Outcome> {
  const { name, path, standIn, fault, misencoded } = file;
  yield* unreadableProblems(file, checkpoint);
  if (misencoded)
    yield { subject: name, message: `${name} ${misencoded}`, help: 'save it as UTF-8', at: { file: path } };
  if (standIn && !isRead && !fault && checkpoint.require !== 'weights') yield unreadFile(file, what);
  yield* nonObjectProblems(file);
}

export const jsonOutcomes = (file: JsonFile, checkpoint: Checkpoint, what: string): Iterable<Outcome> =>
  fileOutcomes(file, checkpoint, what, Boolean(file.json));
