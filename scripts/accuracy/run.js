// usage: npm run accuracy -- [TRIAL]... [--seed TEXT] [--only REGEX] [--models COUNT] [--vllm RELEASE] [--keep FOLDER]
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

/**
 * Each is a file beside this one that exports `trial({ folder, seed, only })`. It makes its cases in `folder`, asks the
 * real loader, lints them, and returns its figures: `{ label, cases, wrong, least }`. `cases` is a count, `wrong` has a
 * line of text for each case that shard-lint got wrong, and `least` is the percentage that must be right.
 */
const TRIALS = [
  // One a line, in the order of docs/accuracy.md.
  'architectures',
  'torch',
  'gguf',
  'onnx',
  'parts',
  'fixes',
  'chat',
  'templates',
  'resuming',
  'tools',
  'tokenizer',
  'releases',
  'fix-target',
  'vllm',
  'mlx',
  'convert',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string' },
    only: { type: 'string' },
    models: { type: 'string', default: '150' },
    vllm: { type: 'string' },
    keep: { type: 'string' },
  },
});
const unknown = positionals.find((name) => !TRIALS.includes(name));
if (unknown) {
  console.error(`There is no trial named ${unknown}. There are: ${TRIALS.join(', ')}`);
  process.exit(2);
}

const seed = values.seed ?? String(Date.now());
const only = new RegExp(values.only ?? '');
const scratch = values.keep ? resolve(values.keep) : mkdtempSync(join(tmpdir(), 'shard-lint-accuracy-'));
if (!values.keep) process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const rows = [];
for (const name of positionals.length ? positionals : TRIALS) {
  const folder = join(scratch, name);
  mkdirSync(folder, { recursive: true });
  const { trial } = await import(`./${name}.js`);
  for (const { label, cases, wrong, least } of await trial({ ...values, folder, seed, only })) {
    if (!cases) continue;
    for (const line of wrong) console.log(`${name}: ${label}: ${line}`);
    const right = cases - wrong.length;
    const isShort = 100 * right < least * cases;
    if (isShort) process.exitCode = 1;
    const share = `${((100 * right) / cases).toFixed(1)}%`;
    rows.push(`| ${name} | ${label} | ${right} of ${cases} | ${share} | ${least}%${isShort ? ', missed' : ''} |`);
  }
}
if (!rows.length) {
  console.error('No case was tried.');
  process.exit(2);
}
console.log(
  `\nSeed ${seed}\n\n| Trial | Measure | Right | Share | Target |\n|---|---|---|---|---|\n${rows.join('\n')}`,
);
