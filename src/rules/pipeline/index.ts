import { invalidPipelineCheck } from './invalid-pipeline.js';

export const checks = [invalidPipelineCheck];
