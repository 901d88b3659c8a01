import { setImmediate } from 'node:timers/promises';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** A signal that comes during the work ends the process only after it. The work may ask, and stop early. */
export async function withSignalsDeferred(work: (stopIfSignalled: () => void) => Promise<void>): Promise<void> {
  let caught: NodeJS.Signals | undefined;
  const defer = (signal: NodeJS.Signals): void => {
    caught ??= signal;
  };
  for (const signal of SIGNALS) process.on(signal, defer);
  try {
    await work(() => {
      if (caught) throw new Error(caught);
    });
  } finally {
    // Node hands signals over when it polls, which it surely does between two of these.
    await setImmediate();
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, defer);
    if (caught && !process.listenerCount(caught)) process.kill(process.pid, caught);
  }
}
