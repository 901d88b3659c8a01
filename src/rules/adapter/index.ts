import { baseModules } from './base-modules.js';
import { baseShapes } from './base-shapes.js';
import { besideModel } from './beside-model.js';
import { emptyTensors } from './empty-tensors.js';
import { fields } from './fields.js';
import { adapterFiles } from './files.js';
import { attention, formats } from './formats.js';
import { integers } from './integers.js';
import { keys } from './keys.js';
import { loraTensors } from './lora-tensors.js';
import { missingKeys } from './missing-keys.js';
import { paths } from './paths.js';
import { ranks } from './ranks.js';
import { removedBase } from './removed-base.js';
import { unexpectedKeys } from './unexpected-keys.js';

export const checks = [
  adapterFiles,
  besideModel,
  fields,
  integers,
  emptyTensors,
  unexpectedKeys,
  loraTensors,
  ranks,
  missingKeys,
  removedBase,
  baseModules,
  baseShapes,
  keys,
  formats,
  attention,
  paths,
];
