import { onnxExternalData } from './external-data.js';
import { onnxGraphs } from './graphs.js';

export const checks = [onnxGraphs, onnxExternalData];
