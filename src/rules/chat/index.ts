// Those of the templates are in templates.ts.
import { generationFile } from './generation-file.js';
import { generationIds } from './generation-ids.js';
import { generationValues } from './generation-values.js';
import { stopIds } from './stop-ids.js';

export const checks = [generationFile, generationValues, generationIds, stopIds];
