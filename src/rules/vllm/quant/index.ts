import { quantizedLayers } from './mismatches.js';
import { quantizationSettings } from './settings.js';
import { undeclaredInVllm } from './undeclared.js';
import { groupWidths } from './widths.js';

export const checks = [quantizationSettings, undeclaredInVllm, quantizedLayers, groupWidths];
