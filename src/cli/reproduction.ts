import { isHubAddress } from '../util/paths.js';
import { commandLine, flagArguments, pathArgument } from '../util/shell.js';

/** A lint with these flags and paths, as text. A URL may hold a login, so it gets the hf:// form. */
export async function reproduction(
  flags: Parameters<typeof flagArguments>[0],
  given: readonly string[],
): Promise<string> {
  const { readHubAddress } = await import('../sources/hub/address.js');
  const paths = given.map((path) => (isHubAddress(path) ? readHubAddress(path).path : pathArgument(path)));
  return commandLine([...flagArguments({ ...flags, format: undefined }), ...paths]);
}
