import { ggufTensorMismatchCheck } from './gguf-tensor-mismatch.js';
import { invalidGgufCheck } from './invalid-gguf.js';

export const checks = [invalidGgufCheck, ggufTensorMismatchCheck];
