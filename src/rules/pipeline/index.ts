import { diffusersFields } from '../config/diffusers.js';
import { partRows } from '../tokenizer/part-rows.js';
import { defaultPrompt } from './default-prompt.js';
import { embedderWidths } from './embedder-widths.js';
import { maxSeqLength } from './max-seq-length.js';
import { missingIndex } from './missing-index.js';
import { modelIndex } from './model-index.js';
import { moduleFiles } from './module-files.js';
import { moduleList } from './module-list.js';
import { moduleOrder } from './module-order.js';
import { moduleSettings } from './module-settings.js';
import { moduleTypes } from './module-types.js';
import { olderArguments, olderModelArguments } from './older-arguments.js';
import { olderClasses, olderModelClass } from './older-classes.js';
import { olderModules } from './older-modules.js';
import { olderPartTokenizers } from './older-tokenizers.js';
import { partWidths } from './part-widths.js';
import { parts } from './parts.js';
import { promptLength } from './prompt-length.js';
import { routes } from './routes.js';
import { variants } from './variants.js';

export const checks = [
  moduleList,
  defaultPrompt,
  moduleTypes,
  moduleOrder,
  routes,
  moduleFiles,
  moduleSettings,
  embedderWidths,
  maxSeqLength,
  missingIndex,
  modelIndex,
  parts,
  variants,
  partWidths,
  promptLength,
  olderClasses,
  olderModelClass,
  olderArguments,
  olderModelArguments,
  olderPartTokenizers,
  olderModules,
  partRows,
  diffusersFields,
];
