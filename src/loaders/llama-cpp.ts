import type { Loader } from './loader.js';
import { misnamedWeights } from './mlx-lm.js';

/** What the converter reads where mlx-lm's pattern, which is its own too, finds nothing. */
export const TORCH_GLOB = /^pytorch_model[^/]*\.bin$/;

/** A folder of transformers is converted with convert_hf_to_gguf.py first, and the verdict covers both steps. */
export const llamaCpp: Loader = {
  id: 'llama.cpp',
  opens({ loader, format, names, isPart, standalone }) {
    if (format === 'gguf') return 'own';
    const isMisnamed =
      loader === 'other' && misnamedWeights(names).length > 0 && !names.some((name) => TORCH_GLOB.test(name));
    return (loader === 'transformers' || isMisnamed) && !isPart && !standalone ? 'yes' : 'no';
  },
};
