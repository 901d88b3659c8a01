import { inconsistentLayersCheck } from './inconsistent-layers.js';
import { misnamedTensorsCheck } from './misnamed-tensors.js';
import { missingComponentCheck } from './missing-component.js';
import { shapeMismatchCheck } from './shape-mismatch.js';
import { unusedTensorsCheck } from './unused-tensors.js';

export const checks = [
  misnamedTensorsCheck,
  inconsistentLayersCheck,
  missingComponentCheck,
  shapeMismatchCheck,
  unusedTensorsCheck,
];
