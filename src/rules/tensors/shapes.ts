import { defineCheck, fails, type Problem } from '../../engine/check.js';
import { openShapes } from '../../expect/compare.js';
import type { Mismatch } from '../../expect/comparison.js';
import { config, headers, tensors } from '../../facts/basic.js';
import { asObject } from '../../formats/json/json.js';
import { parameterName } from '../../tensors/parameters.js';
import { groupBy, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { digits, list, shapeText } from '../../util/words.js';
import { GATHER } from '../advice.js';
import { causeFix } from './cause-fix.js';
import { type Compared, comparison, type Group } from './facts.js';
import { shapeMismatch } from './rules.js';
import {
  causeAdvice,
  causeLine,
  causeSubject,
  causeText,
  effectsOf,
  settingLine,
  settingText,
  unknownSkips,
} from './wording.js';

function kindOf({ parameter, actual, expected, settings }: Mismatch): 'empty' | 'flattened' | 'config' | 'siblings' {
  if (actual.includes(0)) return 'empty';
  if (!parameter.scheme && actual.length === 1 && expected.length > 1) return 'flattened';
  return settings.length ? 'config' : 'siblings';
}

/** One problem for a group, worded from its most certain mismatch. */
function problemOf(mismatches: Group<Mismatch>, { checkpoint, comparison, config }: Compared): Problem {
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
  const likewise = others.length ? `likewise ${nameList(others, 2)}` : '';
  const effect = `so loading ${isCertain ? 'fails' : 'may fail'}${likewise && `; ${likewise}`}`;
  const isConfigWrong = config && setting && mismatches.length >= parameter.series.parameters.length;
  const problem: Problem = {
    subject: cause ? causeSubject(cause) : kind,
    impacts: kind === 'empty' || kind === 'flattened' ? [fails('any')] : undefined,
    unproven: !isCertain,
    message: `${parameterName(parameter)} ${is}, ${effect}`,
    help,
    at: isConfigWrong ? settingLine(config, setting) : { tensor: first.tensors[0] ?? '' },
    tensors: mismatches.flatMap(({ tensors }) => tensors),
  };
  if (
    config &&
    checkpoint.loader === 'transformers' &&
    Object.keys(asObject(config.value.pruned_heads) ?? {}).length &&
    /att(n|ention)\./.test(parameterName(parameter))
  ) {
    return {
      ...problem,
      impacts: [fails('transformers', { since: '5.0', does: 'fails: it no longer applies pruned_heads' })],
      message: `heads were pruned: ${parameterName(parameter)} is ${stored} in place of ${wanted}${likewise && ` (${likewise})`}`,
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
    fix: causeFix(config, cause),
    explains: effectsOf(comparison, cause),
  };
}

export const shapes = defineCheck({
  rule: shapeMismatch,
  what: 'the shapes of tensors',
  impacts: [fails('own')],
  optional: { config },
  needs: { tensors, headers, comparison },
  *run(known) {
    const { comparison, config } = known;
    const { mismatches, catalogueDiff, basis } = comparison;
    // One rank of FSDP holds its own piece of a parameter flat, and nothing of the others.
    const flattened = mismatches.filter((mismatch) => !mismatch.cause && kindOf(mismatch) === 'flattened');
    const causeOf = (mismatch: Mismatch) =>
      mismatch.cause ?? (flattened.length && kindOf(mismatch) === 'empty' ? 'flattened' : kindOf(mismatch));
    for (const group of groupBy(unique([...flattened, ...mismatches]), causeOf).values()) yield problemOf(group, known);
    yield* unknownSkips(comparison, config);
    const open = catalogueDiff && basis === 'catalogue' ? openShapes(catalogueDiff.match).map(parameterName) : [];
    if (open.length)
      yield {
        what: `some dimensions of ${nameList(open, 2)}`,
        unread: 'the catalogue does not know them under this config',
      };
  },
});
