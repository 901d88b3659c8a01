// What the tools of the field write, and small models from the Hub. None may get a finding.
import { mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { download, SMOLLM2 } from '../download.js';
import { runIn } from '../environments.js';
import { figureBy } from './figures.js';
import { isClean, lint } from './lint.js';
import { WRITERS } from './tools/pins.js';

const PUBLISHED = [
  SMOLLM2,
  'openai-community/gpt2',
  'google-t5/t5-small',
  'openai/whisper-tiny',
  'sentence-transformers/all-MiniLM-L6-v2',
  'Xenova/all-MiniLM-L6-v2',
  'intfloat/e5-small-v2',
  'cross-encoder/ms-marco-MiniLM-L6-v2',
  'distilbert/distilbert-base-uncased-finetuned-sst-2-english',
  'facebook/dinov2-small',
  'facebook/detr-resnet-50',
  'microsoft/resnet-50',
  'timm/resnet18.a1_in1k',
  'onnx-community/Kokoro-82M-v1.0-ONNX',
];
const FLAGS = ['--require', 'weights', '--deep'];

function written(root, seed, only) {
  return Object.entries(WRITERS)
    .filter(([module]) => only.test(module))
    .flatMap(([module, packages]) => {
      const folder = join(root, module);
      mkdirSync(folder, { recursive: true });
      const args = ['-m', `accuracy.tools.${module}`, folder, seed];
      const { status, stdout, stderr } = runIn(packages, 'python', args, { stdio: 'pipe' });
      if (status !== 0) throw new Error(`${module} ended with ${status}:\n${stdout}${stderr}`);
      const names = JSON.parse(readFileSync(join(folder, 'written.json'), 'utf8'));
      return lint(folder, names, FLAGS).map((report, i) => ({ name: names[i], ...report }));
    });
}

function published(only) {
  const names = PUBLISHED.filter((name) => only.test(name));
  if (!names.length) return [];
  return download(names).map((path, i) => ({ name: names[i], ...lint(dirname(path), [basename(path)], FLAGS)[0] }));
}

const figure = figureBy(
  ({ name, findings }) => `${name}: ${findings.map(({ file, message }) => `${file}: ${message}`).join('; ')}`,
);

export const trial = ({ folder, seed, only }) => [
  figure('written by a tool: no finding', 100, written(folder, seed, only), isClean),
  figure('published on the Hub: no finding', 100, published(only), isClean),
];
