import { Worker } from 'node:worker_threads';
import { COUNT_WASM } from '../../generated/count-wasm.js';
import { maxBy } from '../../util/collections.js';
import { CannotRun, messageOf } from '../../util/errors.js';
import { ENCODINGS } from './encodings.js';
import { type Job, type Reply, type Setup, workerSource } from './worker.js';

/** Shorter runs of zero bytes are common in sound weights, and no disk or download loses so little. */
export const SHORTEST_RUN = 512;

const PAGE_BYTES = 65_536;

/** The memory that all threads share. */
export function setUp(bytes: number): Setup {
  const common = { encodings: ENCODINGS, shortestRun: SHORTEST_RUN };
  try {
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    const module = new WebAssembly.Module(Buffer.from(COUNT_WASM, 'base64'));
    return { ...common, buffer: memory.buffer, simd: { module, memory } };
  } catch {
    // WebAssembly reserves 10 GB of addresses, which `ulimit -v` may refuse, and an old processor has no SIMD.
    return { ...common, buffer: new SharedArrayBuffer(bytes) };
  }
}

interface Thread {
  readonly worker: Worker;
  /** A worker answers in the order that it was asked. */
  readonly waiting: { resolve(reply: Reply): void; reject(error: Error): void }[];
}

export interface Pool {
  run(job: Job): Promise<Reply>;
  close(): Promise<unknown>;
}

/** Up to `size` workers, each started when the others are busy. */
export function openPool(setup: Setup, size: number): Pool {
  const threads: Thread[] = [];
  let failure: Error | undefined;

  function start(): Thread {
    const worker = new Worker(workerSource(), {
      eval: true,
      // The caller's flags may preload code, or make this source an ES module.
      execArgv: [],
      workerData: setup,
      resourceLimits: { maxYoungGenerationSizeMb: 4, codeRangeSizeMb: 16 },
    });
    const thread: Thread = { worker, waiting: [] };
    const fail = (cause: unknown): void => {
      failure ??= new CannotRun(`a thread that reads the weights stopped: ${messageOf(cause)}`);
      for (const { reject } of thread.waiting.splice(0)) reject(failure);
    };
    worker.on('message', (reply: Reply) => thread.waiting.shift()?.resolve(reply));
    worker.on('error', fail).on('exit', () => fail('it ended early'));
    threads.push(thread);
    return thread;
  }

  return {
    run: (job) =>
      new Promise((resolve, reject) => {
        if (failure) throw failure;
        const idlest = maxBy(threads, ({ waiting }) => -waiting.length);
        const thread = !idlest || (idlest.waiting.length && threads.length < size) ? start() : idlest;
        thread.waiting.push({ resolve, reject });
        thread.worker.postMessage(job);
      }),
    close() {
      failure ??= new CannotRun('the reading of the weights was stopped');
      return Promise.all(threads.map(({ worker }) => worker.terminate()));
    },
  };
}
