import { invalidProcessorCheck } from './invalid-processor.js';
import { missingPreprocessorCheck } from './missing-preprocessor.js';

export const checks = [invalidProcessorCheck, missingPreprocessorCheck];
