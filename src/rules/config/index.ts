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
import { padToken } from './pad-token.js';
import { ropeSpellings } from './rope-spellings.js';
import { configSyntax } from './syntax.js';
import { timmArchitecture } from './timm.js';
import { mistypedKeys } from './typos.js';

export const checks = [
  configSyntax,
  modelType,
  configFields,
  ropeSpellings,
  mistypedKeys,
  padToken,
  diffusersFields,
  fileCase,
  configExists,
  olderTensorNames,
  olderType,
  droppedType,
  olderFields,
  olderTying,
  earlyYarn,
  timmArchitecture,
];
