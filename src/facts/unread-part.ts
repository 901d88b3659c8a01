import { joinPath } from '../util/paths.js';
import type { Context } from './context.js';

/** Why a subfolder's files cannot be had, as in a submodule that is not checked out. They are then not missing. */
export async function whyPartIsUnread({ folder, runContext: { unread } }: Context, name: string) {
  if (!unread?.size) return undefined;
  const path = joinPath(folder.path, name);
  const reason = unread.get(path) ?? unread.get((await folder.source.realPath?.(path)) ?? path);
  // The Action may read from the disk what git does not have.
  return reason && !(await folder.at(name)).names.length ? reason : undefined;
}
