import type { Loader } from './loader.js';

export const ADAPTER_CONFIG = 'adapter_config.json';

export const peft: Loader = {
  id: 'peft',
  opens: ({ loader, format, names, standalone }) =>
    loader === 'peft' || (format !== 'gguf' && !standalone && names.includes(ADAPTER_CONFIG)) ? 'own' : 'no',
  uses: () => ['transformers'],
};
