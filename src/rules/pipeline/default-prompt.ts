import { defineFolderCheck, valueAt } from '../../engine/check.js';
import { asObject, objectIn } from '../../formats/json/json.js';
import { list, quoted } from '../../util/words.js';
import { typoFix } from '../edits.js';
import { jsonOutcomes } from '../small-files.js';
import { embedderCheck } from './embedder.js';

/** The library has these two prompts without being given them. */
const BUILT_IN_PROMPTS = ['query', 'document'];

export const defaultPrompt = defineFolderCheck({
  ...embedderCheck,
  what: 'the embedder’s prompts',
  *run({ checkpoint, embedder: { settings } }) {
    yield* jsonOutcomes(settings, checkpoint, 'the embedder’s prompts');
    const { prompts, default_prompt_name: name } = objectIn(settings) ?? {};
    const known = Object.keys(asObject(prompts) ?? {});
    if (typeof name !== 'string' || [...known, ...BUILT_IN_PROMPTS].includes(name)) return;
    yield {
      subject: 'default_prompt_name',
      message: `default_prompt_name is ${quoted(name)}, which is not among the prompts, so loading fails`,
      help: `set it to null${known.length ? ` or to one of ${list(known.map(quoted))}` : ''}, or add the prompt`,
      fix: typoFix(settings, ['default_prompt_name'], name, known),
      at: valueAt(settings, 'default_prompt_name'),
    };
  },
});
