import { groupBy } from '../../util/collections.js';
import { folderOf, nameOf } from '../../util/paths.js';
import { fetchFromOrigin, type Repository, tryGit } from './run.js';

type Files = Iterable<[path: string, item: { readonly oid: string }]>;

const FETCH_SETTINGS = { 'fetch.negotiationAlgorithm': 'noop' };

/**
 * Left to itself, git fetches each blob that a partial clone lacks in a request of its own. The function returned is
 * awaited before a file is read, and fetches the wanted files of its folder at once. It takes as many of the following
 * folders along as have been read from, so a run over all of them needs few requests, and a run over one fetches one.
 */
export function openPrefetch(
  repository: Repository,
  commit: string,
  files: Files,
  isWanted: (name: string) => boolean,
) {
  const objects = tryGit(repository, ['rev-list', '--objects', '--missing=print', '--quiet', '--no-walk', commit]);
  const missing = new Set(objects?.match(/(?<=^\?)\w+/gm));
  const isRead = (name: string): boolean => isWanted(name) || name === '.gitattributes';
  const wanted = missing.size ? [...files].filter(([path, { oid }]) => missing.has(oid) && isRead(nameOf(path))) : [];
  const waiting = groupBy(wanted, ([path]) => folderOf(path));
  const visited = new Set<string>();
  // A read of another file must wait too, since the fetch under way may have it.
  let fetched: Promise<unknown> = Promise.resolve();
  return (path: string, oid: string): Promise<unknown> => {
    const folder = folderOf(path);
    visited.add(folder);
    if (!missing.has(oid)) return fetched;
    const following = [...waiting.keys()].filter((other) => other > folder).sort();
    const batch = [oid];
    for (const name of [folder, ...following.slice(0, visited.size - 1)]) {
      for (const [, item] of waiting.get(name) ?? []) batch.push(item.oid);
      waiting.delete(name);
    }
    const oids = batch.filter((id) => missing.delete(id));
    // If this fails, the read that follows says why.
    fetched = fetched.then(() => fetchFromOrigin(repository, oids, ['--filter=blob:none'], FETCH_SETTINGS));
    return fetched;
  };
}
