import type { Loader } from './loader.js';

/** Mistral's own format, which vLLM takes before any other. */
export const CONSOLIDATED = /^consolidated.*\.safetensors$/;

export const vllm: Loader = {
  id: 'vllm',
  opens({ loader, format, names, isPart, standalone }) {
    if (format === 'gguf' || isPart || standalone) return 'no';
    if (loader === 'transformers' || loader === 'peft') return 'yes';
    return loader === 'other' && names.some((name) => CONSOLIDATED.test(name)) ? 'unknown' : 'no';
  },
};
