import { bestCheckpoint } from './best-checkpoint.js';
import { stateFiles, stateJson } from './state-files.js';

export const checks = [stateFiles, stateJson, bestCheckpoint];
