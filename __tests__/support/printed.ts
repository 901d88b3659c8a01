import { execFileSync } from 'node:child_process';
import { cli } from './run.js';

/** Has a real shell run a printed line. Git runs there, and the arguments of shard-lint go to the source. */
export function runPrinted(cwd, line, ...more) {
  const script = `shard-lint() { printf '%s\\0' "$@"; }; ${line}`;
  const args = execFileSync('bash', ['-c', script], { cwd, env: process.env, encoding: 'utf8', stdio: 'pipe' });
  return line.includes('shard-lint ') ? cli(cwd, [...args.split('\0').slice(0, -1), ...more]) : undefined;
}

export const reproduceLine = (markdown) => /Reproduce: `(.*)`/.exec(markdown)[1];

/** The first command in backticks that starts so. */
export const commandIn = (text, start) => new RegExp(`\`(${start}[^\`]*)\``).exec(text)[1];
