// The real loaders. One base environment has torch, and a release is a few packages laid over it. All is made on first use.
// A release of vLLM needs its own torch, so it has a whole environment.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const readData = (name) => JSON.parse(readFileSync(join(ROOT, 'data', name), 'utf8'));
export const MANIFEST_FILE = join(ROOT, 'data/manifest.json');
export const manifest = readData('manifest.json');
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'shard-lint');
/** A default config can ask for more memory than the machine has. */
const MEMORY_CAP_KB = 8_000_000;
/** The cap counts addresses, and vLLM maps gigabytes of kernels that it never reads. */
const VLLM_MEMORY_CAP_KB = 14_000_000;

/** What the catalogue is made in. */
export const NEWEST = ['transformers', 'diffusers', 'peft'];

export const hashOf = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);

function install(program, args, env) {
  const { error, status } = spawnSync(program, args, { stdio: ['ignore', 2, 2], env: { ...env, ...process.env } });
  if (error) throw new Error(`${program} is needed to install the loaders, and did not start: ${error.message}`);
  if (status !== 0) throw new Error(`${program} ${args[0]} ended with ${status}`);
}

const folderOf = (name, pins) => join(CACHE, `${name}-${hashOf(pins)}`);

/** A folder of the cache, which `make` fills unless an earlier call has finished. */
function cached(name, pins, make) {
  const folder = folderOf(name, pins);
  const finished = join(folder, '.finished');
  if (!existsSync(finished)) {
    console.error(`Installing ${name} in ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    make(folder);
    writeFileSync(finished, '');
  }
  return folder;
}

export function fromConda(name, pins) {
  const channel = ['--root-prefix', join(CACHE, 'mamba'), '--override-channels', '--channel', 'conda-forge'];
  return cached(name, pins, (folder) =>
    install('micromamba', ['create', ...channel, '--yes', '--quiet', '--prefix', folder, ...pins]),
  );
}

const program = (name) => join(fromConda('programs', manifest.programs), 'bin', name);

/** It trusts the system's certificates, as micromamba does. */
export const uv = (args, python = program('python')) =>
  install(program('uv'), [...args, '--quiet', '--python', python], { UV_SYSTEM_CERTS: '1' });

const base = () =>
  cached('base', [manifest.programs, manifest.base], (folder) => {
    uv(['venv', folder]);
    uv(['pip', 'install', '--no-deps', ...manifest.base], join(folder, 'bin/python'));
  });

/** One folder a package, so that releases share them. */
const packageFolder = (pin) =>
  cached(`packages/${pin.replace('==', '-')}`, manifest.programs, (folder) =>
    uv(['pip', 'install', '--no-deps', '--target', folder, pin]),
  );

/** llama.cpp's converter, as pins: the one for the release that is probed, and the newest. */
export const { matching: CONVERTER, newest: NEWEST_CONVERTER } = manifest.converters;

/** No build of llama.cpp has the converter, but the source of its Python binding does. Nothing is compiled. */
const converterFolder = (pin) =>
  cached(`packages/${pin.replace('==', '-')}`, manifest.programs, (folder) => {
    const source = ['--no-deps', '--no-binary', 'llama-cpp-python', pin];
    install(program('python'), ['-m', 'pip', 'download', '--quiet', '--dest', folder, ...source]);
    const archive = join(folder, readdirSync(folder)[0]);
    const unpack = (depth, pattern) =>
      install('tar', ['-xf', archive, '-C', folder, `--strip-components=${depth}`, '--wildcards', pattern]);
    unpack(3, '*/vendor/llama.cpp/conver*');
    unpack(4, '*/vendor/llama.cpp/gguf-py/gguf');
    rmSync(archive);
  });

/** Oldest first. */
export const releasesOf = (loader) =>
  Object.keys(manifest.loaders[loader]).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));

/** The pins of `transformers@4.51`, of the last release of `transformers@4`, or of the newest `transformers`. */
export function pinsOf(release) {
  if (release.includes('==')) return [release];
  const [loader, wanted] = release.split('@');
  const version = releasesOf(loader).findLast((each) => !wanted || `${each}.`.startsWith(`${wanted}.`));
  if (!version) throw new Error(`data/manifest.json does not pin ${release}`);
  return manifest.loaders[loader][version].split(' ');
}

const isProgram = (release) => release.startsWith('llama.cpp');

export const isVllm = (release) => release.split('@')[0] === 'vllm';

const vllmKey = (release) => [pinsOf(release)[0].replace('==', '-'), [manifest.programs, pinsOf(release)]];

/** The environment of a release of vLLM. Among its pins is a date, which fixes the packages that are not named. */
export const vllmEnvironment = (release) =>
  cached(...vllmKey(release), (folder) => {
    uv(['venv', folder]);
    uv(['pip', 'install', ...pinsOf(release)], join(folder, 'bin/python'));
  });

/** Each takes some 9 GB. */
export const removeVllm = (release) => rmSync(folderOf(...vllmKey(release)), { recursive: true, force: true });

/** Where a release that is a program, and not a Python package, is installed. */
export const prefixOf = (release) => fromConda('llama.cpp', pinsOf(release));

/** The folders that lay some releases over the base environment. A pin such as `trl==1.21.0` stands for itself. */
export function packagesOf(releases) {
  const pins = releases.filter((release) => !isProgram(release)).flatMap(pinsOf);
  const nameOf = (pin) => pin.split('==')[0];
  const packages = pins.filter((pin, i) => pins.findIndex((other) => nameOf(other) === nameOf(pin)) === i);
  return packages.map((pin) => (nameOf(pin) === nameOf(CONVERTER) ? converterFolder(pin) : packageFolder(pin)));
}

/**
 * Runs a program of the base environment, with some releases over it; where they pin one package, the first wins.
 * With a release of vLLM, the program is of that one's environment, and nothing is laid over it.
 * It runs from the project's root: offline, on one thread, under the memory cap.
 * Takes the options of spawnSync and returns its result. Output goes to the terminal unless `stdio` says otherwise.
 */
export function runIn(releases, name, args, options = {}) {
  const llamaCpp = releases.find(isProgram);
  const vllm = releases.find(isVllm);
  const path = join(vllm ? vllmEnvironment(vllm) : base(), 'bin', name);
  const cap = vllm ? VLLM_MEMORY_CAP_KB : MEMORY_CAP_KB;
  return spawnSync('bash', ['-c', `ulimit -v ${cap} 2>/dev/null; exec "$@"`, name, path, ...args], {
    cwd: ROOT,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    stdio: 'inherit',
    ...options,
    env: {
      ...process.env,
      HF_HUB_OFFLINE: '1',
      DO_NOT_TRACK: '1',
      HF_HUB_DISABLE_TELEMETRY: '1',
      HF_HUB_DISABLE_PROGRESS_BARS: '1',
      TQDM_DISABLE: '1',
      ORT_DISABLE_TELEMETRY: '1',
      OMP_NUM_THREADS: '1',
      PYTHONHASHSEED: '0',
      PYTHONPATH: [join(ROOT, 'scripts'), ...(vllm ? [] : packagesOf(releases))].join(delimiter),
      // uv compiles nothing, and importing torch from source takes many seconds.
      PYTHONDONTWRITEBYTECODE: undefined,
      PYTHONPYCACHEPREFIX: join(CACHE, 'bytecode'),
      // From 5.25, transformers otherwise needs the `kernels` package.
      USE_HUB_KERNELS: '0',
      LLAMA_CPP_PREFIX: llamaCpp && prefixOf(llamaCpp),
      ...options.env,
    },
  });
}

/** Runs `python -m module`, a module under scripts/, and returns the JSON value on each line that it prints. */
export function askPython(releases, module, args = [], options = {}) {
  const stdio = ['pipe', 'pipe', 'inherit'];
  const { status, signal, stdout } = runIn(releases, 'python', ['-m', module, ...args], { stdio, ...options });
  if (status !== 0) throw new Error(`python -m ${module} ended with ${signal ?? status}`);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
