// The real loaders, in conda-forge environments that are made on first use and then kept.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const PINS_FILE = join(ROOT, 'scripts/environments.json');
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'shard-lint');
/** A default config can ask for more memory than the machine has. */
const MEMORY_CAP_KB = 8_000_000;

export function micromamba(command, args) {
  const channel = ['--root-prefix', join(CACHE, 'mamba'), '--override-channels', '--channel', 'conda-forge'];
  const { error, status, stdout } = spawnSync('micromamba', [command, ...channel, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (error) throw new Error(`micromamba is needed to install the loaders, and did not start: ${error.message}`);
  if (status !== 0) throw new Error(`micromamba ${command} ended with ${status}\n${stdout}`);
  return stdout;
}

/** The folder of an environment of environments.json. SHARD_LINT_ENV_<NAME> names one that exists already. */
export function environment(name) {
  const given = process.env[`SHARD_LINT_ENV_${name.toUpperCase()}`];
  if (given) return resolve(given);
  const pins = JSON.parse(readFileSync(PINS_FILE, 'utf8'))[name];
  const specs = Object.entries(pins).map((pin) => pin.join('='));
  const folder = join(CACHE, `${name}-${createHash('sha256').update(specs.join()).digest('hex').slice(0, 12)}`);
  const finished = join(folder, '.finished');
  if (!existsSync(finished)) {
    console.error(`Installing ${name} in ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    micromamba('create', ['--yes', '--quiet', '--prefix', folder, ...specs]);
    writeFileSync(finished, '');
  }
  return folder;
}

/**
 * Runs a program of an environment from the project's root: offline, on one thread, under the memory cap.
 * Takes the options of spawnSync and returns its result. Output goes to the terminal unless `stdio` says otherwise.
 */
export function runIn(name, program, args, options = {}) {
  const path = join(environment(name), 'bin', program);
  return spawnSync('bash', ['-c', `ulimit -v ${MEMORY_CAP_KB} 2>/dev/null; exec "$@"`, program, path, ...args], {
    cwd: ROOT,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    stdio: 'inherit',
    ...options,
    env: {
      ...process.env,
      HF_HUB_OFFLINE: '1',
      OMP_NUM_THREADS: '1',
      PYTHONHASHSEED: '0',
      PYTHONPATH: join(ROOT, 'scripts'),
      ...options.env,
    },
  });
}

/** Runs `python -m module`, a module under scripts/, and returns the JSON value on each line that it prints. */
export function askPython(name, module, args = [], options = {}) {
  const stdio = ['pipe', 'pipe', 'inherit'];
  const { status, signal, stdout } = runIn(name, 'python', ['-m', module, ...args], { stdio, ...options });
  if (status !== 0) throw new Error(`python -m ${module} ended with ${signal ?? status}`);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
