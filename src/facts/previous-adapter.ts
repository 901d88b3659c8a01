import { objectIn } from '../formats/json/json.js';
import { LIMITS } from '../formats/limits.js';
import { unlessUnreadable } from '../util/errors.js';
import { adapterFact } from './adapter.js';
import type { Config } from './checkpoint.js';
import type { Fact } from './context.js';
import { readJsonFile } from './stored-files.js';

/** The adapter's config as it was before the change. */
export const previousAdapterConfig: Fact<Config | undefined> = async ({ ask, runContext: { previous } }) => {
  const path = (await ask(adapterFact))?.config?.path;
  if (!previous || !path) return undefined;
  // A partial clone may lack the tree before the change.
  const value = objectIn(await readJsonFile(previous, path, LIMITS.configBytes).catch(unlessUnreadable));
  return value && { path, value };
};
