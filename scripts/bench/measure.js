import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

export const CLI = beside('../../dist/cli/index.js');
export const FLOOR = beside('floor.cjs');
/** NODE_EXTRA_CA_CERTS and the like would add to both sides, and flatter the ratio. */
export const CLEAN_ENV = { PATH: process.env.PATH };

const ACTION = beside('../../dist/action/index.js');

function run(args, cwd, status, env = {}, program = process.execPath) {
  const start = performance.now();
  const result = spawnSync(program, args, {
    cwd,
    env: { ...CLEAN_ENV, ...env },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  if (result.status !== status)
    throw new Error(`${program} ${args.join(' ')} ended with ${result.status}:\n${result.stdout}${result.stderr}`);
  return { ...result, ms: performance.now() - start };
}

export const timeOf = (program, args, env) => () => run(args, undefined, 0, env, program).ms;

/** The median of what each function measures. They take turns, so that a busy moment hits all alike. */
export function mediansOf(measures, rounds) {
  const times = Array.from({ length: rounds }, () => measures.map((measure) => measure()));
  return measures.map((_, i) => times.map((round) => round[i]).sort((a, b) => a - b)[Math.floor(rounds / 2)]);
}

/** The median time of Node with each list of arguments, as a whole process. */
export const medians = (commands, cwd, rounds) =>
  mediansOf(
    commands.map((args) => () => run(args, cwd, 0).ms),
    rounds,
  );

export function probe(args, cwd, status = 0) {
  const { output, stdout } = run(['--require', beside('probe.cjs'), ...args], cwd, status);
  return { ...JSON.parse(output[3]), lines: stdout.split('\n').length - 1 };
}

/** Runs the Action by hand on a checkout, with no token and so no API. */
export function runAction(workspace) {
  const nowhere = 'http://127.0.0.1:1';
  const event = { GITHUB_EVENT_NAME: 'workflow_dispatch', GITHUB_SERVER_URL: nowhere, GITHUB_API_URL: nowhere };
  run([ACTION], workspace, 0, { ...event, GITHUB_WORKSPACE: workspace, RUNNER_TEMP: workspace });
}
