import { breaksSomeUses, defineFolderCheck, fails, loadsWrong } from '../../engine/check.js';
import { chat, generation } from '../../facts/generation.js';
import { isUnread } from '../../facts/unread.js';
import { jsonOutcomes } from '../small-files.js';
import { missingStop } from './missing-stop.js';
import { invalidGenerationConfig } from './rules.js';

/** The loader ignores a file that is not JSON, which matters most when it alone had the stop id. */
export const generationFile = defineFolderCheck({
  rule: invalidGenerationConfig,
  what: 'the generation config',
  impacts: [fails('transformers')],
  needs: { generation },
  optional: { chat },
  *run({ checkpoint, generation: { file }, chat }) {
    const outcomes = jsonOutcomes(file, checkpoint, 'the generation config');
    if (!file.json?.problems.length) return yield* outcomes;
    const end = chat && missingStop(chat);
    const effect = end ? `, which does not stop generation when ${end.claim}` : '';
    for (const outcome of outcomes) {
      yield isUnread(outcome)
        ? outcome
        : {
            ...outcome,
            message: `${outcome.message}; the loader silently takes config.json in its place${effect}`,
            impacts: [(end ? loadsWrong : breaksSomeUses)('transformers')],
            stage: 'files',
            explains: end && [{ about: 'tokens' }],
          };
    }
  },
});
