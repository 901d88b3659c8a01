import { isHubAddress } from '../util/paths.js';
import { commandLine, flagArguments, pathArgument } from '../util/shell.js';

/** A lint with these flags and paths, as text. A URL may hold a login, so it gets the hf:// form. */
export async function reproduction(
  flags: Parameters<typeof flagArguments>[0],
  given: readonly string[],
): Promise<string> {
  const { readHubAddress } = await import('../sources/hub/address.js');
  const plain = (path: string): string => (isHubAddress(path) ? readHubAddress(path).path : path);
  const baseModel = flags['base-model'];
  const shown = {
    ...flags,
    'base-model': typeof baseModel === 'string' && plain(baseModel),
    format: undefined,
    output: undefined,
  };
  return commandLine([...flagArguments(shown), ...given.map(plain).map(pathArgument)]);
}
