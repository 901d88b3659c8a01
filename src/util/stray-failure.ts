import { CannotRun } from './errors.js';

/**
 * Left to itself, Node exits with 1, which means findings, on an error that nothing catches; and with 0 on a promise
 * that never settles. This makes both exit with 2. A run that ends well must set `process.exitCode`.
 */
export function onStrayFailure(report: (error: unknown) => void): void {
  function fail(error: unknown): void {
    report(error);
    process.exit(2);
  }
  process.on('uncaughtException', fail).on('unhandledRejection', fail);
  process.on('beforeExit', () => {
    if (process.exitCode === undefined)
      fail(new CannotRun('the run stopped with no verdict; a plugin may be waiting for something that never comes'));
  });
}
