// `.bin` files that torch wrote, sound and damaged, against what transformers makes of them.
import { askPython } from '../environments.js';
import { hasError, lint } from './lint.js';

export function trial({ folder, seed, only }) {
  const cases = askPython(['transformers'], 'accuracy.torch_cases', [folder, seed]).filter(({ note }) =>
    only.test(note),
  );
  const reports = lint(
    folder,
    cases.map((one) => one.folder),
    ['--require', 'weights'],
  );
  const all = cases.map((one, i) => ({ ...one, ...reports[i] }));
  const figure = (label, some) => ({
    label,
    least: 100,
    cases: some.length,
    wrong: some
      .filter((one) => hasError(one) !== Boolean(one.refusal))
      .map(({ folder, note, refusal, findings }) => `${folder} ${note}: ${refusal ?? findings[0].message}`),
  });
  return [
    figure(
      'files that load: no error',
      all.filter(({ refusal }) => !refusal),
    ),
    figure(
      'files that fail or load wrong: an error',
      all.filter(({ refusal }) => refusal),
    ),
  ];
}
