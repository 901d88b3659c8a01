import { defineCheck, fails } from '../../engine/check.js';
import { files, index } from '../../facts/basic.js';
import { tensorNames } from '../../tensors/parameters.js';
import { ADVISORY_BEFORE_5 } from '../older.js';
import { onlyAmong, renameTensors } from '../renames.js';
import { catalogueDiff } from './facts.js';
import { misnamedTensors } from './rules.js';

export const bareBackbone = defineCheck({
  rule: misnamedTensors,
  what: 'the prefix of the backbone',
  impacts: [fails('transformers', { ...ADVISORY_BEFORE_5, does: 'refuses it' })],
  needs: { catalogueDiff, files },
  optional: { index },
  *run(facts) {
    const { placements, expectation } = facts.catalogueDiff.match;
    const bare = placements.filter(
      ({ stored, expectedTensor, destination }) =>
        destination.prefix === 'added' && expectedTensor?.name === expectation.prefix + stored.name,
    );
    const head = placements.find(
      ({ expectedTensor, stored }) => expectedTensor?.name === 'lm_head.weight' && stored.name === expectedTensor.name,
    );
    if (!head || bare.length * 2 < placements.length || expectation.fields.entry?.sections) return;
    const nameOf = onlyAmong(
      tensorNames(bare.flatMap(({ stored }) => stored.parameters)),
      (name) => expectation.prefix + name,
    );
    yield {
      ...renameTensors(
        facts,
        { title: `put "${expectation.prefix}" before the backbone's names`, safety: 'safe', isForAnyTarget: true },
        nameOf,
      ),
      subject: 'bare',
      message: `the backbone has no "${expectation.prefix}" prefix, yet lm_head is stored`,
      help: `put "${expectation.prefix}" before every name but the head's`,
      tensors: [head.stored.name],
    };
  },
});
