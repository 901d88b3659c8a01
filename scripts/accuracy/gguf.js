// GGUF files against llama.cpp: those that its own tools write, and the least model of each architecture that it loads.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython, prefixOf, ROOT } from '../environments.js';
import { hasError, lint } from './lint.js';

const { features } = JSON.parse(readFileSync(join(ROOT, 'data/loaders/llama.cpp.json'), 'utf8'));
const ARCHITECTURES = features.architecture.flatMap(({ before, names }) => (before ? [] : names));

export function trial({ folder, seed, only }) {
  const names = ['tools', ...ARCHITECTURES].filter((name) => only.test(name));
  const cases = askPython([], 'accuracy.gguf_cases', [prefixOf('llama.cpp'), folder, seed, ...names]);
  const reports = lint(
    folder,
    cases.map((one) => one.folder),
    ['--require', 'weights'],
  );
  const all = cases.map((one, i) => ({ ...one, ...reports[i] }));
  // A sound model of an architecture whose tensors are all known has nothing skipped.
  const partlyKnown = new Set(
    all
      .filter(({ note, checkpoints }) => note === 'sound' && checkpoints[0].skipped.length)
      .map((one) => one.architecture),
  );
  const figure = (label, some, isRight, least) => ({
    label,
    least,
    cases: some.length,
    wrong: some
      .filter((one) => !isRight(one))
      .map(
        ({ folder, architecture, note, refusal, findings }) =>
          `${folder} ${architecture} ${note}: ${refusal ?? findings[0].message}`,
      ),
  });
  const [byTools, built] = [false, true].map((isBuilt) =>
    all.filter(({ architecture }) => Boolean(architecture) === isBuilt),
  );
  const refused = (isPartly) => built.filter((one) => one.refusal && partlyKnown.has(one.architecture) === isPartly);
  return [
    figure('quantized and split files: same verdict', byTools, (one) => hasError(one) === Boolean(one.refusal), 100),
    figure(
      'sound models: no finding',
      built.filter(({ note }) => note === 'sound'),
      (one) => !one.findings.length,
      100,
    ),
    figure(
      'edited models that load: no error',
      built.filter((one) => one.note !== 'sound' && !one.refusal),
      (one) => !hasError(one),
      100,
    ),
    figure('refused, in the table: an error', refused(false), hasError, 97),
    figure('refused, other architectures: a finding', refused(true), (one) => one.findings.length, 70),
  ];
}
