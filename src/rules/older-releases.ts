// The checks that say nothing unless a target is named. Those of pipelines and adapters stay with their subjects.
import { olderTemplateFiles } from './chat/older-files.js';
import { olderDtype } from './config/older-dtype.js';
import { olderFields } from './config/older-fields.js';
import { olderTensorNames } from './config/older-tensor-names.js';
import { olderTying } from './config/older-tying.js';
import { olderType } from './config/older-type.js';
import { olderProcessor } from './processor/older-class.js';
import { olderProcessorSettings } from './processor/older-settings.js';
import { olderTokenizer } from './tokenizer/older-settings.js';

export const checks = [
  olderTemplateFiles,
  olderTensorNames,
  olderType,
  olderFields,
  olderTying,
  olderDtype,
  olderProcessor,
  olderProcessorSettings,
  olderTokenizer,
];
