import type { Rule } from '../../engine/check.js';

export const quantConfigMismatch: Rule = {
  id: 'quant-config-mismatch',
  severity: 'error',
  stage: 'names',
  about: 'quantization',
};

export const incompleteQuantGroup: Rule = {
  id: 'incomplete-quant-group',
  severity: 'error',
  stage: 'structure',
  about: 'missing',
};
