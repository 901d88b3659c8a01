import { defineCheck, fails } from '../../engine/check.js';
import { headers, tensors } from '../../facts/basic.js';
import { count, digits } from '../../util/words.js';
import { GATHER } from '../advice.js';
import { comparison } from './facts.js';
import { shapeMismatch } from './rules.js';

/** With no shape to go by, as in an adapter: sound models have a few empty tensors, never most. */
export const emptyTensors = defineCheck({
  rule: shapeMismatch,
  what: 'empty tensors',
  impacts: [fails('any')],
  needs: { tensors, headers, comparison },
  *run({ tensors: { byName }, comparison }) {
    if (comparison.mismatches.some(({ actual }) => actual.includes(0))) return;
    const empty: string[] = [];
    for (const { name, layout } of byName.values()) if (layout?.shape.includes(0)) empty.push(name);
    if (empty.length * 4 < byName.size) return;
    const state = byName.size
      ? `${digits(empty.length)} of ${count(byName.size, 'tensor')} hold no data`
      : 'there is no tensor at all';
    yield {
      subject: 'empty',
      unproven: empty.length < byName.size,
      message: `${state}, so the weights were not saved`,
      help: GATHER,
      tensors: empty,
      explains: byName.size ? [] : [{ about: 'shape' }],
    };
  },
});
