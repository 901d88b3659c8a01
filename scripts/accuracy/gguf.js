// GGUF files against llama.cpp: those that its converter and its tools write, models drawn at random, and chat templates.
import { architectures } from '../data/gguf.js';
import { askPython, CONVERTER } from '../environments.js';
import { hasError, lint } from './lint.js';

/** Of `--models`, how many classes are converted. */
const SHARE_OF_MODELS = 0.4;

export function trial({ folder, seed, only, models }) {
  const names = ['tools', 'templates', ...architectures()].filter((name) => only.test(name));
  const converting = [folder, seed, only.source, String(Math.ceil(models * SHARE_OF_MODELS))];
  const cases = [
    ...askPython(['llama.cpp'], 'accuracy.gguf_cases', [folder, seed, ...names]),
    ...askPython([CONVERTER, 'transformers', 'llama.cpp'], 'accuracy.gguf_converted', converting, {
      env: { TQDM_DISABLE: '1' },
    }),
  ];
  const reports = lint(
    folder,
    cases.map((one) => one.folder),
    ['--require', 'weights'],
  );
  const all = cases.map((one, i) => ({ ...one, ...reports[i] }));
  const figure = (label, some, isRight, least) => ({
    label,
    least,
    cases: some.length,
    wrong: some
      .filter((one) => !isRight(one))
      .map(({ folder, note, refusal, findings }) => `${folder} ${note}: ${refusal ?? findings[0].message}`),
  });
  const of = (name, isRefused) =>
    all.filter(({ group, refusal }) => group === name && (isRefused ?? Boolean(refusal)) === Boolean(refusal));
  const passes = (one) => !hasError(one);
  return [
    figure('quantized and split files: same verdict', of('tools'), (one) => hasError(one) === !!one.refusal, 100),
    figure('sound models: no finding', of('sound'), (one) => !one.findings.length, 100),
    figure('edited models that run: no error', of('edited', false), passes, 100),
    figure('edited models that fail: an error', of('edited', true), hasError, 95),
    figure('converted models that run: no error', of('converted', false), passes, 100),
    figure('converted models that fail: a finding', of('converted', true), (one) => one.findings.length, 60),
    figure('templates that llama-server runs: no error', of('templates', false), passes, 100),
    figure('templates that stop it: an error', of('templates', true), hasError, 80),
  ];
}
