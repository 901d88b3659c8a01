import { breaksSomeUses, defineFolderCheck, type Fix, loadsWrong, unsafeFix } from '../../engine/check.js';
import { isEmbedder } from '../../facts/chat-templates.js';
import { embeddingRows } from '../../facts/embedding-rows.js';
import { chat, generation } from '../../facts/generation.js';
import { count, list } from '../../util/words.js';
import { setTo } from '../edits.js';
import { missingStop, missingStopProblem } from './missing-stop.js';
import { invalidGenerationConfig } from './rules.js';

export const stopIds = defineFolderCheck({
  rule: invalidGenerationConfig,
  what: 'the stop ids',
  impacts: [loadsWrong('transformers')],
  needs: { generation, chat, isEmbedder },
  optional: { rows: embeddingRows },
  *run({ generation: { stop, hasCode, isCausal }, chat, rows, isEmbedder }) {
    // A model's own code often passes the stop ids itself.
    if (!stop || isEmbedder || (hasCode && !stop.ids.length)) return;
    const { ids, value, name, file, key } = stop;
    const common = { about: 'tokens', at: { file, key, on: 'value' } } as const;
    const field = `eos_token_id in ${name}`;
    const end = missingStop(chat);
    // The model cannot write a token that has no row.
    const stopAt = (kept: readonly number[]): Fix | undefined =>
      end && end.id < (rows?.count ?? Infinity) && [value ?? []].flat().length === ids.length
        ? setTo(unsafeFix, { path: file }, key, kept.length ? [...kept, end.id] : end.id)
        : undefined;
    if (rows && ids.length && ids.every((id) => id >= rows.count)) {
      yield {
        ...common,
        subject: 'end',
        unproven: rows.isDoubtful || !(end || chat.special.has('eos_token')),
        message: `eos_token_id is ${list(ids.map(String))}, but the model has ${count(rows.count, 'token')} (${rows.source}), so generation never stops`,
        help: end
          ? `set ${field} to ${end.id}`
          : 'set it to the id with which the model ends a text, or resize the embedding',
        fix: stopAt([]),
      };
    } else if ((isCausal || chat.template) && (ids.length || [value ?? []].flat().length === 0)) {
      const problem = missingStopProblem(chat, field);
      // Base models often stop elsewhere than their template does, but a chat model with no stop id never stops.
      const effect = !ids.length && chat.template && isCausal ? loadsWrong : breaksSomeUses;
      if (problem) yield { ...problem, ...common, impacts: [effect('transformers')], fix: stopAt(ids) };
    }
  },
});
