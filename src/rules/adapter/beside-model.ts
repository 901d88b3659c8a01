import { breaksSomeUses, defineFolderCheck, loadsWrong } from '../../engine/check.js';
import { adapterFact } from '../../facts/adapter.js';
import { folderOf, joinPath, nameOf } from '../../util/paths.js';
import { shorten } from '../../util/words.js';
import { invalidAdapter } from './rules.js';

export const besideModel = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the files beside the adapter',
  impacts: [loadsWrong('transformers')],
  needs: { adapter: adapterFact },
  *run({ adapter: { file, config, weights, fullModel, names } }) {
    const base = config?.base ? shorten(config.base, 80) : 'the base model, which is not named,';
    if (fullModel) {
      yield {
        subject: 'full model',
        unproven: true,
        impacts: [
          loadsWrong('transformers', { before: '5.0', does: `loads ${base} in place of these weights` }),
          loadsWrong('transformers', {
            since: '5.0',
            does: 'applies the adapter on top of these weights, even if it is merged',
          }),
        ],
        message: `an adapter lies beside ${nameOf(fullModel)} and is picked up wherever peft is installed`,
        help: 'delete the adapter’s files if the model is merged, or move them to a folder of their own',
        at: { file: file.path },
        // An adapter's users take the tokenizer of its base.
        explains: [{ about: 'preprocessor' }],
      };
    } else if (weights && names.includes('config.json')) {
      yield {
        subject: 'config.json',
        impacts: [
          breaksSomeUses('transformers', {
            since: '5.0',
            does: 'looks for full weights in a local copy of this folder, and its Auto classes fail; peft loads it',
          }),
        ],
        message: 'config.json lies beside the adapter',
        help: 'load the adapter through peft, or keep it and config.json in separate folders',
        at: { file: joinPath(folderOf(file.path), 'config.json') },
      };
    }
  },
});
