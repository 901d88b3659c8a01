import { adapterRows } from './adapter-rows.js';
import { addedIds } from './added-ids.js';
import { tokenizerClass } from './class.js';
import { tokenizerFiles } from './files.js';
import { olderTokenizer } from './older-settings.js';
import { partRows } from './part-rows.js';
import { rebuiltTokenizer } from './rebuilt.js';
import { tokenRows } from './rows.js';
import { savedState } from './saved-state.js';

export const checks = [
  tokenizerFiles,
  tokenizerClass,
  addedIds,
  tokenRows,
  partRows,
  adapterRows,
  savedState,
  olderTokenizer,
  rebuiltTokenizer,
];
