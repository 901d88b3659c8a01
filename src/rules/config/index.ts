import { configExists } from './absent.js';
import { diffusersFields } from './diffusers.js';
import { configFields } from './fields.js';
import { fileCase } from './file-case.js';
import { modelType } from './model-type.js';
import { olderFields } from './older-fields.js';
import { olderTensorNames } from './older-tensor-names.js';
import { olderTying } from './older-tying.js';
import { droppedType, olderType } from './older-type.js';
import { earlyYarn } from './older-yarn.js';
import { configSyntax } from './syntax.js';

export const checks = [
  configSyntax,
  modelType,
  configFields,
  diffusersFields,
  fileCase,
  configExists,
  olderTensorNames,
  olderType,
  droppedType,
  olderFields,
  olderTying,
  earlyYarn,
];
