// Tiny models of mlx-lm's types, as transformers and MLX save them and with random changes. The real mlx-lm gives the verdict.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { download, SMOLLM2 } from '../download.js';
import { askPython, releasesOf } from '../environments.js';
import { figureBy, verdictsText } from './figures.js';
import { fix, hasError, withReports } from './lint.js';

/** A model and its twins are some ten folders, in each release. */
const SHARE_OF_MODELS = 0.4;

/** What MLX wrote needs no flag for the newest release. */
function linted(folder, release, cases) {
  const target = release === releasesOf('mlx-lm').at(-1) ? [] : ['--target', `mlx-lm@${release}`];
  return [true, false].flatMap((isOwn) => {
    const some = cases.filter((each) => each.isOwn === isOwn);
    const flags = isOwn ? target : ['--target', `mlx-lm@${release}`];
    return withReports(folder, some, flags).map((each) => ({ ...each, release }));
  });
}

function drawn(root, release, draw) {
  const folder = join(root, release);
  mkdirSync(folder);
  const cases = askPython([`mlx-lm@${release}`, 'transformers'], 'accuracy.mlx', [folder, ...draw]);
  return linted(folder, release, cases);
}

/** Fixes the folders that fail in a release. Those that are then free of errors get its verdict again. */
function fixed(root, release, cases) {
  const folder = join(root, release);
  const refused = cases.filter((each) => each.release === release && hasError(each));
  if (!refused.length) return [];
  const folders = refused.map((each) => each.folder);
  fix(folder, folders, ['--target', `mlx-lm@${release}`]);
  const input = JSON.stringify(linted(folder, release, refused).filter((each) => !hasError(each)));
  return askPython([`mlx-lm@${release}`, 'transformers'], 'accuracy.mlx.again', [folder], { input });
}

function real(folder) {
  const [source] = download([SMOLLM2]);
  const cases = askPython(['mlx-lm', 'transformers'], 'accuracy.mlx.real', [folder, source]);
  return linted(folder, releasesOf('mlx-lm').at(-1), cases);
}

const figure = figureBy((each) => `${each.release}/${each.folder} (${each.note ?? ''})${verdictsText('mlx-lm', each)}`);

const statusOf = ({ checkpoints }) => checkpoints[0]?.targets.find(({ target }) => /^mlx-lm/.test(target))?.status;

export function trial({ folder, seed, only, models }) {
  const isRealOnly = only.source === 'SmolLM2';
  const draw = (release) => [`${seed} ${release}`, only.source, String(Math.ceil(models * SHARE_OF_MODELS))];
  const cases = isRealOnly ? [] : releasesOf('mlx-lm').flatMap((release) => drawn(folder, release, draw(release)));
  const loading = cases.filter(({ verdict }) => verdict === 'loads');
  const broken = cases.filter(({ verdict }) => verdict === 'fails' || verdict === 'wrong');
  const [changed, asSaved] = [true, false].map((wanted) => broken.filter(({ isChanged }) => isChanged === wanted));
  const afterFix = releasesOf('mlx-lm')
    .flatMap((release) => fixed(folder, release, broken))
    .filter((each) => statusOf(each) === 'loads');
  const isGreen = (each) => each.verdict === 'loads' && !each.findings.length && statusOf(each) === 'loads';
  return [
    figure('Loads: no error', 100, loading, (each) => !hasError(each)),
    figure('Broken by a change: an error', 85, changed, hasError),
    figure('Broken as saved: an error', 60, asSaved, hasError),
    figure('Broken: not said to load', 95, broken, (each) => statusOf(each) !== 'loads'),
    figure('Said to load after `fix`: loads', 95, afterFix, ({ verdict }) => verdict === 'loads'),
    figure('SmolLM2 in each form: runs, and no finding', 100, only.test(SMOLLM2) ? real(folder) : [], isGreen),
  ];
}
