import { type Outcome, oncePerFolder } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import { chatTemplates, defaultTemplate } from '../../facts/chat-templates.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type EmbeddingRows, embeddingRows } from '../../facts/embedding-rows.js';
import { type Generation, generation, type StopIds } from '../../facts/generation.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { hasRemoteCode } from '../../formats/config.js';
import { count, list } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { jsonOutcomes } from '../small-files.js';
import { valueProblems } from './generation-values.js';
import { invalidGenerationConfig } from './rules.js';
import { type Chat, stopProblems, unheededEnd } from './stop-problems.js';

/** The loader passes over a file that is not JSON, which matters most when it alone had the stop id. */
function* fileProblems({ file }: Generation, checkpoint: Checkpoint, chat?: Chat): Iterable<Outcome> {
  const lost = chat && unheededEnd(chat);
  for (const outcome of jsonOutcomes(file, checkpoint, 'the generation config')) {
    if ('unread' in outcome || !file.json?.problems.length) yield outcome;
    else {
      const effect = lost ? `, which does not stop generation when ${lost.claim}` : '';
      const message = `${outcome.message}; the loader silently takes config.json in its place${effect}`;
      const explains = lost ? [{ about: 'tokens' } as const] : [];
      yield { ...outcome, message, severity: lost ? 'error' : 'warning', stage: 'files', explains };
    }
  }
}

function* stopIdProblems(stop: StopIds, chat: Chat, isCausal: boolean, rows?: EmbeddingRows): Iterable<Problem> {
  const { ids, value, name, file, key } = stop;
  const at = { file, key, on: 'value' } as const;
  const field = `eos_token_id in ${name}`;
  const end = unheededEnd(chat);
  if (rows && ids.length && ids.every((id) => id >= rows.count)) {
    yield {
      subject: 'end',
      about: 'tokens',
      severity: rows.isDoubtful || !(end || chat.special.has('eos_token')) ? 'warning' : 'error',
      message: `eos_token_id is ${list(ids.map(String))}, but the model has ${count(rows.count, 'token')} (${rows.source}), so generation never stops`,
      help: end
        ? `set ${field} to ${end.id}`
        : 'set it to the id with which the model ends a text, or resize the embedding',
      at,
    };
  } else if ((isCausal || chat.template) && (ids.length || [value ?? []].flat().length === 0)) {
    // With no stop id at all, a plain chat model has no innocent reading.
    const severity = !ids.length && chat.template && isCausal ? 'error' : 'warning';
    for (const problem of stopProblems(chat, field, at)) yield { ...problem, severity, about: 'tokens' };
  }
}

export const invalidGenerationConfigCheck = legacyCheck({
  rule: invalidGenerationConfig,
  needs: [],
  asks: { generation, tokenizer, chatTemplates, embeddingRows },
  appliesTo: oncePerFolder,
  *check({ checkpoint, config, generation, tokenizer, chatTemplates, embeddingRows }) {
    if (!generation || !config) return;
    const { file, settings, stop, isCausal } = generation;
    const chat = tokenizer && stop && { ...tokenizer, template: defaultTemplate(chatTemplates), stopIds: stop.ids };
    yield* fileProblems(generation, checkpoint, chat);
    const hasCode = hasRemoteCode(config);
    if (settings) yield* valueProblems(settings, file, hasCode);
    // A model's own code often passes the stop ids itself.
    if (!chat || (hasCode && !stop.ids.length)) return;
    yield* stopIdProblems(stop, chat, isCausal, embeddingRows);
  },
});
