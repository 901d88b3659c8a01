// Fails if a file of src/ imports from its own row or one above, or does I/O where none belongs. Types count too.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import ts from 'typescript';

/** From the top down. */
const LAYERS = [
  'cli action index.ts',
  'report',
  'commands',
  'settings',
  'plugins',
  'rules',
  'engine',
  'expect',
  'facts',
  'loaders',
  'tensors',
  'data',
  'sources',
  'formats',
  'generated',
  'util',
].map((row) => row.split(' '));

const WITH_IO = ['cli', 'action', 'commands', 'data', 'sources'];
const IO = /^node:(fs|child_process|https?|net)\b/;

const rankOf = (layer) => LAYERS.findIndex((row) => row.includes(layer));

function errorIn(file, imported) {
  const [layer] = file.split('/');
  if (rankOf(layer) < 0) return `${layer} is not among the layers`;
  if (IO.test(imported)) return WITH_IO.includes(layer) ? undefined : `${layer} does no I/O`;
  if (imported.startsWith('@actions/')) return layer === 'action' ? undefined : 'only the Action may load that';
  if (!imported.startsWith('.')) return undefined;
  const [other] = posix.join(posix.dirname(file), imported).replace(/\.js$/, '.ts').split('/');
  return other === layer || rankOf(other) > rankOf(layer) ? undefined : `${other} is not below ${layer}`;
}

const root = process.argv[2] ?? 'src';
for (const name of readdirSync(root, { recursive: true }).filter((name) => /\.c?ts$/.test(name))) {
  const file = name.replaceAll('\\', '/');
  for (const { fileName } of ts.preProcessFile(readFileSync(`${root}/${file}`, 'utf8')).importedFiles) {
    const error = errorIn(file, fileName);
    if (!error) continue;
    console.error(`${root}/${file} imports ${fileName}: ${error}`);
    process.exitCode = 1;
  }
}
