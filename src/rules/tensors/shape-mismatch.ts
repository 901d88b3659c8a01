import type { Problem } from '../../engine/problem.js';
import { type Comparison, comparisonOf, openShapes } from '../../expect/compare.js';
import type { Mismatch } from '../../expect/comparison.js';
import type { Config } from '../../facts/checkpoint.js';
import { asObject } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { parameterName } from '../../tensors/parameters.js';
import { groupBy, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count, digits, list, shapeText } from '../../util/words.js';
import { GATHER } from '../advice.js';
import { legacyCheck } from '../legacy.js';
import { shapeMismatch } from './rules.js';
import { causeAdvice, causeLine, causeText, effectsOf, settingLine, settingText, unknownSkips } from './wording.js';

function kindOf({ parameter, actual, expected, settings }: Mismatch): 'empty' | 'flattened' | 'config' | 'siblings' {
  if (actual.includes(0)) return 'empty';
  if (!parameter.scheme && actual.length === 1 && expected.length > 1) return 'flattened';
  return settings.length ? 'config' : 'siblings';
}

/** The surest misfit of a kind speaks for them all. */
function problemOf(mismatches: readonly [Mismatch, ...Mismatch[]], comparison: Comparison, config?: Config): Problem {
  const first = mismatches.find(({ isCertain }) => isCertain) ?? mismatches[0];
  const { parameter, actual, expected, settings, isCertain, cause } = first;
  const kind = kindOf(first);
  const [setting] = kind === 'config' ? settings : [];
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
      is: `is ${stored}, but the config makes it ${wanted} (${list(unique(settings.map(settingText)))})`,
      help: 'correct the config, or restore the tensors that go with it',
    },
  }[kind];
  const others = mismatches.filter((other) => other !== first).map((other) => parameterName(other.parameter));
  const effect = `so loading ${isCertain ? 'fails' : 'may fail'}${others.length ? `; likewise ${nameList(others, 2)}` : ''}`;
  const isConfigAtFault = config && setting && mismatches.length >= parameter.series.parameters.length;
  const problem: Problem = {
    subject: kind,
    severity: isCertain ? undefined : 'warning',
    message: `${parameterName(parameter)} ${is}, ${effect}`,
    help,
    at: isConfigAtFault ? settingLine(config, setting) : { tensor: first.tensors[0] ?? '' },
    tensors: mismatches.flatMap(({ tensors }) => tensors),
  };
  if (
    config &&
    Object.keys(asObject(config.value.pruned_heads) ?? {}).length &&
    /att(n|ention)\./.test(parameterName(parameter))
  ) {
    return {
      ...problem,
      message: `transformers 5 no longer applies pruned_heads: ${parameterName(parameter)} is ${stored} in place of ${wanted}, ${effect}`,
      help: 'require transformers 4, or publish the model with all its heads',
      at: { file: config.path, key: ['pruned_heads'] },
    };
  }
  if (!cause || !config) return problem;
  return {
    ...problem,
    message: `${causeText(config, cause)}: ${parameterName(parameter)} is ${stored} in place of ${wanted}, ${effect}`,
    help: `${causeAdvice(config, cause)}, or restore the tensors that go with this config`,
    at: causeLine(config, cause),
    explains: effectsOf(comparison, cause),
  };
}

/** With no shape to go by, as in an adapter: sound models have a few empty tensors, never most. */
function* emptyProblems({ byName }: Tensors): Iterable<Problem> {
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
    explains: byName.size ? [] : [{ about: 'shape' }],
  };
}

export const shapeMismatchCheck = legacyCheck({
  rule: shapeMismatch,
  needs: ['tensors', 'headers'],
  asks: { comparison: comparisonOf },
  *check({ tensors, config, comparison }) {
    if (!comparison) return;
    const { mismatches, catalogueDiff, basis } = comparison;
    for (const group of groupBy(mismatches, (mismatch) => mismatch.cause ?? kindOf(mismatch)).values())
      yield problemOf(group, comparison, config);
    if (!mismatches.some((mismatch) => kindOf(mismatch) === 'empty')) yield* emptyProblems(tensors);
    yield* unknownSkips(comparison, config);
    const open = catalogueDiff && basis === 'catalogue' ? openShapes(catalogueDiff.match).map(parameterName) : [];
    if (open.length)
      yield { unread: `some dimensions of ${nameList(open, 2)}: the catalogue does not know them under this config` };
  },
});
