// usage: npm run data:pin -- [LOADER==VERSION [REQUIREMENT]...]
// Pins that release or, with no argument, the newest of each library. Prints the releases that are new.
// Further requirements narrow the packages laid over the base, as in `peft==0.10.0 transformers==4.40.2`. vLLM gets the
// transformers and timm of its time, and a date a week after its release that fixes all other packages.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isVllm, MANIFEST_FILE, manifest, pinsOf, uv } from '../environments.js';

const LIBRARIES = Object.keys(manifest.loaders).filter((loader) => pinsOf(loader)[0].includes('=='));
const WEEK_MS = 7 * 24 * 3600_000;

const folder = mkdtempSync(join(tmpdir(), 'shard-lint-pin-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

/** The packages that the requirements need and the base lacks. */
function resolve(requirements) {
  // uv keeps the versions that its output file has, where it can.
  writeFileSync(join(folder, 'out.txt'), manifest.base.join('\n'));
  return compile([...requirements, manifest.base.find((pin) => pin.startsWith('torch=='))], 'out.txt')
    .split('\n')
    .filter((pin) => pin && !manifest.base.includes(pin));
}

function compile(requirements, output, ...flags) {
  const input = join(folder, 'in.txt');
  writeFileSync(input, requirements.join('\n'));
  uv(['pip', 'compile', '--no-header', '--no-annotate', ...flags, input, '--output-file', join(folder, output)]);
  return readFileSync(join(folder, output), 'utf8');
}

/** vLLM has some 200 packages, so a date stands for most: a week after its release. */
function resolveVllm([wanted, ...others]) {
  const lock = compile([wanted], 'pylock.toml', '--no-deps');
  const [[, version], [, uploaded]] = [/^version = "(.*)"/m.exec(lock), /upload-time = ([\w:-]+)/.exec(lock)];
  const until = new Date(Math.min(Date.parse(uploaded) + WEEK_MS, Date.now()));
  const date = `--exclude-newer=${until.toISOString().replace(/\.\d+/, '')}`;
  const pins = compile([`vllm==${version}`, 'transformers>=5', 'timm', ...others], 'vllm.txt', date).split('\n');
  const named = ['vllm', 'transformers', 'timm', ...others.map((each) => /^[\w.-]*/.exec(each)[0])];
  return [...pins.filter((each) => named.includes(each.split('==')[0])), date];
}

function pin(requirements) {
  const [loader] = requirements[0].split('==');
  if (!LIBRARIES.includes(loader)) throw new Error(`${loader} is not one of ${LIBRARIES.join(', ')}`);
  // diffusers does not require transformers, but most of its pipelines do.
  const pins = isVllm(loader) ? resolveVllm(requirements) : resolve([...requirements, 'transformers']);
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
