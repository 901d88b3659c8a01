import type { Checkpoint, JsonFile } from '../folder/facts.js';
import { fetchAdvice } from './advice.js';
import type { Problem } from './rule.js';

/** Why a JSON file that is there cannot be loaded. */
export function* jsonFileProblems(file: JsonFile, { require }: Checkpoint): Iterable<Problem> {
  const { name, path, problem, standIn } = file;
  if (problem) {
    yield { subject: name, message: `${name} ${problem}`, help: 'put the real file in its place', at: { file: path } };
  }
  if (standIn && require === 'weights') {
    const message = `${name} is a ${standIn} stand-in, which a loader cannot read`;
    yield { subject: name, message, help: fetchAdvice(standIn), at: { file: path } };
  }
  for (const [i, { cause, help, offset }] of (file.json?.problems ?? []).entries()) {
    yield { subject: `${name} ${i}`, message: `${name} ${cause}`, help, at: { file: path, offset } };
  }
}
