/** The run cannot give a verdict: bad usage, bad settings, a failing plugin or network trouble. Exit status 2. */
export class CannotRun extends Error {
  override name = 'CannotRun';
}

/** A folder is there, but cannot be listed. */
export class Unlistable extends CannotRun {}

/** An edit does not fit its file. The message continues a sentence that starts with the file's name. */
export class CannotEdit extends Error {}

export const changedWhileRead = (path: string): CannotRun => new CannotRun(`${path} changed while it was being read`);

export function messageOf(error: unknown): string {
  return String((error as Error | undefined)?.message ?? error);
}

/** The code of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Checks a flag or an input against its choices. */
export function oneOf<const Choice extends string>(
  name: string,
  value: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  if (value === undefined || choices.includes(value as Choice)) return value as Choice | undefined;
  throw new CannotRun(`${name} must be one of ${choices.join(', ')}, not "${value}"`);
}

/** For `catch`, where a run can do without what could not be read, as in a partial clone. */
export function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof CannotRun)) throw error;
  return undefined;
}
