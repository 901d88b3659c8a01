import { CannotRun } from '../../util/errors.js';
import type { FindObjects, LfsObject } from '../source.js';
import type { Server } from './server.js';

export interface ObjectFinder {
  /** Asks the server. Trouble with it leaves the answer unknown, and never ends the run. */
  readonly ask: FindObjects;
  /** Gives only the answers that are at hand, which tells what the base lacked too. */
  readonly recall: FindObjects;
}

/**
 * For all the questions of a run. Each answer earns a little more, so only a slow server uses it up.
 * @limit Seconds to learn whether LFS objects were pushed, plus 0.5 for each answer. Then it is a skip.
 */
const BUDGET_SECONDS = 15;
const SECONDS_PER_ANSWER = 0.5;

/** `serverOf` gives the same promise for all the folders of a repository. */
export function openFinder(serverOf: (folder: string) => Promise<Server>): ObjectFinder {
  // A server that failed once is not asked again, so its trouble costs the same for any number of checkpoints.
  const failures = new Map<Promise<Server>, string>();
  let secondsLeft = BUDGET_SECONDS;

  async function askServer(server: Server, objects: readonly LfsObject[]): Promise<void> {
    const { BATCH_SIZE } = await import('./server.js');
    const byOid = new Map(objects.map((object) => [object.oid, object]));
    const unasked = [...byOid.values()].filter(({ oid }) => !server.known.has(oid));
    for (let start = 0; start < unasked.length; start += BATCH_SIZE) {
      const began = performance.now();
      try {
        await server.ask(unasked.slice(start, start + BATCH_SIZE), Math.max(secondsLeft, 0));
        secondsLeft += SECONDS_PER_ANSWER;
      } finally {
        secondsLeft -= (performance.now() - began) / 1000;
      }
    }
  }

  const recall: FindObjects = async (folder) => (await serverOf(folder).catch(() => undefined))?.known ?? new Map();

  return {
    recall,
    async ask(folder, objects) {
      const server = serverOf(folder);
      try {
        if (!failures.has(server)) await askServer(await server, objects);
      } catch (error) {
        if (!(error instanceof CannotRun)) throw error;
        failures.set(server, error.message);
      }
      const known = await recall(folder, objects);
      return new Map(objects.map(({ oid }) => [oid, known.get(oid) ?? { unknown: failures.get(server) ?? '' }]));
    },
  };
}
