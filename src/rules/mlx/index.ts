import type { Check } from '../../engine/check.js';
import { bitsInMlx } from './bits.js';
import { packedByMlx } from './elsewhere.js';
import { fieldsInMlx } from './fields.js';
import { filesInMlx, straysInMlx } from './files.js';
import { headInMlx } from './head.js';
import { typeInMlx } from './model-type.js';
import { quantizationInMlx } from './quantization.js';
import { ropeInMlx } from './rope.js';
import { extraInMlx, missingInLayersInMlx, missingPartsInMlx, namesInMlx, shapesInMlx } from './tensors.js';
import { tokenizerInMlx } from './tokenizer.js';

export { mlxSharing as sharing } from './shared.js';

export const checks: readonly Check[] = [
  typeInMlx,
  filesInMlx,
  straysInMlx,
  fieldsInMlx,
  ropeInMlx,
  quantizationInMlx,
  bitsInMlx,
  namesInMlx,
  missingInLayersInMlx,
  missingPartsInMlx,
  headInMlx,
  extraInMlx,
  shapesInMlx,
  tokenizerInMlx,
  packedByMlx,
];
