import { runsOf } from '../../util/runs.js';
import { digits } from '../../util/words.js';
import { LIMITS } from '../limits.js';
import { BadLine, type Line, readEntry } from './entry.js';
import { LOCK_VERSION, type Lock, type LockFault, type StoredEntry } from './lock.js';

const MARKER = /^(?:<{7}|\|{7}|={7}|>{7})(?: |$)/;
/** Past these, no more entries are worth saving. */
const MAX_FAULTS = 1000;

/** Without comments, empty lines, and what editors and git add: a byte-order mark, CR, spaces at the end. */
function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  for (const { 0: line, index: offset } of text.matchAll(/[^\r\n\ufeff]+/g)) {
    if (lines.length === LIMITS.lockLines)
      throw new BadLine({ text: line, offset }, `has more lines than the limit of ${digits(LIMITS.lockLines)}`);
    const trimmed = line.trimEnd();
    if (trimmed && !line.startsWith('#')) lines.push({ text: trimmed, offset });
  }
  return lines;
}

/** The lines of our side of each conflict, or of theirs. */
function sideOf(lines: readonly Line[], side: '<' | '='): Line[] {
  let within = '>';
  return lines.filter(({ text }) => {
    if (!MARKER.test(text)) return within === '>' || within === side;
    within = text.charAt(0);
    return false;
  });
}

const damaged = ({ line, message }: BadLine): LockFault => ({ kind: 'damaged', cause: message, offset: line.offset });

function readLines(lines: readonly Line[]): Lock {
  const [first = { text: '', offset: 0 }, second] = lines;
  const last = lines.at(-1) ?? first;
  const faults: BadLine[] = [];
  if (!first.text) faults.push(new BadLine(first, 'is empty'));
  if (first.text !== `version ${LOCK_VERSION}`) faults.push(new BadLine(first, 'does not start with its version'));
  if (last.text !== 'end') faults.push(new BadLine(last, 'is cut short: its last line is not "end"'));
  const isStart = ({ text }: Line): boolean => text === 'end' || text.startsWith('file ');
  if (second && !isStart(second)) faults.push(new BadLine(second));
  const entries: StoredEntry[] = [];
  let [tensors, characters] = [0, 0];
  // The last is the end, or else an entry that may be cut.
  for (const block of runsOf(lines, (_, next) => !isStart(next)).slice(0, -1)) {
    if (block[0] === first && !isStart(first)) continue;
    try {
      const entry = readEntry(block);
      [tensors, characters] = [tensors + entry.tensorCount, characters + entry.characters];
      if (tensors > LIMITS.lockTensors || characters > LIMITS.lockCharacters) {
        const limit = `${digits(LIMITS.lockTensors)} tensors or ${digits(LIMITS.lockCharacters)} characters of names`;
        throw new BadLine(block[0], `is past the limit of ${limit}`);
      }
      entries.push(entry);
    } catch (error) {
      if (!(error instanceof BadLine)) throw error;
      if (faults.push(error) > MAX_FAULTS) break;
    }
  }
  return { entries, fault: faults[0] && damaged(faults[0]) };
}

/** Every version has this line, whatever else changes. Its start is enough of the text. */
export function newerVersionIn(text: string): LockFault | undefined {
  for (const { 1: version, index: offset } of text.matchAll(/^\ufeff?version (\d{1,9})\b/gm))
    if (Number(version) > LOCK_VERSION)
      return { kind: 'newer', cause: `has version ${version}, and this release reads ${LOCK_VERSION}`, offset };
  return undefined;
}

export function readLock(text: string): Lock {
  const newer = newerVersionIn(text);
  if (newer) return { entries: [], fault: newer };
  try {
    const lines = linesOf(text);
    const marker = lines.find(({ text }) => MARKER.test(text));
    if (!marker) return readLines(lines);
    return {
      entries: (['<', '='] as const).flatMap((side) => readLines(sideOf(lines, side)).entries),
      fault: { kind: 'conflicted', cause: 'has merge conflict markers', offset: marker.offset },
    };
  } catch (error) {
    if (!(error instanceof BadLine)) throw error;
    return { entries: [], fault: damaged(error) };
  }
}
