import type { Declared } from '../declared.js';
import { autoRound } from './auto-round.js';
import { compressedTensors } from './compressed-tensors.js';
import { fp8, mxfp4 } from './fp8.js';
import { awq, gptq } from './gptq.js';
import type { Method } from './method.js';
import { modelopt } from './modelopt.js';

/** By `quant_method`. */
const METHODS = new Map<string, Method>(
  Object.entries({ 'auto-round': autoRound, awq, 'compressed-tensors': compressedTensors, fp8, gptq, modelopt, mxfp4 }),
);

/** ModelOpt's methods go by `quant_algo`, whatever their name ends in. */
export const methodOf = ({ name }: Declared): Method | undefined => METHODS.get(name.replace(/^(modelopt).+/, '$1'));
