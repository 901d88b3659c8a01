import { withoutDetails } from '../engine/without-details.js';
import { CannotRun } from '../util/errors.js';
import type { Settings } from './types.js';

/** Settings that are linked from outside the linted tree apply, but their text is never shown. */
export async function withoutQuotes(path: string, loading: Promise<Settings>): Promise<Settings> {
  const cause = `${path} is linked from outside the linted tree`;
  const settings = await loading.catch(() => {
    throw new CannotRun(`${cause}, and does not hold valid settings; to see why, pass its target to --settings`);
  });
  const help = 'to see the details, pass the target of the link to --settings';
  return { ...settings, unusedEntries: () => withoutDetails(settings.unusedEntries(), () => path, { cause, help }) };
}
