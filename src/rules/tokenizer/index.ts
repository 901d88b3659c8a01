import { addedIds } from './added-ids.js';
import { tokenizerClass } from './class.js';
import { tokenizerFiles } from './files.js';
import { olderTokenizer } from './older-settings.js';
import { rebuiltTokenizer } from './rebuilt.js';
import { tokenRows } from './rows.js';

export const checks = [tokenizerFiles, tokenizerClass, addedIds, tokenRows, olderTokenizer, rebuiltTokenizer];
