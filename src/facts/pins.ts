import { objectIn } from '../formats/json/json.js';
import { type Requirement, requirementsInConfig, requirementsInText } from '../formats/requirements.js';
import type { Fact } from './context.js';
import { EMBEDDER_SETTINGS } from './embedder.js';

const REQUIREMENTS = 'requirements.txt';

export interface Pin extends Requirement {
  readonly file: { readonly name: string; readonly path: string };
}

/** What the folder's own files require. A file that cannot be read requires nothing. */
export const pinsFact: Fact<Pin[]> = async ({ folder }) => {
  const list = folder.names.includes(REQUIREMENTS) ? await folder.text(REQUIREMENTS) : undefined;
  const settings = folder.names.includes(EMBEDDER_SETTINGS) ? await folder.json(EMBEDDER_SETTINGS) : undefined;
  return [
    ...(list ? Array.from(requirementsInText(list.text ?? ''), (each) => ({ ...each, file: list })) : []),
    ...(settings ? requirementsInConfig(objectIn(settings) ?? {}).map((each) => ({ ...each, file: settings })) : []),
  ];
};
