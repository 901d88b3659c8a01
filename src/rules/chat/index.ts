import { generationFile } from './generation-file.js';
import { generationIds } from './generation-ids.js';
import { generationValues } from './generation-values.js';
import { whisperTables } from './generation-whisper.js';
import { shadowedTemplate } from './shadowed-template.js';
import { stopIds } from './stop-ids.js';
import { templateNames } from './template-names.js';
import { templateRendering } from './template-rendering.js';
import { templateSyntax } from './template-syntax.js';
import { turnEndToken } from './turn-end-token.js';

export const checks = [
  templateSyntax,
  templateRendering,
  shadowedTemplate,
  turnEndToken,
  templateNames,
  generationFile,
  generationValues,
  generationIds,
  whisperTables,
  stopIds,
];
