import { loraFiles } from './files.js';
import { loraClass, loraModules } from './modules.js';
import { otherLoraTensors } from './other-tensors.js';
import { loraRank } from './rank.js';
import { loraSettings } from './settings.js';

export const loraChecks = [loraFiles, loraSettings, loraRank, otherLoraTensors, loraClass, loraModules];
