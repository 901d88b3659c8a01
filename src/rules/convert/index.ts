import type { Check } from '../../engine/check.js';
import { classInConverter } from './architecture.js';
import { filesInConverter } from './files.js';
import { mlxInConverter } from './from-mlx.js';
import { keysInConverter } from './keys.js';
import { mtpInConverter } from './mtp.js';
import { namesInConverter } from './names.js';
import { pretokenizerInConverter } from './pre-tokenizer.js';
import { quantizationInConverter } from './quantization.js';
import { settingsInGguf } from './settings.js';
import { templateInServer } from './template.js';
import { vocabularyInConverter } from './vocabulary.js';

export { converterSharing as sharing } from './shared.js';

export const checks: readonly Check[] = [
  classInConverter,
  filesInConverter,
  quantizationInConverter,
  namesInConverter,
  mtpInConverter,
  keysInConverter,
  settingsInGguf,
  vocabularyInConverter,
  pretokenizerInConverter,
  templateInServer,
  mlxInConverter,
];
