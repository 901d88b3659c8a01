// Tiny models of classes drawn from vLLM's registry, as saved and with random changes. The real vLLM gives the verdict.
// An error on a folder that loads fails the trial. A broken folder is caught by any error, or by a warning if vLLM
// loads it with the flag that the warning names. The twins of a model that is broken as saved count only if they load.
// With --keep DIR the folders and answers stay in DIR/vllm, and a later run with the same seed only lints. Delete that
// folder after changing the trial's Python.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython, hashOf, NEWEST, pinsOf } from '../environments.js';
import { figureBy, verdictsText } from './figures.js';
import { hasError, lint } from './lint.js';
import { askVllm } from './vllm/ask.js';

/** A model and its twins are five folders, and some classes cannot be made tiny. */
const SHARE_OF_MODELS = 0.6;
/** A flag in a finding, with a value if one follows it: a number, JSON in quotes, or a word before the closing mark. */
const FLAG = /--[a-z][\w-]+(?: (?:\d+|'[^']*'|(?:pooling|transformers|hf|auto|mistral|embed|classify|b?float\d+)\b))?/g;

const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined);

/** The folders of an earlier run with the same draw are used again. */
function drawFolders(folder, release, draw) {
  const file = join(folder, 'drawn.json');
  const earlier = readJson(file);
  if (earlier?.draw === hashOf(draw)) return earlier.cases;
  if (earlier) rmSync(folder, { recursive: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, '{}');
  const [registry] = askPython([release], 'accuracy.vllm.judge.registry');
  const cases = askPython(NEWEST, 'accuracy.vllm.writer', [folder, ...draw], { input: JSON.stringify(registry) });
  writeFileSync(file, JSON.stringify({ draw: hashOf(draw), cases }, null, 1));
  return cases;
}

/** Asks only what an earlier run has not. */
function answersTo(folder, release, questions) {
  const file = join(folder, `answers-${pinsOf(release)[0].replace('==', '-')}.json`);
  const known = readJson(file) ?? {};
  const keyOf = ({ name, flags }) => (flags ? `${name} ${flags}` : name);
  const open = questions.filter((question) => !known[keyOf(question)]);
  const answers = askVllm(
    release,
    open.map(({ name, flags }) => ({ folder: join(folder, name), flags })),
  );
  for (const [i, question] of open.entries()) known[keyOf(question)] = answers[i];
  writeFileSync(file, JSON.stringify(known, null, 1));
  return questions.map((question) => known[keyOf(question)]);
}

const flagsIn = ({ findings }) => {
  const named = findings.flatMap(({ message, help }) => `${message}; ${help}`.match(FLAG)?.slice(-1) ?? []);
  return [...new Set(named)].join(' ');
};

const isBroken = ({ verdict }) => verdict === 'fails' || verdict === 'wrong';

const figure = figureBy((each) => `${each.name} (${each.family}: ${each.note})${verdictsText('vLLM', each)}`);

export function trial({ folder, seed, only, models, vllm }) {
  const release = vllm ? `vllm@${vllm}` : 'vllm';
  const drawn = drawFolders(folder, release, [seed, only.source, String(Math.ceil(models * SHARE_OF_MODELS))]);
  const answers = answersTo(folder, release, drawn);
  const results = lint(
    folder,
    drawn.map(({ name }) => name),
    ['--target', release],
  );
  const cases = drawn.map((each, i) => ({ ...each, ...answers[i], ...results[i] }));

  // A warning counts only if vLLM, given the flags that it names, loads the folder.
  const warned = cases
    .filter((each) => isBroken(each) && !hasError(each))
    .map((each) => ({ name: each.name, flags: flagsIn(each) }))
    .filter(({ flags }) => flags);
  const withFlags = answersTo(folder, release, warned);
  const cured = new Set(warned.filter((_, i) => withFlags[i].verdict === 'loads').map(({ name }) => name));
  const isCaught = (each) => hasError(each) || cured.has(each.name);

  const loading = cases.filter(({ verdict }) => verdict === 'loads');
  const broken = cases.filter(isBroken);
  // The twins of a model that is broken as saved would count its fault again.
  const byChange = broken.filter(({ base }) => loading.some(({ name }) => name === base));
  const asSaved = broken.filter(({ name, base }) => name === base);
  return [
    figure('Loads: no error', 100, loading, (each) => !hasError(each)),
    figure('Broken by a change: an error, or a flag that cures', 85, byChange, isCaught),
    figure('Broken as saved: an error, or a flag that cures', 50, asSaved, isCaught),
    figure('Judged without a GPU', 90, cases, ({ verdict }) => verdict !== 'unjudged'),
  ];
}
