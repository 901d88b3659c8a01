import { defineCheck, fails } from '../../engine/check.js';
import { sumOf } from '../../util/collections.js';
import { ADVISORY_BEFORE_5 } from '../config/older.js';
import { catalogueDiff } from './facts.js';
import { misnamedTensors } from './rules.js';

export const bareBackbone = defineCheck({
  rule: misnamedTensors,
  what: 'the prefix of the backbone',
  impacts: [fails('transformers', { ...ADVISORY_BEFORE_5, does: 'refuses it' })],
  needs: { catalogueDiff },
  *run({ catalogueDiff: { match } }) {
    const { placements, expectation } = match;
    const bare = sumOf(placements, ({ stored, expectedTensor, destination }) =>
      Number(destination.prefix === 'added' && expectedTensor?.name === expectation.prefix + stored.name),
    );
    const head = placements.find(
      ({ expectedTensor, stored }) => expectedTensor?.name === 'lm_head.weight' && stored.name === expectedTensor.name,
    );
    if (!head || bare * 2 < placements.length || expectation.fields.entry?.sections) return;
    yield {
      subject: 'bare',
      message: `the backbone has no "${expectation.prefix}" prefix, yet lm_head is stored`,
      help: `put "${expectation.prefix}" before every name but the head's`,
      tensors: [head.stored.name],
    };
  },
});
