// Tiny models of classes drawn from the converter's list, as saved and with random changes, and a published model in each
// form of GGUF. The real convert_hf_to_gguf.py and the real llama.cpp give the verdict.
import { spawnSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython, CONVERTER, ROOT } from '../environments.js';
import { figure, isClean } from './judged.js';
import { hasError, lint } from './lint.js';

const PUBLISHED = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const TARGET = ['--target', 'llama.cpp'];
/** A model and its twins are four folders. */
const SHARE_OF_MODELS = 0.25;
const QUIET = { TQDM_DISABLE: '1' };

const ask = (...args) => askPython([CONVERTER, 'transformers', 'llama.cpp'], 'accuracy.convert', args, { env: QUIET });

function linted(folder, cases, flags) {
  const folders = cases.map((one) => one.folder);
  return lint(folder, folders, flags).map((report, i) => ({ ...cases[i], ...report }));
}

const isGreen = (one) =>
  isClean(one) && one.checkpoints.every(({ targets }) => targets.every(({ status }) => status === 'loads'));

function publishedFigures(folder, published) {
  cpSync(published, join(folder, 'published'), { recursive: true, dereference: true });
  const cases = [{ folder: 'published', note: 'the folder' }, ...ask('forms', folder, published)];
  const all = linted(folder, cases, TARGET);
  return [figure('SmolLM2 in each form: runs, and is green', 100, all, (one) => !one.refusal && isGreen(one))];
}

/** The broken folders that `fix` makes green, with the real verdict after that. */
function fixed(folder, broken) {
  const paths = broken.map((one) => `./${one.folder}`);
  const args = [join(ROOT, 'dist/cli/index.js'), 'fix', '--write', '--unsafe', ...TARGET, ...paths];
  if (paths.length) spawnSync(process.execPath, args, { cwd: folder });
  const green = linted(folder, broken, TARGET).filter(isGreen);
  const refusals = ask('judge', ...green.map((one) => join(folder, one.folder)));
  return green.map((one, i) => ({ ...one, refusal: refusals[i] }));
}

export function trial({ folder, seed, only, models }) {
  const [published] = askPython(['transformers'], 'accuracy.tools.download', [PUBLISHED], {
    env: { ...QUIET, HF_HUB_OFFLINE: '0' },
  });
  const drawn = ask('draw', folder, published, seed, only.source, String(Math.ceil(models * SHARE_OF_MODELS)));
  writeFileSync(join(folder, 'drawn.json'), JSON.stringify(drawn, null, 1));
  const cases = linted(folder, drawn, TARGET);
  const [sound, broken] = [cases.filter(({ refusal }) => !refusal), cases.filter(({ refusal }) => refusal)];
  const saysLoads = ({ checkpoints }) => checkpoints[0]?.targets[0].status === 'loads';
  return [
    figure('Converts and runs: no error', 100, sound, (one) => !hasError(one)),
    figure('Broken: an error', 80, broken, hasError),
    figure('Broken: not said to load', 90, broken, (one) => !saysLoads(one)),
    figure('Green after fix: converts and loads', 100, fixed(folder, broken.filter(hasError)), (one) => !one.refusal),
    ...(only.test(PUBLISHED) ? publishedFigures(folder, published) : []),
  ];
}
