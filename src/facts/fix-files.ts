// The files that `shard-lint fix` keeps in a model's folder while it writes.

export const FIX_JOURNAL = '.shard-lint-fix.json';

/** For the journal, or else for the new text of one step. */
export const temporaryName = (pid: number, step?: number): string =>
  step === undefined ? `${FIX_JOURNAL}.${pid}.tmp` : `.shard-lint-fix.${step}.${pid}.tmp`;

/** The temporary file of a lock is named after it, as that of an index was in version 1.0. */
export const isFixLeftover = (name: string): boolean =>
  /^\.(shard-lint-fix\.(json|\d+)|shard-lint\.lock|[\w.-]+\.index\.[\w.]*json)\.\d+\.tmp$/.test(name);
