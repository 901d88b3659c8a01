// Formatting, lint and strict types of all the Python in scripts/.
import { join } from 'node:path';
import { ROOT, runIn } from './environments.js';

const CHECKS = [
  ['ruff', 'format', '--check', '.'],
  ['ruff', 'check', '.'],
  ['mypy', '.'],
];
const options = { cwd: join(ROOT, 'scripts'), env: { PYTHONPATH: undefined } };
for (const [program, ...args] of CHECKS) {
  if (runIn([], program, args, options).status !== 0) process.exitCode = 1;
}
