import { headers } from '../../facts/basic.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { isUnread, type Unread } from '../../facts/unread.js';
import { type LoraModule, loraModulesOf } from '../../formats/lora-names.js';
import type { Header } from '../../formats/weights/format.js';
import { namesOf } from '../../util/collections.js';
import { count, shorten } from '../../util/words.js';

export const isLora = ({ standalone }: Checkpoint): boolean => standalone === 'lora';

/** Of a checkpoint that is one file. Without it nothing at all is known, so no target can be said to load the file. */
export const header: Fact<Header | Unread | undefined> = async ({ answer }) => {
  const read = await answer(headers);
  return isUnread(read) ? { ...read, known: undefined, isUnlearnt: true } : read?.[0]?.header;
};

export const loraModules: Fact<LoraModule[] | Unread | undefined> = async ({ answer }) => {
  const read = await answer(header);
  return !read || isUnread(read) ? read : loraModulesOf(read);
};

export function modulesText(modules: readonly LoraModule[]): string {
  const [first = '', ...rest] = namesOf(modules);
  return shorten(first, 120) + (rest.length ? ` and ${count(rest.length, 'other module')}` : '');
}
