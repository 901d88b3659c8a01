// Prints the table in docs/accuracy.md: --deep beside OpenSSL, on 2 GB of BF16 in the page cache.
import { spawnSync } from 'node:child_process';
import {
  closeSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { llama, WIDE, writeCheckpoint } from '../checkpoints.js';
import { CLEAN_ENV, CLI, probe } from './measure.js';

const ROUNDS = 5;
const MAX_MEGABYTES = 300;
const MODEL = llama({ ...WIDE, num_hidden_layers: 4, vocab_size: 16_384 });

/** Values between 2^-9 and 2^-5, of either sign, as trained weights have. */
function weights(count) {
  let state = 1;
  return Uint16Array.from({ length: count }, () => {
    state = (state * 48_271) % 0x7fffffff;
    return (state & 0x81ff) | 0x3b00;
  });
}

function fill(path) {
  const block = Buffer.from(weights(2 ** 22).buffer);
  const [file, length, { size }] = [openSync(path, 'r+'), Buffer.alloc(8), statSync(path)];
  readSync(file, length);
  for (let at = 8 + length.readUInt32LE(); at < size; )
    at += writeSync(file, block, 0, Math.min(block.length, size - at), at);
  closeSync(file);
}

function run([program, ...args], cwd) {
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env: CLEAN_ENV, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error ?? stdout + stderr}`);
  return { stdout, seconds: (performance.now() - start) / 1000 };
}

function row(label, measured, target, isMet) {
  console.log(`| ${label} | ${measured} | ${target}${isMet ? '' : ' (missed)'} |`);
  if (!isMet) process.exitCode = 1;
}

function measure(folder, shards) {
  writeCheckpoint(folder, MODEL, { shards });
  const files = readdirSync(folder).filter((name) => name.endsWith('.safetensors'));
  for (const name of files) fill(join(folder, name));
  const openssl = ['openssl', 'dgst', '-sha256', '-r', ...files];
  const sums = run(openssl, folder).stdout;
  const deep = [process.execPath, CLI, '--deep'];
  // They take turns, so that a busy moment hits all alike.
  const rounds = Array.from({ length: ROUNDS }, () => {
    rmSync(join(folder, 'SHA256SUMS'), { force: true });
    const [floor, values] = [run(openssl, folder), run(deep, folder)];
    writeFileSync(join(folder, 'SHA256SUMS'), sums);
    return [floor, values, run(deep, folder)].map(({ seconds }) => seconds);
  });
  const [floor, values, both] = [0, 1, 2].map(
    (i) => rounds.map((round) => round[i]).sort((a, b) => a - b)[ROUNDS >> 1],
  );
  const where = shards > 1 ? `${shards} shards` : 'One file';
  for (const [what, seconds, most] of [
    ['values', values, 0.5],
    ['values and hashes', both, 1],
  ]) {
    const measured = `${seconds.toFixed(2)} s / ${floor.toFixed(2)} s = ${(seconds / floor).toFixed(2)}×`;
    row(`${where}: ${what}`, measured, `${most.toFixed(1)}×`, seconds / floor <= most);
  }
  const megabytes = Math.round(probe(deep.slice(1), folder).bytes / 1e6);
  row(`${where}: peak memory, with hashes`, `${megabytes} MB`, `${MAX_MEGABYTES} MB`, megabytes <= MAX_MEGABYTES);
}

const version = run(['openssl', 'version']).stdout.split(' ').slice(0, 2).join(' ');
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, ${version}\n`);
console.log('| Case | Measured | At most |\n|---|---|---|');
for (const shards of [1, 4]) {
  const folder = mkdtempSync(join(tmpdir(), 'shard-lint-bench-'));
  try {
    measure(folder, shards);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
