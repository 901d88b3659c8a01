import { adapterRows } from '../tokenizer/adapter-rows.js';
import { baseModules } from './base-modules.js';
import { baseName } from './base-name.js';
import { baseShapes } from './base-shapes.js';
import { baseTask } from './base-task.js';
import { besideModel } from './beside-model.js';
import { emptyTensors } from './empty-tensors.js';
import { fields } from './fields.js';
import { adapterFiles } from './files.js';
import { attention, formats } from './formats.js';
import { heads } from './heads.js';
import { integers } from './integers.js';
import { keys } from './keys.js';
import { levels } from './levels.js';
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
  levels,
  heads,
  baseName,
  removedBase,
  baseModules,
  baseShapes,
  baseTask,
  keys,
  formats,
  attention,
  paths,
  adapterRows,
];
