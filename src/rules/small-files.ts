import { type Fix, type Outcome, type Problem, safeFix, unsafeFix } from '../engine/check.js';
import type { Checkpoint, JsonFile } from '../facts/checkpoint.js';
import { fileFaultText } from '../facts/faults.js';
import type { StrictText } from '../facts/strict-text.js';
import { unreadFile } from '../facts/unread.js';
import { isObject } from '../formats/json/json.js';
import { fetchAdvice, PUSH_OBJECTS } from './advice.js';

const STRING = /("[^"\\]*(?:\\.[^"\\]*)*")/.source;
const without = (text: string, part: RegExp): string =>
  text.replace(new RegExp(`${STRING}|${part.source}`, 'gs'), '$1');

/** A file that has a value in spite of its problems has only a byte-order mark, comments or trailing commas. */
function plainJsonFix({ name, path, json }: JsonFile): Fix | undefined {
  const source = json?.value === undefined ? json?.wideText : json.text;
  if (source === undefined) return undefined;
  const bare = without(source, /\/\/[^\r\n]*|\/\*.*?\*\//);
  const write = { op: 'write', file: path, text: () => without(bare, /,(?=\s*[}\]])/) } as const;
  const fix =
    bare === source
      ? safeFix(`write ${name} as plain JSON in UTF-8`, write)
      : unsafeFix(`remove the comments of ${name}`, write);
  return { ...fix, uncovers: true };
}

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
    yield {
      subject: `${name} ${kind}`,
      message: `${name} ${cause}`,
      help,
      at: { file: path, offset },
      fix: plainJsonFix(file),
    };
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
