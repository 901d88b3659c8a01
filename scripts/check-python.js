// Formatting, lint and strict types of all the Python. scripts/ and python/ each have their own settings.
import { join } from 'node:path';
import { ROOT, runIn } from './environments.js';

const CHECKS = [
  ['.', 'ruff', 'format', '--check', 'scripts', 'python'],
  ['.', 'ruff', 'check', 'scripts', 'python'],
  ['.', 'mypy'],
  ['scripts', 'mypy', '.'],
];
for (const [folder, program, ...args] of CHECKS) {
  const options = { cwd: join(ROOT, folder), env: { PYTHONPATH: undefined } };
  if (runIn([], program, args, options).status !== 0) process.exitCode = 1;
}
