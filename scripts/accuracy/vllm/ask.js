// Asks the real vLLM about folders, all in one process, since it takes half a minute to start.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { runIn } from '../../environments.js';

const isAdapter = (folder) => existsSync(join(folder, 'adapter_config.json'));

/** A model is served with the adapter in its `adapter` folder, and an adapter on the model in its `base` folder. */
function partsOf(folder) {
  if (isAdapter(join(folder, 'adapter'))) return { folder, adapter: join(folder, 'adapter') };
  if (isAdapter(folder) && existsSync(join(folder, 'base'))) return { folder: join(folder, 'base'), adapter: folder };
  return { folder };
}

function flagValue(text = 'true') {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** `--max-lora-rank 64 --trust-remote-code`, as `EngineArgs` takes it. */
const engineArgs = (flags = '') =>
  Object.fromEntries(
    [...flags.matchAll(/--([\w-]+)(?:[ =](?!--)('[^']*'|\S+))?/g)].map(([, name, text]) => [
      name.replaceAll('-', '_'),
      flagValue(text?.replaceAll("'", '')),
    ]),
  );

/** The answers up to the end of the process, which a folder can bring about. */
function answersUntilEnd(release, questions) {
  const scratch = mkdtempSync(join(tmpdir(), 'shard-lint-judge-'));
  const file = join(scratch, 'answers');
  try {
    const options = { input: JSON.stringify(questions), stdio: ['pipe', 2, 2] };
    const { status, signal } = runIn([release], 'python', ['-m', 'accuracy.vllm.judge', file], options);
    if (!existsSync(file)) throw new Error(`The judge did not start in ${release}: it ended with ${signal ?? status}`);
    const answers = readFileSync(file, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
    if (answers.length === questions.length) return answers;
    return [...answers, { verdict: 'unjudged', message: `The process ended with ${signal ?? status}` }];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * For each `{ folder, flags }`, a `{ verdict, message }`: `loads`, `fails`, `wrong` for a load that goes wrong in
 * silence, or `unjudged` where it takes a real server to tell. `flags` is a text of flags for `vllm serve`.
 */
export function askVllm(release, cases) {
  const questions = cases.map(({ folder, flags }) => ({ ...partsOf(resolve(folder)), flags: engineArgs(flags) }));
  const answers = [];
  while (answers.length < questions.length) answers.push(...answersUntilEnd(release, questions.slice(answers.length)));
  return answers;
}
