// usage: npm run data -- [PART [NAME]...]    Regenerates data/, or a part of it, and says what changed.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CACHE, manifest, NEWEST, pinsOf, ROOT, readData, releasesOf, runIn } from '../environments.js';
import { ask } from './ask.js';
import { describeChanges } from './changes.js';
import { converterTables } from './converter.js';
import { differenceTables } from './differences.js';
import { ggufTableNames, ggufTables } from './gguf.js';
import { featuresIn, mergeDifferences, mergeFeatures } from './merge.js';
import { mlxData } from './mlx-lm.js';
import { writeOlderEntries } from './older-entries.js';
import { vllmData } from './vllm.js';

const DATA = join(ROOT, 'data');
const LOADERS = Object.keys(manifest.loaders);

const probeOf = (loader, suffix = '') => loader.replace(/\W/g, '_') + suffix;
const hasProbe = (loader, suffix) => existsSync(join(ROOT, 'scripts/data/probes', `${probeOf(loader, suffix)}.py`));
const featuresByRelease = (loader) =>
  releasesOf(loader).map((version) => [version, ask(`${loader}@${version}`, probeOf(loader))]);

function write(name, text) {
  mkdirSync(dirname(join(DATA, name)), { recursive: true });
  writeFileSync(join(DATA, name), `${text}\n`);
}

/** One row a line, which is small and still gives short diffs. */
function writeTable(loader, name, table) {
  const rows = Object.entries(table).map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  write(`tables/${loader}/${name}.json`, `{\n${rows.join(',\n')}\n}`);
}

/** Probes one release, and any that the data lacks. The others keep what is stored. */
function featuresWith(loader, release) {
  const stored = readData(`loaders/${loader}.json`);
  return releasesOf(loader).map((version) => [
    version,
    version !== release && stored.probed.includes(version)
      ? featuresIn(stored, version)
      : ask(`${loader}@${version}`, probeOf(loader)),
  ]);
}

/** Not indented, since every run reads it. */
function writeFeatures(loader, features) {
  const data = { probed: releasesOf(loader), features };
  write(`loaders/${loader}.json`, JSON.stringify(data, null, 1).replace(/^ +/gm, ''));
}

function features(loader, release) {
  if (release && !releasesOf(loader).includes(release)) refuse(release, `release of ${loader}`, releasesOf(loader));
  const engineData = { vllm: vllmData, 'mlx-lm': mlxData }[loader];
  if (engineData) {
    const { features, tables } = engineData(release);
    writeFeatures(loader, features);
    for (const [name, table] of Object.entries(tables)) writeTable(loader, name, table);
    return;
  }
  writeFeatures(loader, mergeFeatures(release ? featuresWith(loader, release) : featuresByRelease(loader)));
  if (!hasProbe(loader, '_tables')) return;
  for (const [name, table] of Object.entries(ask(loader, probeOf(loader, '_tables')))) writeTable(loader, name, table);
}

/** The newest release writes a sample of each type that an older one has too, and each older one reads them. */
function differences(loader) {
  if (loader === 'transformers') {
    for (const [name, table] of Object.entries(differenceTables())) writeTable(loader, name, table);
    return;
  }
  if (!hasProbe(loader, '_differences')) return;
  const older = featuresByRelease(loader);
  const [newest, { type: types }] = older.pop();
  const shared = types?.filter((type) => older.some(([, answer]) => answer.type.includes(type))).sort();
  const samples = ask(loader, probeOf(loader, '_samples'), shared);
  const answers = older.map(([version]) => [
    version,
    ask(`${loader}@${version}`, probeOf(loader, '_differences'), samples),
  ]);
  writeTable(loader, 'differences', mergeDifferences([...answers, [newest, {}]]));
}

/** transformers 4 takes the class that a folder names, so only 5 is asked. */
function tokenizers() {
  const releases = releasesOf('transformers').filter((version) => !version.startsWith('4.'));
  const answers = releases.map((version) => [version, ask(`transformers@${version}`, 'transformers_registered')]);
  writeTable('transformers', 'registered-tokenizers', mergeDifferences(answers));
}

/** Each release of diffusers loads a LoRA through the newest peft that is pinned with the same transformers. */
function loraForms() {
  const transformersOf = (release) => pinsOf(release).find((pin) => pin.startsWith('transformers=='));
  const pefts = releasesOf('peft').map((version) => `peft@${version}`);
  const answers = releasesOf('diffusers').map((version) => {
    const release = `diffusers@${version}`;
    const peft = pefts.findLast((other) => transformersOf(other) === transformersOf(release)) ?? 'peft';
    return [version, ask([release, peft], 'lora_forms')];
  });
  writeTable('diffusers', 'lora-forms', mergeFeatures(answers));
}

const timm = () => writeTable('timm', 'architectures', ask('transformers', 'timm_architectures'));

function refuse(name, what, known) {
  console.error(`There is no ${what} named ${name}. There are: ${known.join(', ')}`);
  process.exit(2);
}

const byLoader = (make) => (names) => {
  const wanted = (names.length ? names : LOADERS).map((name) => name.split('@'));
  for (const [loader] of wanted) if (!LOADERS.includes(loader)) refuse(loader, 'loader', LOADERS);
  for (const [loader, release] of wanted) make(loader, release);
};

/** The catalogue of an older transformers, as what differs from the newest's. */
function olderCatalogue(names) {
  const release = manifest.olderCatalogue;
  const types = names.length ? names : ask(`transformers@${release}`, 'transformers').type;
  const made = join(CACHE, 'older-catalogue', release);
  const args = ['-m', 'data.catalogue', '--out', made, '--cache', join(CACHE, 'entries'), ...types];
  if (runIn([`transformers@${release}`, ...NEWEST], 'python', args).status !== 0) process.exitCode = 1;
  writeOlderEntries(made, release, types);
}

function gguf(names) {
  const known = ggufTableNames();
  for (const name of names) if (!known.includes(name)) refuse(name, 'GGUF table', known);
  for (const [name, table] of ggufTables(names.length ? names : known)) writeTable('llama.cpp', name, table);
}

const PARTS = {
  loaders: byLoader(features),
  differences: byLoader(differences),
  tokenizers,
  'lora-forms': loraForms,
  timm,
  gguf,
  converter: (names) => {
    for (const [name, table] of Object.entries(converterTables(names))) writeTable('llama.cpp', name, table);
  },
  catalogue: (args) => {
    process.exitCode ||= runIn(NEWEST, 'python', ['-m', 'data.catalogue', ...args]).status ?? 1;
  },
  'older-catalogue': olderCatalogue,
};

function state() {
  const files = readdirSync(DATA, { recursive: true }).filter((file) => file.endsWith('.json'));
  return new Map(files.sort().map((file) => [file, readFileSync(join(DATA, file), 'utf8')]));
}

const [part, ...names] = process.argv.slice(2);
if (part && !Object.hasOwn(PARTS, part)) refuse(part, 'part', Object.keys(PARTS));
const before = state();
try {
  for (const each of part ? [part] : Object.keys(PARTS)) PARTS[each](names);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
console.log(describeChanges(before, state()).join('\n'));
