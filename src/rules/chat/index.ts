import { generationFile } from './generation-file.js';
import { generationValues } from './generation-values.js';
import { olderTemplateFiles } from './older-files.js';
import { stopIds } from './stop-ids.js';
import { templateNames } from './template-names.js';
import { templateSyntax } from './template-syntax.js';
import { turnEndToken } from './turn-end-token.js';

export const checks = [
  templateSyntax,
  turnEndToken,
  templateNames,
  generationFile,
  generationValues,
  stopIds,
  olderTemplateFiles,
];
