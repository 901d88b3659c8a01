import type { Loader } from './loader.js';

export const mlxLm: Loader = {
  id: 'mlx-lm',
  opens({ loader, isMlx, isPart, standalone }) {
    if (standalone) return standalone === 'mlx-adapter' ? 'own' : 'no';
    if (loader !== 'transformers' || isPart) return 'no';
    return isMlx ? 'own' : 'yes';
  },
};
