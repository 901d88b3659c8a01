import type { Candidate, Loader } from './loader.js';

export const MODEL_INDEX = 'model_index.json';

const isPipeline = ({ names, format, standalone }: Candidate): boolean =>
  format !== 'gguf' && !standalone && names.includes(MODEL_INDEX);

export const diffusers: Loader = {
  id: 'diffusers',
  opens(candidate) {
    const { loader, standalone } = candidate;
    if (standalone) return standalone === 'mlx-adapter' ? 'no' : 'own';
    return loader === 'diffusers' || isPipeline(candidate) ? 'own' : 'no';
  },
  uses: (candidate) => (isPipeline(candidate) ? ['transformers'] : []),
};
