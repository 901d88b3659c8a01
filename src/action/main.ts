import { resolve } from 'node:path';
import { error } from '@actions/core';
import { messageOf } from '../util/errors.js';
import { printable } from '../util/printable.js';

// Not setFailed: it would use up one of the ten error annotations that a step gets.
export const reportFailure = (cause: unknown): void =>
  error(printable(messageOf(cause)), { title: 'shard-lint could not run' });

/** Returns the step's exit status. */
export async function main(): Promise<number> {
  try {
    // Loading can fail too, since @actions/github then reads the event's file.
    const { run } = await import('./run.js');
    return (await run(resolve(process.env.GITHUB_WORKSPACE ?? ''))) ? 1 : 0;
  } catch (cause) {
    reportFailure(cause);
    return 2;
  }
}
