import type { ChildProcessWithoutNullStreams } from 'node:child_process';

const MAX_STDERR_LENGTH = 4096;

/** A running git command whose output is consumed piece by piece. If that ends early, `failure` gives the error. */
export function readerOf(child: ChildProcessWithoutNullStreams, failure: (stderr: string) => Error) {
  const chunks: AsyncIterator<Buffer> = child.stdout[Symbol.asyncIterator]();
  let pending: Buffer = Buffer.alloc(0);
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr = (stderr + text).slice(-MAX_STDERR_LENGTH);
  });
  // A git that has died shows as the end of its output, with the cause on stderr.
  child.stdin.on('error', () => {});
  const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve));

  /** Consumes the next piece of the output, of the length that `lengthOf` picks from what has arrived. */
  async function next(lengthOf: (arrived: Buffer) => number): Promise<Buffer> {
    if (!pending.length) {
      const chunk = await chunks.next();
      if (chunk.done) throw await ended.then(() => failure(stderr));
      pending = chunk.value;
    }
    const piece = pending.subarray(0, lengthOf(pending));
    pending = pending.subarray(piece.length);
    return piece;
  }

  /** Consumes `length` bytes, copying them into `target` if there is one. */
  async function take(length: number, target?: Buffer): Promise<void> {
    for (let done = 0; done < length; ) {
      const piece = await next(() => length - done);
      target?.set(piece, done);
      done += piece.length;
    }
  }

  return {
    ended,
    take,
    send: (text: string): void => void child.stdin.write(text),
    async range(start: number, length: number): Promise<Buffer> {
      const bytes = Buffer.allocUnsafe(length);
      await take(start);
      await take(length, bytes);
      return bytes;
    },
    /** The text up to the next `end`, which is consumed too. */
    async field(end: '\n' | '\0'): Promise<string> {
      let bytes = Buffer.alloc(0);
      while (!bytes.includes(end))
        bytes = Buffer.concat([bytes, await next((arrived) => arrived.indexOf(end) + 1 || arrived.length)]);
      return bytes.toString('utf8', 0, bytes.length - 1);
    },
    stop(): void {
      child.stdout.destroy();
      child.kill();
    },
  };
}

export type Reader = ReturnType<typeof readerOf>;
