// Tiny models, adapters and embedders, broken at random and then fixed. The loader must give what it gave before.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { askPython, hashOf } from '../environments.js';
import { figureBy } from './figures.js';
import { fix, hasError, lint } from './lint.js';

const RELEASES = ['transformers', 'peft', 'diffusers', 'sentence-transformers'];

const contentOf = (folder) =>
  hashOf(
    readdirSync(folder, { recursive: true })
      .sort()
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), 'base64')]),
  );

export function trial({ folder, seed, only }) {
  const env = { PYTHONWARNINGS: 'ignore' };
  const python = (module, args, input) => askPython(RELEASES, `accuracy.fixes.${module}`, args, { input, env });
  const drawn = python('draw', [folder, seed]).filter(({ note }) => only.test(note));
  const names = drawn.map((one) => one.folder);
  const contents = () => names.map((name) => contentOf(join(folder, name)));

  const before = contents();
  fix(folder, names, ['--unsafe']);
  const after = contents();
  const cases = lint(folder, names, ['--require', 'weights']).map((report, i) => ({
    ...drawn[i],
    ...report,
    isChanged: before[i] !== after[i],
  }));
  const [sound, slips, losses] = ['sound', 'slip', 'loss'].map((kind) => cases.filter((one) => one.kind === kind));
  const fixed = slips.filter((one) => one.isChanged && !hasError(one));
  const verdicts = python('load', [folder], JSON.stringify(fixed.map((one) => [one.folder, one.source])));
  for (const [i, one] of fixed.entries()) one.verdict = verdicts[i];

  const line = ({ folder: name, note, verdict, findings }) =>
    `${name} ${note}: ${verdict ? `the loader ${verdict}; ` : ''}${findings[0]?.message ?? 'no finding'}`;
  const figure = figureBy(line);
  return [
    figure('Slips: fixed to a clean lint', 90, slips, (one) => one.isChanged && !one.findings.length),
    figure('Fixed: the same logits and token ids', 100, fixed, ({ verdict }) => verdict === 'same'),
    figure('Losses: still an error', 100, losses, hasError),
    figure('Sound: not changed', 100, sound, ({ isChanged }) => !isChanged),
  ];
}
