import type { Loader } from './loader.js';

export const transformers: Loader = {
  id: 'transformers',
  opens({ loader, format, standalone }) {
    if (loader === 'transformers') return 'own';
    // Exports for other runtimes still take their config and tokenizer through it.
    return loader === 'other' && format !== 'gguf' && !standalone ? 'unknown' : 'no';
  },
};
