import type { Outcome } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import type { Severity } from '../../engine/report.js';
import type { Config } from '../../facts/checkpoint.js';
import { hasRemoteCode } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { memberName, moduleName, tensorNames } from '../../tensors/parameters.js';
import { draftTest, floatModules, notExcluded } from '../../tensors/quant/floats.js';
import { type Gap, incompleteGroups } from '../../tensors/quant/gaps.js';
import type { Scheme } from '../../tensors/quant/types.js';
import { groupBy } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, list } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { incompleteQuantGroup } from './rules.js';
import { undecidedSkip, unknownFormSkip } from './skips.js';

const spoken = (members: readonly string[]): string =>
  list(
    members.map((member) => member || 'weight'),
    5,
  );

function problemOf(
  gaps: readonly [Gap, ...Gap[]],
  { quantization }: Tensors,
  severity?: Severity,
  orElse = '',
): Problem {
  const [{ scheme, missing, because }] = gaps;
  const parameters = gaps.flatMap((gap) => gap.parameters);
  const modules = nameList(parameters.map(moduleName), 2);
  const inUse = [...missing, ...Object.keys(gaps[0].parameters[0]?.members ?? {})];
  const needed = scheme.required.map((names) => inUse.find((name) => [names].flat().includes(name)) ?? String(names));
  const reasons = {
    scheme: `${scheme.label} needs ${spoken(needed)}`,
    config: `${nameOf(quantization?.file ?? '')} calls for ${agree(missing.length, 'it', 'them')}`,
    partner: `${scheme.label} needs ${agree(missing.length, 'it', 'them')} beside the other members`,
    siblings: `the other ${scheme.label} modules have ${agree(missing.length, 'it', 'them')}`,
  };
  const subject = parameters.length > 1 ? `${count(parameters.length, 'module')} have` : `${modules} has`;
  return {
    subject: `${scheme.id} ${missing}`,
    severity,
    message: `${subject} no ${spoken(missing)}${parameters.length > 1 ? `: ${modules}` : ''}; ${reasons[because]}`,
    help: `export again, since the weights cannot be dequantized as they are${orElse}`,
    at: { tensor: tensorNames(parameters.slice(0, 1))[0] ?? '' },
    tensors: parameters.flatMap((parameter) => missing.map((member) => memberName(parameter, member))),
    explains: [{ about: 'size' }],
  };
}

/** Behind pointers, a weight that lost its only scale looks the same as one that was left in float. */
function* bareWeights(tensors: Tensors, config?: Config): Iterable<Outcome> {
  const { quantization } = tensors;
  const suspects = floatModules(tensors).filter(({ lostCompanion }) => lostCompanion);
  if (!suspects.length) return;
  const { remaining: bare, undecided } = notExcluded(suspects, quantization?.exclusions);
  if (undecided) yield undecidedSkip(undecided);
  const field = quantization?.exclusions?.field;
  for (const [companion = '', modules] of groupBy(bare, ({ lostCompanion }) => lostCompanion)) {
    const [{ like }] = modules;
    const parameters = modules.map(({ parameter }) => parameter);
    const gap: Gap = { parameters, scheme: like.scheme as Scheme, missing: [companion], because: 'siblings' };
    const isLone = modules.length === 1 && like.series.parameters.length > 3;
    const isCertain = quantization ? field !== undefined && !parameters.every(draftTest(config)) : isLone;
    const orElse =
      field && `; or, if left in float on purpose, add ${nameList(parameters.map(moduleName), 2)} to ${field}`;
    yield problemOf([gap], tensors, isCertain ? undefined : 'warning', orElse);
  }
}

export const incompleteQuantGroupCheck = legacyCheck({
  rule: incompleteQuantGroup,
  needs: ['tensors'],
  *check({ tensors, config }) {
    const { quantization } = tensors;
    const isGuess = !quantization && (!config || hasRemoteCode(config));
    for (const gaps of groupBy(incompleteGroups(tensors), ({ scheme, missing }) => `${scheme.id} ${missing}`).values())
      yield problemOf(gaps, tensors, isGuess && gaps.every(({ mayBeWhole }) => mayBeWhole) ? 'warning' : undefined);
    yield* bareWeights(tensors, config);
    if (quantization && !quantization.recipe.schemes.length && !quantization.allowsPlain)
      yield unknownFormSkip(quantization);
  },
});
