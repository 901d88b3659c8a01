// tokenizer.json files with one change each, against what the `tokenizers` library makes of them.
import { askPython } from '../environments.js';
import { figureBy } from './figures.js';
import { withReports } from './lint.js';

export function trial({ folder, seed, only }) {
  const cases = askPython(['transformers'], 'accuracy.tokenizer_cases', [folder, seed]).filter(({ note }) =>
    only.test(note),
  );
  const all = withReports(folder, cases, ['--require', 'index']).map((one) => ({
    ...one,
    said: one.findings.filter(({ rule }) => rule === 'invalid-tokenizer'),
  }));
  const errorOf = ({ said }) => said.find(({ severity }) => severity === 'error');
  const figure = figureBy((one) => `${one.folder} ${one.note}: ${one.refusal ?? errorOf(one).message}`);
  const at = (stage) => all.filter((one) => one.stage === stage);
  return [
    figure('files that work: no error', 100, at('works'), (one) => !errorOf(one)),
    figure('files that are refused: an error', 98, at('load'), errorOf),
    figure('files that fail on a text: a finding', 80, at('use'), ({ said }) => said.length),
  ];
}
