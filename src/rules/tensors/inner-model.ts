import { defineCheck, loadsWrong } from '../../engine/check.js';
import { SKIPS_INNER_MODEL } from '../../expect/conversions.js';
import { files, index } from '../../facts/basic.js';
import { tensorNames } from '../../tensors/parameters.js';
import { count } from '../../util/words.js';
import { onlyAmong, renameTensors } from '../renames.js';
import { catalogueDiff } from './facts.js';
import { misnamedTensors } from './rules.js';

/** Not `language_model.model.model.`, which older releases write and read for audio models. */
const PREFIX = 'model.language_model.model.';

export const innerModel = defineCheck({
  rule: misnamedTensors,
  what: 'a spare level in the language model’s names',
  impacts: [loadsWrong('transformers', { before: SKIPS_INNER_MODEL, does: 'leaves those weights random' })],
  needs: { catalogueDiff, files },
  optional: { index },
  *run(facts) {
    const { match } = facts.catalogueDiff;
    const parameters = match.placements.flatMap(({ stored, destination, expectedTensor }) =>
      expectedTensor && destination.skipsInnerModel && stored.name.startsWith(PREFIX) ? stored.parameters : [],
    );
    if (!parameters.length) return;
    const tensors = tensorNames(parameters);
    const nameOf = onlyAmong(tensors, (name) => name.replace(PREFIX, 'model.language_model.'));
    yield {
      ...renameTensors(facts, { title: 'take the spare "model." out of tensor names', safety: 'safe' }, nameOf),
      subject: 'inner model',
      message: `${count(tensors.length, 'tensor is', 'tensors are')} under "${PREFIX}", with a "model." too many`,
      help: 'rename them to start with "model.language_model."',
      tensors,
    };
  },
});
