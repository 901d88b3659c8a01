import type { Rule } from '../../engine/check.js';

export const invalidChatTemplate: Rule = { id: 'invalid-chat-template', severity: 'error' };

export const invalidGenerationConfig: Rule = { id: 'invalid-generation-config', severity: 'error', stage: 'values' };
