import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { CannotRun, codeOf, messageOf } from '../util/errors.js';
import { VERSION } from '../util/project.js';
import type { Content } from './source.js';

export interface Request {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Makes it a POST. */
  readonly body?: string;
  /** Names the request in a message. A URL may be signed, so it never does. */
  readonly what: string;
  /** What to tell the user about a refusal that another try will not change. */
  explain?(response: Response): string | undefined;
}

/** An answer that another try will not change. */
export class Refusal extends CannotRun {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

class RetryableError extends Error {
  constructor(
    message: string,
    readonly waitSeconds?: number,
  ) {
    super(message);
  }
}

const TRIES = 4;
const MAX_WAIT_SECONDS = 60;
const MAX_JSON_BYTES = 64_000_000;

export function readTimeout(): number {
  const seconds = Number(process.env.SHARD_LINT_TIMEOUT || 10);
  if (seconds > 0 && seconds <= 300) return seconds;
  throw new CannotRun('SHARD_LINT_TIMEOUT must be a number of seconds, above 0 and at most 300');
}

/** Every answer of the Hub has this header. Its `t` is a wait only for a quota with no request (`r`) left. */
function quotaResetsIn(header: string): string | undefined {
  const spent = header.split(',').find((quota) => !/\br=0*[1-9]/.test(quota));
  return /\bt=(\d+)/.exec(spent ?? '')?.[1];
}

function waitAskedBy({ headers, status }: Response): number | undefined {
  const after = headers.get('retry-after');
  const resetsIn = status === 429 ? quotaResetsIn(headers.get('ratelimit') ?? '') : undefined;
  const resetsAt = headers.get('x-ratelimit-remaining') === '0' ? headers.get('x-ratelimit-reset') : null;
  const now = Date.now() / 1000;
  const waits = [
    Number(after || undefined),
    /[a-z]/i.test(after ?? '') ? Date.parse(after ?? '') / 1000 - now : Number.NaN,
    Number(resetsIn),
    Number(resetsAt || undefined) - now,
  ];
  const given = waits.filter(Number.isFinite);
  return given.length ? (given.find((wait) => wait > 0) ?? 0) : undefined;
}

function refuse(response: Response, { what, explain }: Request): never {
  const { status } = response;
  const wait = waitAskedBy(response);
  const isLimited = status === 429 || (status === 403 && wait !== undefined);
  if (isLimited) throw new RetryableError(`the server's rate limit is reached (HTTP ${status})`, wait);
  if (status === 408 || (status >= 500 && status !== 501 && status !== 509))
    throw new RetryableError(`the server answers HTTP ${status}`, wait);
  throw new Refusal(explain?.(response) ?? `cannot read ${what}: the server answers HTTP ${status}`, status);
}

/** An error's text may quote a URL or a header, so only its code or a few plain words are shown. */
function causeOf(error: unknown): string {
  const { cause } = error as Error;
  return codeOf(cause) ?? /^[a-z]+( [a-z]+)+$/.exec(messageOf(cause))?.[0] ?? 'no valid answer';
}

/** Names the variable and not its value, which may hold a password. */
export function proxyHint(): string {
  const name = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'].find((variable) => process.env[variable]);
  if (!name) return '';
  const isUsed =
    process.allowedNodeEnvironmentFlags.has('--use-env-proxy') &&
    (process.env.NODE_USE_ENV_PROXY === '1' ||
      /--use-env-proxy/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`));
  return isUsed
    ? `; check the proxy in ${name}`
    : `; ${name} is set, but a proxy needs Node 24 and NODE_USE_ENV_PROXY=1`;
}

/** Why an answer is not the range that was asked for. */
function rangeError({ status, headers }: Response, range: string, size: number): string | undefined {
  if (status !== 206) return 'ignores Range and would send the whole file';
  const isRight = [size, '*'].some((total) => headers.get('content-range') === `bytes ${range}/${total}`);
  return isRight ? undefined : 'answers with another range than was asked for';
}

/** One client for one run: `close` ends whatever is still in flight. */
export function openHttp(maxWaitSeconds = MAX_WAIT_SECONDS) {
  const timeoutSeconds = readTimeout();
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  /** A wait that the server asks of one request holds back the others too. */
  let pausedUntil = 0;
  const pause = (milliseconds: number) => sleep(milliseconds, undefined, { signal: closed.signal });

  /** `accept` checks a successful answer before any of its body is read. */
  async function tryOnce(request: Request, maxBytes: number, accept?: (response: Response) => void) {
    const control = new AbortController();
    const stop = (): void => control.abort();
    // The limit is on silence, so a large index on a slow line still arrives.
    const timer = setTimeout(stop, timeoutSeconds * 1000);
    closed.signal.addEventListener('abort', stop);
    try {
      // fetch drops Authorization when a redirect leaves the origin.
      const response = await fetch(request.url, {
        method: request.body ? 'POST' : 'GET',
        headers: { 'user-agent': `shard-lint/${VERSION}`, ...request.headers },
        body: request.body,
        signal: control.signal,
      });
      if (!response.ok) refuse(response, request);
      accept?.(response);
      timer.refresh();
      const chunks: Uint8Array[] = [];
      let length = 0;
      for await (const chunk of response.body ?? []) {
        timer.refresh();
        length += chunk.length;
        if (length > maxBytes)
          throw new CannotRun(`cannot read ${request.what}: the server sends more than was asked for`);
        chunks.push(chunk);
      }
      return { response, bytes: Buffer.concat(chunks) };
    } catch (error) {
      if (error instanceof CannotRun || error instanceof RetryableError) throw error;
      if (control.signal.aborted)
        throw new RetryableError(`the server was silent for ${timeoutSeconds} s${proxyHint()}`);
      throw new RetryableError(`the connection failed (${causeOf(error)})${proxyHint()}`);
    } finally {
      clearTimeout(timer);
      closed.signal.removeEventListener('abort', stop);
      stop();
    }
  }

  async function withRetries<Result>(what: string, attempt: () => Promise<Result>): Promise<Result> {
    for (let tries = 1; ; tries++) {
      while (Date.now() < pausedUntil) await pause(pausedUntil - Date.now());
      closed.signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof RetryableError)) throw error;
        const wait = Math.max(error.waitSeconds ?? 0, 0.125 * 2 ** tries);
        if (wait > maxWaitSeconds)
          throw new CannotRun(`cannot read ${what}: ${error.message}; try again in ${Math.ceil(wait)} s`);
        if (tries === TRIES) throw new CannotRun(`cannot read ${what}: ${error.message}; tried ${TRIES} times`);
        if (error.waitSeconds) pausedUntil = Math.max(pausedUntil, Date.now() + wait * 1000);
        else await pause(wait * 1000);
      }
    }
  }

  async function readRange(request: Request, size: number, start: number, length: number): Promise<Uint8Array> {
    const range = `${start}-${start + length - 1}`;
    const isWhole = length === size;
    const headers = isWhole ? request.headers : { ...request.headers, range: `bytes=${range}` };
    const { bytes } = await tryOnce({ ...request, headers }, length, (response) => {
      const reason = isWhole ? undefined : rangeError(response, range, size);
      if (reason) throw new CannotRun(`cannot read ${request.what}: the server ${reason}, so the download was cut off`);
    });
    if (bytes.length < length) throw new RetryableError('the answer ended early');
    return bytes;
  }

  return {
    async json(request: Request): Promise<{ value: unknown; headers: Headers }> {
      const { response, bytes } = await withRetries(request.what, () => tryOnce(request, MAX_JSON_BYTES));
      try {
        return { value: JSON.parse(bytes.toString()), headers: response.headers };
      } catch {
        throw new CannotRun(`cannot read ${request.what}: the server's answer is not JSON`);
      }
    },
    content: (request: Request, size: number): Content => ({
      size,
      read: async (start, length) =>
        length ? withRetries(request.what, () => readRange(request, size, start, length)) : new Uint8Array(),
    }),
    close: (): void => closed.abort(),
  };
}

/** Undefined for anything but an http or https URL. */
export function webUrl(text: string, base?: string): URL | undefined {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

export const basicAuth = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
