import { defineCheck } from '../../engine/check.js';
import { converted } from '../../expect/convert/converted.js';
import { serverStops } from '../../expect/gguf/server.js';
import { chatTemplates, isEmbedder, templateTokens } from '../../facts/chat-templates.js';
import { placeOf, storedUse } from '../chat/template-problems.js';
import { stoppedServer } from '../gguf/shared.js';
import { convertCheck } from './facts.js';

export const templateInServer = defineCheck({
  ...convertCheck,
  what: 'the chat template in llama-server',
  needs: { converted, chatTemplates, templateTokens, isEmbedder },
  *run({ chatTemplates, templateTokens, isEmbedder }) {
    const stored = chatTemplates.find(({ name }) => name === 'default');
    if (!stored?.template || isEmbedder) return;
    const stops = serverStops(stored.template, templateTokens.special);
    if (!stops.length) return;
    yield {
      subject: 'llama-server template',
      ...stoppedServer(storedUse(stored).label, stops),
      help: 'write that part another way before you convert',
      at: placeOf(stored, stops[0]?.offset),
    };
  },
});
