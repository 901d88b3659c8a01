import { askPython } from '../../environments.js';

export const QUIET = { HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_DISABLE_PROGRESS_BARS: '1', TQDM_DISABLE: '1' };

/** Where each of some published models is in the Hub's cache. */
export const download = (names) =>
  askPython(['transformers'], 'accuracy.tools.download', names, { env: { ...QUIET, HF_HUB_OFFLINE: '0' } });
