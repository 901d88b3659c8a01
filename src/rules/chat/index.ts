import { invalidChatTemplateCheck } from './invalid-chat-template.js';
import { invalidGenerationConfigCheck } from './invalid-generation-config.js';

export const checks = [invalidChatTemplateCheck, invalidGenerationConfigCheck];
