import { asObject, asString, type JsonObject } from '../../formats/json/json.js';

export interface Event {
  readonly name: string;
  /** GITHUB_SHA. */
  readonly sha: string;
  readonly pullRequest?: number;
  readonly base?: string;
  readonly head?: string;
}

/** A new branch's `before` is all zeros. */
export const commitIn = (value: unknown): string | undefined =>
  /^(?!0+$)[0-9a-f]{40,64}$/.exec(asString(value) ?? '')?.[0];

export function readEvent(name: string, sha: string, payload: JsonObject): Event {
  const pull = name.startsWith('pull_request') ? asObject(payload.pull_request) : undefined;
  if (pull) {
    const [base, head] = [pull.base, pull.head].map((side) => commitIn(asObject(side)?.sha));
    return { name, sha, base, head, pullRequest: Number(pull.number ?? payload.number) || undefined };
  }
  const base =
    name === 'push' ? payload.before : name === 'merge_group' ? asObject(payload.merge_group)?.base_sha : undefined;
  return { name, sha, base: commitIn(base), head: commitIn(sha) };
}

/** This event runs with secrets and a write token, on a checkout of the default branch. */
export const isPrivileged = ({ name }: Event): boolean => name === 'pull_request_target';
