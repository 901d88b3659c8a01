// usage: npm run data:pin -- [LOADER==VERSION [REQUIREMENT]...]
// Pins that release or, with no argument, the newest of each library. Prints the releases that are new.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MANIFEST_FILE, manifest, pinsOf, uv } from '../environments.js';

const LIBRARIES = Object.keys(manifest.loaders).filter((loader) => pinsOf(loader)[0].includes('=='));

const folder = mkdtempSync(join(tmpdir(), 'shard-lint-pin-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

/** The packages that the requirements need and the base lacks. */
function resolve(requirements) {
  const [input, output] = [join(folder, 'in.txt'), join(folder, 'out.txt')];
  writeFileSync(input, [...requirements, manifest.base.find((pin) => pin.startsWith('torch=='))].join('\n'));
  // uv keeps the versions that its output file has, where it can.
  writeFileSync(output, manifest.base.join('\n'));
  uv(['pip', 'compile', '--no-header', '--no-annotate', input, '--output-file', output]);
  return readFileSync(output, 'utf8')
    .split('\n')
    .filter((pin) => pin && !manifest.base.includes(pin));
}

function pin(requirements) {
  const [loader] = requirements[0].split('==');
  if (!LIBRARIES.includes(loader)) throw new Error(`${loader} is not one of ${LIBRARIES.join(', ')}`);
  // diffusers does not require transformers, but most of its pipelines do.
  const pins = resolve([...requirements, 'transformers']);
  const own = pins.find((each) => each.startsWith(`${loader}==`));
  const [, minor] = /==(\d+\.\d+)/.exec(own);
  const isNew = !manifest.loaders[loader][minor]?.split(' ').includes(own);
  if (isNew || requirements.length > 1) {
    manifest.loaders[loader][minor] = [own, ...pins.filter((each) => each !== own)].join(' ');
  }
  return isNew ? [own.replace('==', ' ')] : [];
}

try {
  const named = process.argv.slice(2);
  const added = named.length ? pin(named) : LIBRARIES.flatMap((loader) => pin([loader]));
  writeFileSync(MANIFEST_FILE, `${JSON.stringify(manifest, null, 2)}\n`);
  if (added.length) console.log(added.join(', '));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
