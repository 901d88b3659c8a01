import { CannotRun } from '../../util/errors.js';
import type { Content } from '../source.js';
import { gitFailure, type Repository, startGit } from './run.js';

/** A larger blob gets a process of its own, which is ended once the wanted bytes have passed. */
const MAX_BATCHED_BYTES = 32_000_000;
const NEWLINE = 10;

const notInClone = (oid: string): CannotRun =>
  new CannotRun(`git object ${oid} is not in this clone; in a partial clone, check its file out first`);

/** A running git command whose output is consumed piece by piece. */
function startReader(repository: Repository, command: readonly string[]) {
  const child = startGit(repository, command);
  const chunks: AsyncIterator<Buffer> = child.stdout[Symbol.asyncIterator]();
  let pending: Buffer = Buffer.alloc(0);
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  // A git that has died shows as the end of its output, with the cause on stderr.
  child.stdin.on('error', () => {});
  const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve));

  async function fill(): Promise<void> {
    if (pending.length) return;
    const next = await chunks.next();
    if (next.done) {
      await ended;
      const unfetched = /could not fetch (\w+) from promisor/.exec(stderr)?.[1];
      throw unfetched ? notInClone(unfetched) : gitFailure(command, stderr);
    }
    pending = next.value;
  }

  /** Consumes `length` bytes, copying them into `target` if there is one. */
  async function take(length: number, target?: Buffer): Promise<void> {
    for (let done = 0; done < length; ) {
      await fill();
      const piece = pending.subarray(0, length - done);
      target?.set(piece, done);
      done += piece.length;
      pending = pending.subarray(piece.length);
    }
  }

  return {
    take,
    async range(start: number, length: number): Promise<Buffer> {
      const bytes = Buffer.allocUnsafe(length);
      await take(start);
      await take(length, bytes);
      return bytes;
    },
    /** Asks a batch command about a blob, and returns its size. */
    async ask(oid: string): Promise<number> {
      child.stdin.write(`${oid}\n`);
      let line = '';
      while (!line.endsWith('\n')) {
        await fill();
        const length = pending.indexOf(NEWLINE) + 1 || pending.length;
        line += pending.toString('latin1', 0, length);
        pending = pending.subarray(length);
      }
      const [, type, size] = line.split(' ');
      if (type === 'blob') return Number(size);
      throw notInClone(oid);
    },
    stop(): void {
      child.stdout.destroy();
      child.kill();
    },
  };
}

type Reader = ReturnType<typeof startReader>;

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
    const size = await contents.ask(oid);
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
        return sizes.ask(oid);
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
