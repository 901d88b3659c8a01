import type { Candidate, Loader } from './loader.js';

export const MODEL_INDEX = 'model_index.json';

const isPipeline = ({ names, format }: Candidate): boolean => format !== 'gguf' && names.includes(MODEL_INDEX);

export const diffusers: Loader = {
  id: 'diffusers',
  opens: (candidate) => (candidate.loader === 'diffusers' || isPipeline(candidate) ? 'own' : 'no'),
  uses: (candidate) => (isPipeline(candidate) ? ['transformers'] : []),
};
