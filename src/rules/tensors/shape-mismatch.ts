import { groupBy, unique } from '../../base/collections.js';
import { nameList } from '../../base/ranges.js';
import { count, digits, list, shapeText } from '../../base/words.js';
import { familyOf, unknownFamily } from '../../expect/family.js';
import { findMisfits, type Misfit } from '../../expect/misfits.js';
import type { Config } from '../../folder/facts.js';
import { fieldText } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { parameterName, tensorNames } from '../../tensors/parameters.js';
import { defineRule, type Problem } from '../rule.js';

const GATHER = 'gather the weights before saving; with DeepSpeed ZeRO-3, set stage3_gather_16bit_weights_on_model_save';

function causeOf({ parameter, actual, expected, sizes }: Misfit): 'empty' | 'flattened' | 'config' | 'siblings' {
  if (actual.includes(0)) return 'empty';
  if (!parameter.scheme && actual.length === 1 && expected.length > 1) return 'flattened';
  return sizes.length ? 'config' : 'siblings';
}

/** The surest misfit of a cause speaks for them all. */
function problemOf(misfits: readonly [Misfit, ...Misfit[]], config?: Config): Problem {
  const first = misfits.find(({ isCertain }) => isCertain) ?? misfits[0];
  const { parameter, actual, expected, sizes, isCertain } = first;
  const cause = causeOf(first);
  const parameters = misfits.map((misfit) => misfit.parameter);
  const fields = cause === 'config' ? sizes.flatMap((size) => size.fields) : [];
  const [field] = fields;
  const wanted = `[${expected.map((size) => size ?? '?').join(', ')}]`;
  const stored =
    actual.length < expected.length && parameter.scheme ? `${digits(actual[0] ?? 0)} values` : shapeText(actual);
  const { is, help } = {
    empty: { is: `is empty, ${stored} in place of ${wanted}`, help: GATHER },
    flattened: {
      is: `is flattened, ${stored} in place of ${wanted}`,
      help: 'save the full state dict, not the flat parameters of FSDP',
    },
    siblings: { is: `is ${stored} in place of ${wanted}`, help: 'restore the tensor from the source model' },
    config: {
      is: `is ${stored}, but the config makes it ${wanted} (${list(unique(fields.map(fieldText)))})`,
      help: 'correct the config, or restore the tensors that go with it',
    },
  }[cause];
  const others = parameters.filter((other) => other !== parameter).map(parameterName);
  const isConfigAtFault = config && field && misfits.length >= parameter.series.parameters.length;
  return {
    subject: cause,
    severity: isCertain ? undefined : 'warning',
    message: `${parameterName(parameter)} ${is}, so loading ${isCertain ? 'fails' : 'may fail'}${others.length ? `; likewise ${nameList(others, 2)}` : ''}`,
    help,
    at: isConfigAtFault ? { file: config.path, key: field.key } : { tensor: tensorNames([parameter])[0] ?? '' },
    tensors: tensorNames(parameters),
  };
}

/** With no shape to go by, as in an adapter: sound models have a few empty tensors, never most. */
function* hollowProblems({ byName }: Tensors): Iterable<Problem> {
  const empty: string[] = [];
  for (const { name, layout } of byName.values()) if (layout?.shape.includes(0)) empty.push(name);
  if (empty.length * 4 < byName.size) return;
  const state = byName.size
    ? `${digits(empty.length)} of ${count(byName.size, 'tensor')} hold no data`
    : 'there is no tensor at all';
  yield {
    subject: 'empty',
    severity: empty.length === byName.size ? undefined : 'warning',
    message: `${state}, so the weights were not saved`,
    help: GATHER,
    tensors: empty,
  };
}

export const shapeMismatch = defineRule({
  id: 'shape-mismatch',
  severity: 'error',
  needs: ['tensors', 'headers'],
  stage: 'shapes',
  about: 'shape',
  docs: {
    summary: 'A tensor has another shape than the config or its sibling layers give it.',
    why: 'The loader builds each tensor from the config, and fails with a size mismatch when the stored one differs.',
    reports: [
      'For a known family: any shape against the vocabulary, hidden, intermediate, head and expert sizes, also through packing.',
      'Empty and flattened tensors, as ZeRO-3 and FSDP leave them, where the config or a sibling gives the real shape.',
      'As warnings, for other families: the embedding and a few usual modules against the config, and one layer against all the others.',
    ],
    allows: ['Empty tensors that nothing gives a shape, which sound models have.', 'Mixed dtypes.'],
  },
  *check(facts) {
    const { tensors, config } = facts;
    const byCause = groupBy(findMisfits(facts, tensors), causeOf);
    for (const misfits of byCause.values()) yield problemOf(misfits, config);
    if (!byCause.has('empty')) yield* hollowProblems(tensors);
    if (config && !familyOf(facts)) yield { skipped: unknownFamily(config) };
  },
});
