import { defineCheck, loadsWrong } from '../../engine/check.js';
import { catalogueOf } from '../../expect/model-class.js';
import { typeOf } from '../../formats/config.js';
import { isTowerName } from '../../tensors/roles.js';
import { count, shorten } from '../../util/words.js';
import { catalogueDiff, readConfig } from './facts.js';
import { misnamedTensors } from './rules.js';

export const wrongPrefix = defineCheck({
  rule: misnamedTensors,
  what: 'the prefix of tensor names',
  impacts: [loadsWrong('own')],
  needs: { config: readConfig, catalogueDiff, catalogue: catalogueOf },
  *run({ config, catalogue, catalogueDiff: { moves, match, unexpected, isNewer } }) {
    if (!moves.length) return;
    const { className } = match.expectation;
    const { from = '', to = '' } = moves.toSorted((a, b) => b.tensors.length - a.tensors.length)[0] ?? {};
    const tensors = moves.flatMap((move) => move.tensors);
    const place = (prefix: string): string => (prefix ? `under "${shorten(prefix, 80)}"` : 'at the top level');
    const misplaced = `${count(tensors.length, 'tensor is', 'tensors are')} ${place(from)}, but ${className} looks ${place(to)}, so the loader leaves those weights random`;
    const towers = unexpected.filter(({ name }) => isTowerName(name));
    if (!towers.length || !/language|text|llm/.test(from) || match.expectation.fields.entry?.sections) {
      return yield {
        subject: 'prefix',
        // Releases add and drop levels within a model, as with `vision_model.`, but leave what wraps it alone.
        unproven: isNewer && to !== '' && !from.endsWith(`.${to}`),
        message: misplaced,
        help: 'rename the tensors, or save the inner model and not what wraps it',
        tensors,
        explains: [{ about: 'unexpected', tensors }],
      };
    }
    const type = typeOf(config);
    const [whole] = catalogue
      .search([`"${type}"`, '"text_config"'])
      .filter(({ sections }) => sections?.text_config?.type === type)
      .sort((a, b) => Number(type.startsWith(b.type)) - Number(type.startsWith(a.type)));
    yield {
      subject: 'prefix',
      message: `model_type is ${type}, a text model, but the weights are a multimodal one's: ${misplaced}`,
      help: `restore the whole model's config${whole && type.startsWith(whole.type) ? ` (model_type "${whole.type}")` : ''}, or save the language model alone`,
      at: { file: config.path, key: ['model_type'] },
      tensors,
      explains: [
        { about: 'unexpected', tensors: [...tensors, ...unexpected.flatMap((difference) => difference.tensors)] },
      ],
    };
  },
});
