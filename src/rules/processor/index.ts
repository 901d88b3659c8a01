import { processorSettings } from './absent-settings.js';
import { processorClass } from './class.js';
import { processorFiles } from './files.js';
import { processorFit } from './fit.js';
import { imagePixels } from './image-pixels.js';
import { preprocessorExists } from './missing-preprocessor.js';
import { olderProcessor } from './older-class.js';
import { olderProcessorSettings } from './older-settings.js';
import { repeatedSettings } from './repeated-settings.js';

export const checks = [
  processorFiles,
  processorSettings,
  processorClass,
  processorFit,
  repeatedSettings,
  imagePixels,
  olderProcessor,
  olderProcessorSettings,
  preprocessorExists,
];
