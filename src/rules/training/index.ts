import { bestCheckpoint } from './best-checkpoint.js';
import { olderState } from './older-state.js';
import { stateFiles, stateJson } from './state-files.js';

export const checks = [stateFiles, stateJson, olderState, bestCheckpoint];
