import { CannotRun, messageOf } from '../util/errors.js';
import { printable } from '../util/printable.js';
import { VERSION } from '../util/project.js';
import { HELP } from './help.js';
import { clearProgress, type Result } from './io.js';

// Each command's code loads only when it runs, which keeps the hook near-instant on unrelated commits.
async function dispatch(args: readonly string[], cwd: string): Promise<Result> {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (flags.includes('--help') || flags.includes('-h')) return { output: HELP, status: 0 };
  if (flags.includes('--version') || flags.includes('-V')) return { output: `${VERSION}\n`, status: 0 };
  const [name, ...rest] = args;
  if (name === 'hook') return (await import('./hook.js')).hook(rest, cwd);
  if (name === 'baseline') return (await import('./baseline.js')).baseline(rest, cwd);
  if (name === 'init') return (await import('./init.js')).init(rest, cwd);
  if (name === 'fix') return (await import('./fix.js')).fix(rest, cwd);
  if (name === 'lock-hook') return (await import('./lock-hook.js')).lockHook(rest, cwd);
  if (name === 'lock') return (await import('./lock.js')).lock(rest, cwd);
  if (name === 'targets') return (await import('./targets.js')).targets(rest, cwd);
  if (name === 'explain' || name === 'inspect' || name === 'diff') return (await import('./tools.js'))[name](rest, cwd);
  return (await import('./lint.js')).lint(args, cwd);
}

export function failureText(error: unknown): string {
  const kind = error instanceof CannotRun ? '' : 'unexpected failure, please report it: ';
  return `shard-lint: ${kind}${printable(messageOf(error))}\n`;
}

export async function main(
  args: readonly string[],
  cwd: string,
): Promise<{ stdout: string; stderr: string; status: number }> {
  try {
    const { output, status, failure } = await dispatch(args, cwd);
    return { stdout: output, stderr: failure ? failureText(failure) : '', status };
  } catch (error) {
    return { stdout: '', stderr: failureText(error), status: 2 };
  } finally {
    clearProgress();
  }
}
