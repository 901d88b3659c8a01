// GGUF files against llama.cpp: those that its converter and its tools write, models drawn at random, and chat templates.
import { architectures } from '../data/gguf.js';
import { askPython, CONVERTER } from '../environments.js';
import { figure } from './judged.js';
import { hasError, withReports } from './lint.js';

/** Of `--models`, how many classes are converted. */
const SHARE_OF_MODELS = 0.4;

export function trial({ folder, seed, only, models }) {
  const names = ['tools', 'templates', ...architectures()].filter((name) => only.test(name));
  const converting = [folder, seed, only.source, String(Math.ceil(models * SHARE_OF_MODELS))];
  const cases = [
    ...askPython(['llama.cpp'], 'accuracy.gguf_cases', [folder, seed, ...names]),
    ...askPython([CONVERTER, 'transformers', 'llama.cpp'], 'accuracy.gguf_converted', converting),
  ];
  const all = withReports(folder, cases, ['--require', 'weights']);
  const of = (name, isRefused) =>
    all.filter(({ group, refusal }) => group === name && (isRefused ?? Boolean(refusal)) === Boolean(refusal));
  const passes = (one) => !hasError(one);
  return [
    figure('quantized and split files: same verdict', 100, of('tools'), (one) => hasError(one) === !!one.refusal),
    figure('sound models: no finding', 100, of('sound'), (one) => !one.findings.length),
    figure('edited models that run: no error', 100, of('edited', false), passes),
    figure('edited models that fail: an error', 95, of('edited', true), hasError),
    figure('converted models that run: no error', 100, of('converted', false), passes),
    figure('converted models that fail: a finding', 60, of('converted', true), (one) => one.findings.length),
    figure('templates that llama-server runs: no error', 100, of('templates', false), passes),
    figure('templates that stop it: an error', 80, of('templates', true), hasError),
  ];
}
