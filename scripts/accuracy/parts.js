// Adapters, a merge, remote code, an embedder and pipelines: as saved, after a slip, and after following the advice.
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { askPython } from '../environments.js';
import { lint } from './lint.js';
import { SLIPS, WARNED } from './parts/slips.js';

const RELEASES = ['transformers@4', 'peft@0.18', 'diffusers@0.35', 'sentence-transformers@5.3'];
const FLAGS = ['--require', 'weights'];

const said = ({ findings: [first] }) => (first ? `${first.severity}: ${first.message} (${first.help})` : 'no finding');

export function trial({ folder, seed, only }) {
  const saved = join(folder, 'saved');
  mkdirSync(saved);
  // The libraries warn of every slip.
  const env = { HF_MODULES_CACHE: join(folder, '.modules'), PYTHONWARNINGS: 'ignore' };
  const python = (module, args, input) => askPython(RELEASES, `accuracy.parts.${module}`, args, { input, env });
  const edited = (from, to, edit) => {
    cpSync(join(folder, from), join(folder, to), { recursive: true });
    edit(join(folder, to), saved);
    return to;
  };
  const withReports = (cases) =>
    lint(
      folder,
      cases.map(({ path }) => path),
      FLAGS,
    ).map((report, i) => ({ ...cases[i], report }));

  const [sources] = python('save', [saved, seed]);
  const clean = withReports(
    sources.filter((name) => only.test(name)).map((name) => ({ name, source: name, path: `saved/${name}` })),
  );
  // transformers caches remote code by the name of its folder, so no two folders share one.
  const slipped = withReports(
    SLIPS.filter(([name]) => only.test(name)).map(([name, source, slip, advice, mend]) => ({
      name,
      source,
      advice,
      mend,
      path: edited(`saved/${source}`, name, slip),
    })),
  );
  const advised = slipped.filter(({ advice }) => advice);
  const matchOf = ({ advice, report }) => advice.exec(report.findings[0]?.help ?? '');
  const mended = withReports(
    advised
      .filter(matchOf)
      .map((one) => ({ ...one, path: edited(one.path, `${one.name}-mended`, one.mend(...matchOf(one).slice(1))) })),
  );

  const all = [...clean, ...slipped, ...mended];
  const verdicts = python(
    'load',
    [],
    JSON.stringify(all.map(({ path, source }) => [join(folder, path), join(saved, source)])),
  );
  const verdictOf = (one) => verdicts[all.indexOf(one)];
  const line = (one) => `${one.name}: the loader ${verdictOf(one)}; ${said(one.report)}`;
  const isFlawed = (one) => verdictOf(one) !== 'same' || one.report.findings.length > 0;
  const wanted = (one) => (verdictOf(one) === 'same' ? '' : WARNED.includes(one.name) ? 'warning' : 'error');
  const isMisjudged = (one) => one.report.findings.map(({ severity }) => severity).join() !== wanted(one);
  const unadvised = advised
    .filter((one) => !matchOf(one))
    .map(({ name, report }) => `${name}: other advice: ${said(report)}`);
  return [
    { label: 'Clean as saved', cases: clean.length, wrong: clean.filter(isFlawed).map(line), least: 100 },
    {
      label: 'Typos with the loader’s verdict',
      cases: slipped.length,
      wrong: slipped.filter(isMisjudged).map(line),
      least: 100,
    },
    {
      label: 'Fixed by the advice',
      cases: advised.length,
      wrong: [...unadvised, ...mended.filter(isFlawed).map(line)],
      least: 100,
    },
  ];
}
