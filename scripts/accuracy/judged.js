// For a trial whose Python module prints `{ folder, note, refusal }` for each case, with a refusal where it failed.
import { askPython } from '../environments.js';
import { lint } from './lint.js';

/** The cases with their reports, apart by what the real program made of them. */
export function judged(packages, module, { folder, seed, only }) {
  const cases = askPython(packages, module, [folder, seed], { env: { TQDM_DISABLE: '1' } }).filter(({ note }) =>
    only.test(note),
  );
  const folders = cases.map((one) => one.folder);
  const all = lint(folder, folders, ['--require', 'weights']).map((report, i) => ({ ...cases[i], ...report }));
  return { sound: all.filter(({ refusal }) => !refusal), refused: all.filter(({ refusal }) => refusal) };
}

export const figure = (label, least, cases, isRight) => ({
  label,
  least,
  cases: cases.length,
  wrong: cases
    .filter((one) => !isRight(one))
    .map(({ folder, note, refusal, findings }) => `${folder} ${note}: ${refusal ?? findings[0]?.message}`),
});

export const isClean = ({ findings }) => !findings.length;
