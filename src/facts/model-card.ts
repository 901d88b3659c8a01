import type { FrontMatter } from '../formats/front-matter.js';
import { LIMITS } from '../formats/limits.js';
import { unlessUnreadable } from '../util/errors.js';
import { isHubPath } from '../util/paths.js';
import { byteSize } from '../util/words.js';
import type { Fact } from './context.js';
import { MODEL_CARD } from './roles.js';
import { readStrictText, type StrictText } from './strict-text.js';
import { isTrainerSave } from './training-state.js';
import { type Unread, unreadFile } from './unread.js';

const OPENING = /^\s*---(\r\n|\r|\n)/;
const CLOSING = /(\r\n|\r|\n)---[ \t]*(\r?\n|$)/;

export interface ModelCard {
  readonly file: StrictText;
  /** With the offset at which it starts in the file. */
  readonly frontMatter?: FrontMatter & { readonly start: number };
}

/** The Hub checks only the card at the top of a repository, and has already taken one that is read from there. */
export const modelCard: Fact<ModelCard | Unread | undefined> = async ({ folder, facts, ask }) => {
  if (!folder.names.includes(MODEL_CARD) || isHubPath(folder.path) || facts.isPart || (await ask(isTrainerSave)))
    return undefined;
  // A partial clone fetches only what a loader opens.
  const file = await readStrictText(folder, MODEL_CARD).catch(unlessUnreadable);
  if (!file) return { unread: `${MODEL_CARD} cannot be read` };
  if (file.text === undefined) return file.misencoded ? { file } : unreadFile(file);
  const start = OPENING.exec(file.text)?.[0].length;
  const length = start ? file.text.slice(start).search(CLOSING) : -1;
  if (!start || length < 0) return undefined;
  if (length > LIMITS.frontMatterBytes)
    return { unread: `its front matter is past the limit of ${byteSize(LIMITS.frontMatterBytes)}` };
  const { readFrontMatter } = await import('../formats/front-matter.js');
  return { file, frontMatter: { ...readFrontMatter(file.text.slice(start, start + length)), start } };
};
