import { defineCheck, fails, type Outcome, type Problem } from '../../engine/check.js';
import * as basic from '../../facts/basic.js';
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
import { undecidedSkip, unknownFormSkip } from './facts.js';
import { incompleteQuantGroup } from './rules.js';

const memberList = (members: readonly string[]): string =>
  list(
    members.map((member) => member || 'weight'),
    5,
  );

const subjectOf = ({ scheme, missing }: Gap): string => `${scheme.id} ${missing}`;

function problemOf(gaps: readonly [Gap, ...Gap[]], { quantization }: Tensors, unproven: boolean, orElse = ''): Problem {
  const [{ scheme, missing, because }] = gaps;
  const parameters = gaps.flatMap((gap) => gap.parameters);
  const modules = nameList(parameters.map(moduleName), 2);
  const inUse = [...missing, ...Object.keys(gaps[0].parameters[0]?.members ?? {})];
  const needed = scheme.required.map((names) => inUse.find((name) => [names].flat().includes(name)) ?? String(names));
  const reasons = {
    scheme: `${scheme.label} needs ${memberList(needed)}`,
    config: `${nameOf(quantization?.file ?? '')} calls for ${agree(missing.length, 'it', 'them')}`,
    partner: `${scheme.label} needs ${agree(missing.length, 'it', 'them')} beside the other members`,
    siblings: `the other ${scheme.label} modules have ${agree(missing.length, 'it', 'them')}`,
  };
  const who = parameters.length > 1 ? `${count(parameters.length, 'module')} have` : `${modules} has`;
  return {
    subject: subjectOf(gaps[0]),
    unproven,
    // vLLM takes the shape from the model.
    ...(String(missing) === 'weight_shape' && { impacts: [fails('own')] }),
    message: `${who} no ${memberList(missing)}${parameters.length > 1 ? `: ${modules}` : ''}; ${reasons[because]}`,
    help: `export again, since the weights cannot be dequantized as they are${orElse}`,
    at: { tensor: tensorNames(parameters.slice(0, 1))[0] ?? '' },
    tensors: parameters.flatMap((parameter) => missing.map((member) => memberName(parameter, member))),
    explains: [{ about: 'size' }],
  };
}

/** Behind pointers, a weight whose only scale is missing looks the same as one that was left in float. */
function* bareWeights(tensors: Tensors, taken: ReadonlyMap<string, unknown>, config?: Config): Iterable<Outcome> {
  const { quantization } = tensors;
  const suspects = floatModules(tensors).filter(({ missingCompanion }) => missingCompanion);
  if (!suspects.length) return;
  const { remaining: bare, undecided } = notExcluded(suspects, quantization?.exclusions);
  if (undecided) yield undecidedSkip(undecided);
  const field = quantization?.exclusions?.field;
  for (const [companion = '', modules] of groupBy(bare, ({ missingCompanion }) => missingCompanion)) {
    const [{ like }] = modules;
    const parameters = modules.map(({ parameter }) => parameter);
    const gap: Gap = { parameters, scheme: like.scheme as Scheme, missing: [companion], because: 'siblings' };
    const isLone = modules.length === 1 && like.series.parameters.length > 3;
    const isCertain = quantization ? field !== undefined && !parameters.every(draftTest(config)) : isLone;
    const orElse =
      field && `; or, if left in float on purpose, add ${nameList(parameters.map(moduleName), 2)} to ${field}`;
    // With some headers read, the same member can be missing for certain elsewhere.
    const subject = `${taken.has(subjectOf(gap)) ? 'bare ' : ''}${subjectOf(gap)}`;
    // If it is a float module that the config does not exclude, another loader may cope.
    yield { ...problemOf([gap], tensors, !isCertain, orElse), subject, impacts: [fails('own')] };
  }
}

/** Scales that are bytes belong to one of MLX's float modes, which have no biases whatever the config says. */
const isFloatMode = ({ scheme, missing, parameters }: Gap): boolean =>
  scheme.id === 'mlx' &&
  String(missing) === 'biases' &&
  parameters.every(({ members }) => members.scales?.layout?.dtype === 'U8');

export const missingMembers = defineCheck({
  rule: incompleteQuantGroup,
  what: 'the members of quantized modules',
  impacts: [fails('any')],
  needs: { tensors: basic.tensors },
  optional: { config: basic.config },
  *run({ tensors, config }) {
    const { quantization } = tensors;
    const isGuess = !quantization && (!config || hasRemoteCode(config));
    const bySubject = groupBy(
      incompleteGroups(tensors).filter((gap) => !isFloatMode(gap)),
      subjectOf,
    );
    for (const gaps of bySubject.values())
      yield problemOf(gaps, tensors, isGuess && gaps.every(({ mayBeWhole }) => mayBeWhole));
    yield* bareWeights(tensors, bySubject, config);
    if (quantization && !quantization.recipe.schemes.length && !quantization.allowsPlain)
      yield unknownFormSkip(quantization);
  },
});
