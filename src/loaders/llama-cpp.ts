import type { Loader } from './loader.js';

/** A folder of transformers is converted with convert_hf_to_gguf.py first, and the verdict covers both steps. */
export const llamaCpp: Loader = {
  id: 'llama.cpp',
  opens({ loader, format, isPart, standalone }) {
    if (format === 'gguf') return 'own';
    return loader === 'transformers' && !isPart && !standalone ? 'yes' : 'no';
  },
};
