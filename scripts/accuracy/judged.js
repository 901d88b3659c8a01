// For a trial whose Python module prints `{ folder, note, refusal }` for each case, with a refusal where it failed.
import { askPython } from '../environments.js';
import { figureBy } from './figures.js';
import { withReports } from './lint.js';

/** The cases with their reports, apart by what the real program made of them. */
export function judged(packages, module, { folder, seed, only }) {
  const cases = askPython(packages, module, [folder, seed]).filter(({ note }) => only.test(note));
  const all = withReports(folder, cases, ['--require', 'weights']);
  return { sound: all.filter(({ refusal }) => !refusal), refused: all.filter(({ refusal }) => refusal) };
}

export const figure = figureBy(
  ({ folder, note, refusal, findings }) => `${folder} ${note}: ${refusal ?? findings[0]?.message}`,
);
