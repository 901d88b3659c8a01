import { processorClass } from './class.js';
import { processorFiles } from './files.js';
import { processorFit } from './fit.js';
import { imagePixels } from './image-pixels.js';
import { repeatedSettings } from './repeated-settings.js';

export const checks = [processorFiles, processorClass, processorFit, repeatedSettings, imagePixels];
