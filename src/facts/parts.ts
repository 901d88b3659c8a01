import { unique } from '../util/collections.js';
import { leavesFolder } from '../util/paths.js';
import type { Fact } from './context.js';
import { embedderFact } from './embedder.js';
import { pipelineFact } from './pipeline.js';

/** How sentence-transformers names the folders of a router's modules. It tells them where the router's config is unread. */
const ROUTED_MODULE = /_\d+_[A-Z]\w*$/;

/** The subfolders that are loaded with a pipeline or an embedder, by their path from its folder. */
export const partFolders: Fact<string[]> = async ({ ask, folder }) => {
  const { parts = [] } = (await ask(pipelineFact)) ?? {};
  const embedder = await ask(embedderFact);
  const modules = embedder ? [...embedder.modules, ...embedder.routed] : [];
  const paths = [
    ...parts.flatMap(({ name, hasFolder }) => (hasFolder ? name : [])),
    ...modules.flatMap(({ path, names }) => (names.length ? path : [])),
    ...(embedder ? folder.folders.filter((name) => ROUTED_MODULE.test(name)) : []),
  ];
  return unique(paths).filter((path) => path && path !== '.' && !leavesFolder(path));
};
