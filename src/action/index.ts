import { resolve } from 'node:path';
import { error } from '@actions/core';
import { messageOf } from '../base/errors.js';
import { printable } from '../base/printable.js';
import { onStrayFailure } from '../base/stray-failure.js';

// Not setFailed: it would use up one of the ten error annotations that a step gets.
const report = (cause: unknown): void => error(printable(messageOf(cause)), { title: 'shard-lint could not run' });

onStrayFailure(report);
try {
  // Loading can fail too, since @actions/github then reads the event's file.
  const { run } = await import('./run.js');
  process.exitCode = (await run(resolve(process.env.GITHUB_WORKSPACE ?? ''))) ? 1 : 0;
} catch (cause) {
  report(cause);
  process.exitCode = 2;
}
