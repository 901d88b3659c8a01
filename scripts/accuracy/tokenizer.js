// tokenizer.json files with one change each, against what the `tokenizers` library makes of them.
import { askPython } from '../environments.js';
import { lint } from './lint.js';

export function trial({ folder, seed, only }) {
  const cases = askPython(['transformers'], 'accuracy.tokenizer_cases', [folder, seed]).filter(({ note }) =>
    only.test(note),
  );
  const reports = lint(
    folder,
    cases.map((one) => one.folder),
    ['--require', 'index'],
  );
  const all = cases.map((one, i) => ({
    ...one,
    said: reports[i].findings.filter(({ rule }) => rule === 'invalid-tokenizer'),
  }));
  const errorOf = ({ said }) => said.find(({ severity }) => severity === 'error');
  const figure = (label, least, some, isRight) => ({
    label,
    least,
    cases: some.length,
    wrong: some
      .filter((one) => !isRight(one))
      .map((one) => `${one.folder} ${one.note}: ${one.refusal ?? errorOf(one).message}`),
  });
  const at = (stage) => all.filter((one) => one.stage === stage);
  return [
    figure('files that work: no error', 100, at('works'), (one) => !errorOf(one)),
    figure('files that are refused: an error', 98, at('load'), errorOf),
    figure('files that fail on a text: a finding', 80, at('use'), ({ said }) => said.length),
  ];
}
