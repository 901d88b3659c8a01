import type { Loader } from './loader.js';

export const MODULES = 'modules.json';

/** How the library names the folders of the modules that change an embedding. */
export const MODULE_FOLDER = /^\d+_(Pooling|Dense)$/;

export const sentenceTransformers: Loader = {
  id: 'sentence-transformers',
  opens({ format, names, folders, isMlx, standalone }) {
    const hasModules = names.includes(MODULES) || folders.some((name) => MODULE_FOLDER.test(name));
    if (format === 'gguf' || standalone || !hasModules) return 'no';
    return isMlx ? 'yes' : 'own';
  },
  uses: () => ['transformers'],
};
