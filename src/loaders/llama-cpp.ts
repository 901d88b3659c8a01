import type { Loader } from './loader.js';

export const llamaCpp: Loader = {
  id: 'llama.cpp',
  // A transformers folder must be converted first, and the data does not cover the converter.
  opens: ({ loader, format }) => (format === 'gguf' ? 'own' : loader === 'transformers' ? 'unknown' : 'no'),
};
