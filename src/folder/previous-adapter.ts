import { CannotRun } from '../base/errors.js';
import { objectIn } from '../formats/json/json.js';
import { LIMITS } from '../formats/limits.js';
import { adapterFact } from './adapter.js';
import type { Config } from './facts.js';
import type { Fact } from './inquiry.js';
import { readJsonFile } from './stored-files.js';

/** The adapter's config as it was before the change. */
export const previousAdapterConfig: Fact<Config | undefined> = async ({ ask, circumstances: { previous } }) => {
  const path = (await ask(adapterFact))?.config?.path;
  if (!previous || !path) return undefined;
  try {
    const value = objectIn(await readJsonFile(previous, path, LIMITS.configBytes));
    return value && { path, value };
  } catch (error) {
    // A partial clone may lack the tree before the change.
    if (error instanceof CannotRun) return undefined;
    throw error;
  }
};
