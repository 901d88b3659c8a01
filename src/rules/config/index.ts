import { configExists } from './absent.js';
import { configFields } from './fields.js';
import { fileCase } from './file-case.js';
import { modelType } from './model-type.js';
import { droppedType } from './older-type.js';
import { earlyYarn } from './older-yarn.js';
import { padToken } from './pad-token.js';
import { ropeSpellings } from './rope-spellings.js';
import { configSyntax } from './syntax.js';
import { mistypedKeys } from './typos.js';

export const checks = [
  configSyntax,
  modelType,
  configFields,
  ropeSpellings,
  mistypedKeys,
  padToken,
  fileCase,
  configExists,
  droppedType,
  earlyYarn,
];
