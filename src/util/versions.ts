/** "5.17.0.dev0" as 5017, which can be compared. Unknown is 0. */
function release(version: unknown): number {
  const [, major = 0, minor = 0] = (typeof version === 'string' && /(\d+)\.(\d+)/.exec(version)) || [];
  return 1000 * Number(major) + Number(minor);
}

/** Whether a version from a config is of a later minor release than a known one. */
export const isLaterRelease = (version: unknown, than: string | undefined): boolean =>
  than !== undefined && release(version) > release(than);
