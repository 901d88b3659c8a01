import type { Loader } from './loader.js';

export const transformers: Loader = {
  id: 'transformers',
  opens({ loader, format, isMlx, standalone }) {
    if (loader === 'transformers') return isMlx ? 'yes' : 'own';
    // Exports for other runtimes still take their config and tokenizer through it.
    return loader === 'other' && format !== 'gguf' && !standalone ? 'unknown' : 'no';
  },
};
