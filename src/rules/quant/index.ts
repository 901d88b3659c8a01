import { declaredScheme } from './declared-scheme.js';
import { excludedModules } from './excluded-modules.js';
import { unexcludedHead } from './float-head.js';
import { unexcludedModules } from './float-modules.js';
import { invalidPatterns } from './invalid-patterns.js';
import { missingMembers } from './missing-members.js';
import { packedShapes } from './packed-shapes.js';
import { quantMethod } from './quant-method.js';
import { staleSettings } from './stale-settings.js';
import { checks as inTransformers } from './transformers/index.js';
import { undeclaredWeights } from './undeclared-weights.js';

export const checks = [
  quantMethod,
  undeclaredWeights,
  invalidPatterns,
  declaredScheme,
  packedShapes,
  staleSettings,
  unexcludedModules,
  unexcludedHead,
  excludedModules,
  missingMembers,
  ...inTransformers,
];
