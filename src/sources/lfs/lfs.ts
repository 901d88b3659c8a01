import { resolve } from 'node:path';
import { getOrInsert } from '../../util/collections.js';
import { CannotRun } from '../../util/errors.js';
import type { Content, LfsContents, LfsObject, Source } from '../source.js';
import { repositoryRoot, topFolder } from '../work-tree.js';
import type { CallerServer } from './endpoint.js';
import { type ObjectFinder, openFinder } from './presence.js';

interface LfsAccess {
  readonly cwd: string;
  readonly fetch: 'none' | 'index' | 'headers';
  readonly server?: CallerServer;
}

interface Lfs extends Required<Pick<Source, 'openLfs' | 'close'>> {
  /** Undefined where the server may not be asked. */
  readonly finder?: ObjectFinder;
}

function readingOnce({ size, read }: Content): Content {
  const reads = new Map<string, Promise<Uint8Array>>();
  return { size, read: (start, length) => getOrInsert(reads, `${start}+${length}`, () => read(start, length)) };
}

/** Looks behind pointers: in the local store first and then, where allowed, on the server. Nothing loads until a pointer is met. */
export function openLfs({ cwd, fetch, server: caller }: LfsAccess): Lfs {
  const openStore = async (root: string) => (await import('./store.js')).openStore({ root });
  const openServer = async (root: string) => {
    const { findEndpoint } = await import('./endpoint.js');
    return (await import('./server.js')).openServer(findEndpoint({ root }, caller, root !== topFolder(cwd)));
  };
  const stores = new Map<string, ReturnType<typeof openStore>>();
  const servers = new Map<string, ReturnType<typeof openServer>>();
  // A host may bill each read, and a checkpoint shares objects with its base. One folder's worth bounds the memory.
  let recent = { folder: '', contents: new Map() as LfsContents };
  function serverOf(folder: string): ReturnType<typeof openServer> {
    const root = repositoryRoot(resolve(cwd, folder));
    if (root || caller) return getOrInsert(servers, root ?? cwd, openServer);
    return getOrInsert(servers, '', () =>
      Promise.reject(new CannotRun(`--lfs needs a git repository to find the server, and ${folder} is in none`)),
    );
  }
  return {
    finder: fetch === 'none' ? undefined : openFinder(serverOf),
    async openLfs(folder, objects, need) {
      const root = repositoryRoot(resolve(cwd, folder));
      const mayFetch = fetch === 'headers' || (fetch === 'index' && need === 'whole');
      const store = root ? await getOrInsert(stores, root, openStore) : undefined;
      if (recent.folder !== folder) recent = { folder, contents: new Map() };
      const { contents } = recent;
      const wanted = new Map<string, LfsObject>();
      for (const object of objects) {
        const known = contents.get(object.oid);
        if (known === 'missing' || known?.size === object.size) continue;
        contents.delete(object.oid);
        const stored = await store?.(object);
        if (stored) contents.set(object.oid, stored);
        else wanted.set(object.oid, object);
      }
      if (!mayFetch || !wanted.size) return contents;
      const server = await serverOf(folder);
      for (const [oid, content] of await server.open([...wanted.values()]))
        contents.set(oid, content === 'missing' ? content : readingOnce(content));
      return contents;
    },
    close() {
      for (const server of servers.values())
        server.then(
          ({ close }) => close(),
          () => {},
        );
    },
  };
}
