// An LFS server on loopback that has no object. It runs in a thread, because the docs' commands block this one.
import { json } from 'node:stream/consumers';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { sendJson, serve } from '../hub-stand-in.js';

/** Returns its URL. It stops with the process. */
export function startEmptyLfsServer() {
  const port = new Int32Array(new SharedArrayBuffer(4));
  new Worker(new URL(import.meta.url), { workerData: port }).unref();
  if (Atomics.wait(port, 0, 0, 30_000) === 'timed-out') throw new Error('the LFS server did not start');
  return `http://127.0.0.1:${port[0]}`;
}

if (!isMainThread) {
  const { url } = await serve(async (request, response) => {
    const { objects } = await json(request);
    sendJson(response, { objects: objects.map(({ oid }) => ({ oid, error: { code: 404 } })) });
  });
  Atomics.store(workerData, 0, Number(new URL(url).port));
  Atomics.notify(workerData, 0);
}
