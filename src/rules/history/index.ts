import { vanishedTensorsCheck } from './vanished-tensors.js';

export const checks = [vanishedTensorsCheck];
