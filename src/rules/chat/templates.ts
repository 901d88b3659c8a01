import { shadowedTemplate } from './shadowed-template.js';
import { templateNames } from './template-names.js';
import { templateRendering } from './template-rendering.js';
import { templateSyntax } from './template-syntax.js';
import { turnEndToken } from './turn-end-token.js';

export const checks = [templateSyntax, templateRendering, shadowedTemplate, turnEndToken, templateNames];
