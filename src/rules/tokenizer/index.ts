import { addedIds } from './added-ids.js';
import { tokenizerClass } from './class.js';
import { tokenizerFiles } from './files.js';
import { rebuiltTokenizer } from './rebuilt.js';
import { tokenRows } from './rows.js';
import { savedState } from './saved-state.js';

export const checks = [tokenizerFiles, tokenizerClass, addedIds, tokenRows, savedState, rebuiltTokenizer];
