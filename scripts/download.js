// Published models, by name. This is the one call that lets Python reach the Hub.
import { cpSync } from 'node:fs';
import { askPython } from './environments.js';

/** The real model of the trials and the benchmark. */
export const SMOLLM2 = 'HuggingFaceTB/SmolLM2-135M-Instruct';

/** Where each of some models is in the Hub's cache. */
export const download = (names) => askPython(['transformers'], 'download', names, { env: { HF_HUB_OFFLINE: '0' } });

/** A copy with no links into the cache. Returns the folder. */
export function downloadTo(folder, name) {
  cpSync(download([name])[0], folder, { recursive: true, dereference: true });
  return folder;
}
