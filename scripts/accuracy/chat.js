// A tiny chat model with added tokens, fine-tuned and saved by each version of transformers, and then mishandled.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython } from '../environments.js';
import { SLIPS } from './chat-slips.js';
import { figureBy } from './figures.js';
import { hasError, lint } from './lint.js';

const FLAGS = ['--require', 'weights'];

const said = ({ findings }) => findings.map(({ severity, message }) => `${severity}: ${message}`).join('; ') || 'clean';

function tryVersion(root, major, only) {
  const python = (...args) => askPython([`transformers@${major}`, 'peft'], 'accuracy.chat_model', args);
  const examine = (cases) => {
    const verdicts = python('judge', ...cases.map(({ folder }) => folder));
    const reports = lint(
      root,
      cases.map(({ name }) => name),
      FLAGS,
    );
    return cases.map((one, i) => ({ ...one, report: reports[i], fault: verdicts[i].fault ?? verdicts[i].batchFault }));
  };
  const sound = join(root, `${major}-sound`);
  python('make', sound);
  const rows = JSON.parse(readFileSync(join(sound, 'config.json'), 'utf8')).vocab_size;
  const chosen = Object.entries(SLIPS).filter(([label]) => only.test(label));
  const cases = chosen.map(([label, [slip, advice, mend]], i) => {
    const name = `${major}-${i}`;
    const folder = join(root, name);
    const model = { folder, sound, rows, resize: (size) => python('resize', folder, String(size)) };
    cpSync(sound, folder, { recursive: true });
    slip(model);
    return { label: `${label}, in ${major}`, name, folder, model, advice, mend };
  });
  const [saved, ...slipped] = examine([
    { label: `as ${major} saves it`, name: `${major}-sound`, folder: sound },
    ...cases,
  ]);
  const advised = slipped
    .filter(({ advice }) => advice)
    .map((one) => {
      const match = one.report.findings.map(({ help }) => one.advice.exec(help)).find(Boolean);
      if (match) one.mend(one.model, ...match.slice(1));
      return one;
    });
  return { saved, slipped, mended: advised.length ? examine(advised) : [] };
}

export function trial({ folder, only }) {
  const versions = [5, 4].map((major) => tryVersion(folder, major, only));
  const figure = figureBy((one) => `${one.label}: ${one.fault ?? 'it works'}; ${said(one.report)}`);
  const isClean = ({ fault, report }) => !fault && !report.findings.length;
  const slipped = versions.flatMap((version) => version.slipped);
  return [
    figure(
      'works and is clean as saved',
      100,
      versions.map(({ saved }) => saved),
      isClean,
    ),
    figure(
      'typo that breaks it is reported',
      100,
      slipped.filter(({ fault }) => fault),
      ({ report }) => report.findings.length,
    ),
    figure(
      'typo that leaves it working is no error',
      100,
      slipped.filter(({ fault }) => !fault),
      ({ report }) => !hasError(report),
    ),
    figure(
      'works and is clean after the advice',
      100,
      versions.flatMap(({ mended }) => mended),
      isClean,
    ),
  ];
}
