// Tiny models of classes drawn from the converter's list, as saved and with random changes, and a published model in each
// form of GGUF. The real convert_hf_to_gguf.py and the real llama.cpp give the verdict.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { download, SMOLLM2 } from '../download.js';
import { askPython, CONVERTER } from '../environments.js';
import { figure } from './judged.js';
import { fix, hasError, isClean, withReports } from './lint.js';

const TARGET = ['--target', 'llama.cpp'];
/** A model and its twins are four folders. */
const SHARE_OF_MODELS = 0.25;

const ask = (...args) => askPython([CONVERTER, 'transformers', 'llama.cpp'], 'accuracy.convert', args);

const isGreen = (one) =>
  isClean(one) && one.checkpoints.every(({ targets }) => targets.every(({ status }) => status === 'loads'));

function publishedFigures(folder, published) {
  cpSync(published, join(folder, 'published'), { recursive: true, dereference: true });
  const cases = [{ folder: 'published', note: 'the folder' }, ...ask('forms', folder, published)];
  const all = withReports(folder, cases, TARGET);
  return [figure('SmolLM2 in each form: runs, and is green', 100, all, (one) => !one.refusal && isGreen(one))];
}

/** The broken folders that `fix` makes green, with the real verdict after that. */
function fixed(folder, broken) {
  const folders = broken.map((one) => one.folder);
  fix(folder, folders, ['--unsafe', ...TARGET]);
  const green = withReports(folder, broken, TARGET).filter(isGreen);
  const refusals = ask('judge', ...green.map((one) => join(folder, one.folder)));
  return green.map((one, i) => ({ ...one, refusal: refusals[i] }));
}

export function trial({ folder, seed, only, models }) {
  const [published] = download([SMOLLM2]);
  const drawn = ask('draw', folder, published, seed, only.source, String(Math.ceil(models * SHARE_OF_MODELS)));
  writeFileSync(join(folder, 'drawn.json'), JSON.stringify(drawn, null, 1));
  const cases = withReports(folder, drawn, TARGET);
  const [sound, broken] = [cases.filter(({ refusal }) => !refusal), cases.filter(({ refusal }) => refusal)];
  const saysLoads = ({ checkpoints }) => checkpoints[0]?.targets[0].status === 'loads';
  return [
    figure('Converts and runs: no error', 100, sound, (one) => !hasError(one)),
    figure('Broken: an error', 80, broken, hasError),
    figure('Broken: not said to load', 90, broken, (one) => !saysLoads(one)),
    figure('Green after fix: converts and loads', 100, fixed(folder, broken.filter(hasError)), (one) => !one.refusal),
    ...(only.test(SMOLLM2) ? publishedFigures(folder, published) : []),
  ];
}
