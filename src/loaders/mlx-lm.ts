import type { Loader } from './loader.js';

/** The files that it reads. */
export const GLOB = /^(\.\/)?model[^/]*\.safetensors$/;

/** The weights beside a config, if all have names that it does not look for, as those of early MLX do. */
export const misnamedWeights = (names: readonly string[]): string[] =>
  names.includes('config.json') && !names.some((name) => GLOB.test(name))
    ? names.filter((name) => name.endsWith('.safetensors'))
    : [];

export const mlxLm: Loader = {
  id: 'mlx-lm',
  opens({ loader, format, names, isMlx, isPart, standalone }) {
    if (standalone) return standalone === 'mlx-adapter' ? 'own' : 'no';
    if (loader === 'other' && format !== 'gguf' && misnamedWeights(names).length) return 'yes';
    if (loader !== 'transformers' || isPart) return 'no';
    return isMlx ? 'own' : 'yes';
  },
};
