import { defaultPrompt } from './default-prompt.js';
import { embedderWidths } from './embedder-widths.js';
import { maxSeqLength } from './max-seq-length.js';
import { missingIndex } from './missing-index.js';
import { modelIndex } from './model-index.js';
import { moduleFiles } from './module-files.js';
import { moduleList } from './module-list.js';
import { partWidths } from './part-widths.js';
import { parts } from './parts.js';
import { promptLength } from './prompt-length.js';
import { variants } from './variants.js';

export const checks = [
  moduleList,
  defaultPrompt,
  moduleFiles,
  embedderWidths,
  maxSeqLength,
  missingIndex,
  modelIndex,
  parts,
  variants,
  partWidths,
  promptLength,
];
