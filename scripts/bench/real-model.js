// A published model, beside what a user would otherwise run on it.
import { join } from 'node:path';
import { downloadTo, SMOLLM2 } from '../download.js';
import { runIn, uv } from '../environments.js';
import { CLI, medians, mediansOf, timeOf } from './measure.js';
import { ms, ratio } from './rows.js';

const DOCTOR = ['mlx-model-doctor==0.9.2', 'huggingface-hub==2.8.0'];

const FROM_PRETRAINED = `
import sys
from transformers import AutoModelForCausalLM, AutoTokenizer
AutoTokenizer.from_pretrained(sys.argv[1])
AutoModelForCausalLM.from_pretrained(sys.argv[1])`;

const download = (folder) => downloadTo(join(folder, 'model'), SMOLLM2);

/** The first call installs the release and compiles its modules, and is not timed. */
function python(release, args) {
  function run() {
    const start = performance.now();
    const { status, stderr } = runIn([release], 'python', args, { stdio: 'pipe', timeout: 600_000 });
    if (status !== 0) throw new Error(`${release} ended with ${status}:\n${stderr}`);
    return performance.now() - start;
  }
  run();
  return run;
}

const linting = (...args) => timeOf(process.execPath, [CLI, ...args]);

export const REAL_MODEL = {
  *doctor(folder) {
    const model = download(folder);
    uv(['venv', join(folder, 'doctor')]);
    uv(['pip', 'install', '--compile-bytecode', ...DOCTOR], join(folder, 'doctor/bin/python'));
    const offline = { HF_HUB_OFFLINE: '1', HF_HOME: folder };
    const doctor = timeOf(join(folder, 'doctor/bin/mlx-model-doctor'), ['check', 'local', model], offline);
    const times = mediansOf([linting(model), doctor], 21);
    yield ['SmolLM2-135M-Instruct: time against `mlx-model-doctor check local` 0.9.2', ...ratio(...times, ms, 1.3)];
  },
  *targets(folder) {
    const commands = [
      [CLI, 'targets', '.'],
      [CLI, '.'],
    ];
    const times = medians(commands, download(folder), 21);
    yield ['SmolLM2-135M-Instruct: time of `targets` against the lint', ...ratio(...times, ms, 1.6)];
  },
  *transformers(folder) {
    const model = download(folder);
    const [ours, theirs] = mediansOf([linting(model), python('transformers', ['-c', FROM_PRETRAINED, model])], 3);
    yield ['SmolLM2-135M-Instruct: time of `from_pretrained` against the lint', ...ratio(theirs, ours, ms)];
  },
  *vllm(folder) {
    const model = download(folder);
    const loading = python('vllm', ['-m', 'bench.vllm_load', model]);
    const [ours, theirs] = mediansOf([linting(model, '--target', 'vllm'), loading], 3);
    yield ['SmolLM2-135M-Instruct: time of vLLM’s loader against `--target vllm`', ...ratio(theirs, ours, ms)];
  },
};
