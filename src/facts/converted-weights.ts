import type { Fact } from './context.js';
import { type RemoteCode, remoteCodeFact } from './remote-code.js';
import type { Unread } from './unread.js';

/**
 * The weights were converted for another runtime. Converters copy the JSON files at the top of a folder, and leave
 * behind the code and the subfolders that those name.
 */
export const isConverted: Fact<boolean> = ({ ref, facts }) =>
  ref.otherWeights !== undefined || Boolean(facts.checkpoint.isMlx);

/** The code that the folder must hold. */
export const neededCode: Fact<RemoteCode | Unread | undefined> = async ({ facts, ask }) => {
  const code = await ask(remoteCodeFact);
  return code && facts.config && (await ask(isConverted)) ? { unread: 'its weights are for another runtime' } : code;
};
