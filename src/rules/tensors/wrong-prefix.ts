import { defineCheck, loadsWrong } from '../../engine/check.js';
import { catalogueOf } from '../../expect/model-class.js';
import { files, index } from '../../facts/basic.js';
import { typeOf } from '../../formats/config.js';
import { tensorNames } from '../../tensors/parameters.js';
import { isTowerName } from '../../tensors/roles.js';
import { sumOf } from '../../util/collections.js';
import { count, shorten } from '../../util/words.js';
import { onlyAmong, renameTensors } from '../renames.js';
import { catalogueDiff, readConfig } from './facts.js';
import { misnamedTensors } from './rules.js';

export const wrongPrefix = defineCheck({
  rule: misnamedTensors,
  what: 'the prefix of tensor names',
  impacts: [loadsWrong('own')],
  needs: { config: readConfig, catalogueDiff, catalogue: catalogueOf, files },
  optional: { index },
  *run(facts) {
    const { config, catalogue, files } = facts;
    const { moves, match, unexpected, isNewer, normalize } = facts.catalogueDiff;
    if (!moves.length) return;
    const { className } = match.expectation;
    const { from = '', to = '' } = moves.toSorted((a, b) => b.tensors.length - a.tensors.length)[0] ?? {};
    const tensors = moves.flatMap((move) => move.tensors);
    const place = (prefix: string): string => (prefix ? `under "${shorten(prefix, 80)}"` : 'at the top level');
    const misplaced = `${count(tensors.length, 'tensor is', 'tensors are')} ${place(from)}, but ${className} looks ${place(to)}, so the loader leaves those weights random`;
    const towers = unexpected.filter(({ name }) => isTowerName(name));
    if (!towers.length || !/language|text|llm/.test(from) || match.expectation.fields.entry?.sections) {
      // Releases add and drop levels within a model, as with `vision_model.`, but leave what wraps it alone.
      const unproven = isNewer && to !== '' && !from.endsWith(`.${to}`);
      // An optional module, such as a pooler, is never missing and yet moves with the rest.
      const moved = tensorNames(
        match.placements.flatMap(({ expectedTensor, stored }) => (expectedTensor ? stored.parameters : [])),
      ).filter((name) => normalize(name) !== name);
      // What stays outside may be the head of a class of the author's own, which the loader then drops.
      const isWhole =
        sumOf(files.shards, ({ header }) => header?.names.length ?? 0) === moved.length && moves.length === 1;
      const title = `move ${count(moved.length, 'tensor')} to where ${className} looks`;
      return yield {
        ...renameTensors(
          facts,
          { title, safety: isWhole && !unproven ? 'safe' : 'unsafe' },
          onlyAmong(moved, normalize),
        ),
        subject: 'prefix',
        unproven,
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
