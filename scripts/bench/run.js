// Prints the table in docs/accuracy.md. Arguments pick cases by name.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { fp8, INDEX, llama, moe, WIDE, without, writeCheckpoint } from '../checkpoints.js';
import { startHub } from '../hub-stand-in.js';
import { CHAT_MODEL } from './chat-model.js';
import { commitAll } from './git.js';
import { writeLocked } from './locked.js';
import { MANY_MODELS } from './many-models.js';
import { CLI, FLOOR, medians, probe } from './measure.js';
import { REAL_MODEL } from './real-model.js';
import { digits, mb, ms, ratio, sizeOf, under } from './rows.js';
import { WEIGHT_FORMATS } from './weight-formats.js';

const small = () => llama({ ...WIDE, num_hidden_layers: 32 });
const large = (experts, layers = 62) =>
  fp8(moe({ ...WIDE, moe_intermediate_size: 2048, num_hidden_layers: layers, n_routed_experts: experts }), 128);

const ON_FLOOR = [CLI, FLOOR].map((program) => [program, '.']);

function* timeAgainstFloor(name, folder, rounds, most) {
  yield [`${name}: time against the floor`, ...ratio(...medians(ON_FLOOR, folder, rounds), ms, most)];
}

/** Each yields its rows. */
const CASES = {
  *small(folder) {
    const model = small();
    writeCheckpoint(folder, model, { shards: 4 });
    const node = `Node ${Number.parseInt(process.versions.node, 10)}`;
    yield* timeAgainstFloor(`${sizeOf(model)}, 4 shards, on ${node}`, folder, 41, 4);
  },
  *medium(folder) {
    const model = moe({ ...WIDE, moe_intermediate_size: 1536, num_hidden_layers: 40, n_routed_experts: 128 });
    writeCheckpoint(folder, model, { shards: 40 });
    yield* timeAgainstFloor(`MoE, ${sizeOf(model)}, 40 shards`, folder, 21, 3.5);
  },
  *large(folder) {
    const model = large(384);
    const name = `FP8 MoE, ${sizeOf(model)}, 62 shards`;
    writeCheckpoint(folder, model, { shards: 62 });
    yield* timeAgainstFloor(name, folder, 11, 2);
    yield [
      `${name}: memory against the floor`,
      ...ratio(...ON_FLOOR.map((args) => probe(args, folder).bytes), mb, 1.5),
    ];
  },
  *lock(folder) {
    const model = large(384);
    writeCheckpoint(join(folder, 'headers'), model, { shards: 62 });
    writeLocked(join(folder, 'locked'), model, { shards: 62 });
    const times = medians(
      [
        [CLI, 'locked', '--require', 'headers'],
        [CLI, 'headers', '--require', 'headers'],
      ],
      folder,
      11,
    );
    yield [`${sizeOf(model)} from a lock: time against the same with headers`, ...ratio(...times, ms, 1)];
  },
  *unnumbered(folder) {
    const numbered = large(384);
    const { config, tensors } = llama();
    const letters = (i) => i.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
    const extra = Object.keys(numbered.tensors).map((_, i) => [
      `model.${letters(i)}.weight`,
      tensors['model.norm.weight'],
    ]);
    const model = { config, tensors: { ...tensors, ...Object.fromEntries(extra) } };
    for (const [i, each] of [model, numbered].entries()) writeCheckpoint(join(folder, `${i}`), each, { shards: 62 });
    const times = medians(
      [
        [CLI, '0', '--fail-on', 'never'],
        [CLI, '1'],
      ],
      folder,
      5,
    );
    yield [`${sizeOf(model)} with no numbers in their names: time against numbered ones`, ...ratio(...times, ms, 5)];
  },
  *growth(folder) {
    const models = [large(1370), large(135)];
    for (const [i, model] of models.entries()) writeCheckpoint(join(folder, `${i}`), model, { shards: 62 });
    const commands = models.map((_, i) => [CLI, `${i}`]);
    yield [`${models.map(sizeOf).join(' against ')}: time`, ...ratio(...medians(commands, folder, 5), ms, 11)];
  },
  *largest(folder) {
    // Without its scales a model has half the tensors, so that one starts twice as large.
    const cases = { sound: [large(1370), 0], 'every scale missing': [without(large(2740), /_scale_inv$/), 1] };
    for (const [state, [model, status]] of Object.entries(cases)) {
      writeCheckpoint(folder, model, { shards: 163 });
      const { bytes, lines } = probe([CLI, '.'], folder, status);
      yield [`${sizeOf(model)}, ${state}: memory`, ...under(bytes, mb, 1e9)];
      yield [
        `${sizeOf(model)}, ${state}: text report`,
        ...under(lines, (count) => `${count} line${count > 1 ? 's' : ''}`, 24),
      ];
    }
  },
  *hook(folder) {
    writeCheckpoint(join(folder, 'model'), small(), { pointers: true });
    for (let i = 0; i < 50_000; i++) {
      if (i < 500) mkdirSync(join(folder, `source-${i}`));
      writeFileSync(join(folder, `source-${i % 500}`, `${i}.txt`), 'text\n');
    }
    const git = commitAll(folder);
    writeFileSync(join(folder, 'source-0/0.txt'), 'changed\n');
    git('add', '--all');
    const [hook, node] = [
      [CLI, 'hook'],
      ['-e', '0'],
    ];
    const name = 'Hook on an unrelated commit, 50,000 files: time against `node -e 0`';
    yield [name, ...ratio(...medians([hook, node], folder, 41), ms, 2.5)];
  },
  *many(folder) {
    const model = large(32);
    for (let i = 0; i < 200; i++)
      writeCheckpoint(join(folder, i < 20 ? 'first' : 'rest', `${i}`), model, { shards: 8, pointers: true });
    commitAll(folder);
    const [all, some] = ['.', 'first'].map((path) => probe([CLI, '--rev', 'HEAD', path], folder));
    yield [`200 checkpoints of ${sizeOf(model)} in a commit: git processes`, ...under(all.processes, digits, 10)];
    yield ['The same 200 against 20 of them: memory', ...ratio(all.bytes, some.bytes, mb, 1.5)];
  },
  ...MANY_MODELS,
  ...WEIGHT_FORMATS,
  ...CHAT_MODEL,
  ...REAL_MODEL,
  async *hub(folder) {
    writeCheckpoint(folder, large(256, 60), { shards: 163 });
    const hub = await startHub(folder, { delayMs: 50 });
    const start = performance.now();
    await promisify(execFile)(process.execPath, [CLI, 'hf://org/model'], {
      env: { HF_ENDPOINT: hub.url, HF_HOME: folder },
    }).finally(hub.close);
    yield ['163 shards on a Hub stand-in, 50 ms a request: time', ...under(performance.now() - start, ms, 5000)];
    const shards = readdirSync(folder).filter((name) => name.endsWith('.safetensors'));
    const tensorBytes = JSON.parse(readFileSync(join(folder, INDEX), 'utf8')).metadata.total_size;
    const needed = [INDEX, ...shards].reduce((sum, name) => sum + statSync(join(folder, name)).size, -tensorBytes);
    yield [
      'The same: bytes moved, within index, headers and 128 KiB a shard',
      ...under(hub.bytesSent(), mb, needed + shards.length * 131_072),
    ];
  },
};

const named = process.argv.slice(2);
console.log('| Case | Measured | At most |\n|---|---|---|');
for (const [name, measure] of Object.entries(CASES)) {
  if (named.length && !named.includes(name)) continue;
  const folder = mkdtempSync(join(tmpdir(), 'shard-lint-bench-'));
  try {
    for await (const [label, measured, target, isMet] of measure(folder)) {
      console.log(`| ${label} | ${measured} | ${target}${isMet ? '' : ' (missed)'} |`);
      if (!isMet) process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
