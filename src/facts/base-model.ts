import type { Source } from '../sources/source.js';
import { type BaseModel, type BaseModelUsed, openMain } from './context.js';
import { openNeighbour } from './model-folder.js';

export async function openBaseModel(
  source: Source,
  path: string,
  origin: BaseModel['origin'],
): Promise<BaseModel | undefined> {
  const context = await openMain(await openNeighbour(source, path));
  return context?.facts.config && context.facts.checkpoint.loader !== 'peft' ? { context, path, origin } : undefined;
}

/** What follows "in", in a message. */
export const placeText = ({ path, origin }: BaseModelUsed): string =>
  origin === 'cache' ? `the Hub cache (${path})` : path;
