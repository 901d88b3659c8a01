import { CannotRun } from '../../util/errors.js';
import type { Content } from '../source.js';
import { type Reader, readerOf } from './reader.js';
import { gitFailure, type Repository, startGit } from './run.js';

/** A larger blob gets a process of its own, which is ended once the wanted bytes have passed. */
const MAX_BATCHED_BYTES = 32_000_000;

const notInClone = (oid: string): CannotRun =>
  new CannotRun(`git object ${oid} is not in this clone; in a partial clone, check its file out first`);

const startReader = (repository: Repository, command: readonly string[]): Reader =>
  readerOf(startGit(repository, command), (stderr) => {
    const unfetched = /could not fetch (\w+) from promisor/.exec(stderr)?.[1];
    return unfetched ? notInClone(unfetched) : gitFailure(command, stderr);
  });

/** Asks a batch command about a blob, and returns its size. */
async function askFor(reader: Reader, oid: string): Promise<number> {
  reader.send(`${oid}\n`);
  const [, type, size] = (await reader.field('\n')).split(' ');
  if (type === 'blob') return Number(size);
  throw notInClone(oid);
}

/** Reads any number of blobs through two git processes. */
export function openBlobs(repository: Repository): { open(oid: string): Promise<Content>; close(): void } {
  let sizes: Reader | undefined;
  let contents: Reader | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let isClosed = false;
  function stop(): void {
    sizes?.stop();
    contents?.stop();
    sizes = contents = undefined;
  }
  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    const result = queue.then(() => {
      // Reads go on beside one that failed, and a process that they started now would keep Node from exiting.
      if (isClosed) throw new CannotRun('the reading from git was stopped');
      return work();
    });
    // Some versions of git exit on a missing object, so the next read starts afresh.
    queue = result.catch(stop);
    return result;
  };

  async function readBatched(oid: string, start: number, length: number): Promise<Buffer> {
    contents ??= startReader(repository, ['cat-file', '--batch']);
    const size = await askFor(contents, oid);
    const bytes = await contents.range(start, length);
    await contents.take(size - start - length + 1);
    return bytes;
  }

  function readAlone(oid: string, start: number, length: number): Promise<Buffer> {
    const reader = startReader(repository, ['cat-file', 'blob', oid]);
    return reader.range(start, length).finally(reader.stop);
  }

  return {
    async open(oid) {
      const size = await inTurn(() => {
        sizes ??= startReader(repository, ['cat-file', '--batch-check']);
        return askFor(sizes, oid);
      });
      const read = size > MAX_BATCHED_BYTES ? readAlone : readBatched;
      return { size, read: (start, length) => inTurn(() => read(oid, start, length)) };
    },
    close() {
      isClosed = true;
      queue = queue.then(stop);
    },
  };
}
