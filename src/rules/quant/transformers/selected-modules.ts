import { defineCheck, type Problem } from '../../../engine/check.js';
import type { Match, Placement } from '../../../expect/match.js';
import * as basic from '../../../facts/basic.js';
import { hasRemoteCode } from '../../../formats/config.js';
import { decideEach, literalSource } from '../../../formats/patterns.js';
import { moduleName, tensorNames, withoutWeight } from '../../../tensors/parameters.js';
import type { Quantization, Selection } from '../../../tensors/quant/types.js';
import { LANGUAGE_HEAD } from '../../../tensors/roles.js';
import { groupBy, unique } from '../../../util/collections.js';
import { pathsTo } from '../../../util/dotted.js';
import { nameList } from '../../../util/ranges.js';
import { agree, count, list } from '../../../util/words.js';
import { LINEAR, undecidedSkip } from '../facts.js';
import { excluding } from '../fixes.js';
import {
  AFTER_MISMATCHES,
  builtName,
  ELSEWHERE,
  isPackedAsDeclared,
  match,
  misloads,
  parametersOf,
  quantization,
  refuses,
  surelyInNewest,
  transformersCheck,
} from './facts.js';

/** How modules are stored that transformers builds otherwise. `dynamic`: as that field of GPTQ says. */
type Missed = 'float' | 'packed' | 'dynamic';

const LINEAR_IN_TOWER = /(projector\.linear_\d|\.attn\.proj)$/;

/** Passes over the modules on which the config and the stored names plainly disagree. */
function missed(placement: Placement, declared: Quantization, { converts }: Selection): Missed | undefined {
  const [parameter] = placement.stored.parameters;
  const { method, exclusions, recipe: usual } = declared;
  const { scheme, block, recipe = usual } = parameter;
  const [stored, built] = [moduleName(parameter), builtName(placement)];
  const isLinear = LINEAR.test(`${built}.weight`) || LINEAR_IN_TOWER.test(built);
  if (!scheme) {
    // Settings nested in the language model's config say nothing of a projector.
    const isLoose = !block.stack && declared.key.length === 1;
    const isLeftOut = isLinear && converts(built, 'Linear') && (isLoose || exclusions?.covers(stored));
    return isLeftOut ? (method === 'gptq' ? 'dynamic' : 'float') : undefined;
  }
  if (!(isLinear || LANGUAGE_HEAD.test(built)) || !isPackedAsDeclared(parameter, declared)) return undefined;
  if (exclusions?.demands?.(stored)) return undefined;
  if (converts(built, 'Linear') === false) return 'packed';
  const isOverridden = recipe.bits && (recipe.bits !== usual.bits || recipe.groupSize !== usual.groupSize);
  return method === 'gptq' && isOverridden ? 'dynamic' : undefined;
}

/** Entries for the largest parts that hold these modules and no packed one, so that a whole tower takes one. */
function entriesFor(floats: readonly Placement[], { placements }: Match, { method }: Quantization): string[] {
  const packed = placements.filter(({ stored }) => stored.parameters[0].scheme);
  const taken = new Set(packed.flatMap((placement) => pathsTo(builtName(placement))));
  const entries = floats.map(builtName).map((name) => {
    const part = pathsTo(name).find((path) => !taken.has(path)) ?? name;
    if (part === name) return name;
    if (method === 'compressed-tensors') return `re:${literalSource(`${part}.`)}`;
    return /\d$/.test(part) ? literalSource(`${part}.`) : part;
  });
  return unique(entries);
}

function describe(
  kind: Missed,
  found: readonly Placement[],
  placed: Match,
  declared: Quantization,
  { field }: Selection,
) {
  const { method, settings } = declared;
  const names = nameList(found.map(builtName), 2);
  if (kind === 'dynamic') {
    const isFloat = found.every(({ stored }) => !stored.parameters[0].scheme);
    const fix = isFloat
      ? `if all layers are alike, list the packed modules of one in ${field}, as a list of lists`
      : 'quantize again with one setting for all modules';
    return {
      impacts: [refuses('fails on them')],
      message: `${names} ${agree(found.length, 'is', 'are')} stored unlike the rest, by ${settings.dynamic ? 'dynamic' : 'a list'}, which only other engines read`,
      help: `${fix}; ${ELSEWHERE}`,
    };
  }
  const isRenamed = found.some((one) => builtName(one) !== moduleName(one.stored.parameters[0]));
  const modules = `${count(found.length, 'module is', 'modules are')} ${kind === 'float' ? 'in float' : 'packed'}`;
  const them = agree(found.length, 'it', 'them');
  const called = isRenamed ? ` as named in memory: ${names}` : `: ${names}`;
  // Before 5.0 the lists of bitsandbytes and AWQ match any part of a name.
  const since = method === 'bitsandbytes' || method === 'awq' ? '5.0' : undefined;
  const impact = misloads(kind === 'float' ? 'takes them for quantized ones' : 'fails or drops their scales', since);
  const impacts = isRenamed ? surelyInNewest(impact) : [impact];
  if (kind === 'packed') {
    const help = `make the config cover those names, or quantize again without those modules; ${ELSEWHERE}`;
    return { impacts, message: `${modules}, but the config does not select ${them}${called}`, help };
  }
  const entries = entriesFor(found, placed, declared);
  return {
    impacts,
    message: `${modules}, but no entry of ${field} matches ${them}${called}`,
    help: `add ${list(
      entries.map((entry) => JSON.stringify(entry)),
      6,
    )} to ${field}, and keep the present entries for other engines`,
    fix: excluding(declared, field, parametersOf(found), entries),
  };
}

/** compressed-tensors converts a tied head like any linear module, though nothing is stored for it. */
function tiedHead({ expectation, placements }: Match, { method }: Quantization, { converts }: Selection) {
  const head = [...expectation.ties.keys()].map(withoutWeight).find((name) => LANGUAGE_HEAD.test(name));
  if (method !== 'compressed-tensors' || !head) return undefined;
  const isPacked = placements.some((one) => builtName(one) === head && one.stored.parameters[0].scheme);
  return !isPacked && decideEach([head], (name) => converts(name, 'Linear')).answers.get(head) ? head : undefined;
}

/** Lists that fit the stored names, or another engine's reading of them, and that transformers reads otherwise. */
export const selectedModules = defineCheck({
  ...transformersCheck,
  what: 'the modules that transformers converts',
  needs: { quantization, match, config: basic.config },
  *run({ quantization: declared, match: placed, config }) {
    const { selection, allowsPlain, settings, file, key } = declared;
    const whole = placed.placements.filter(({ expectedTensor, destination }) => expectedTensor && !destination.rule);
    if (!selection || allowsPlain || !parametersOf(whole).some((one) => isPackedAsDeclared(one, declared))) return;
    const common: Partial<Problem> = {
      ...AFTER_MISMATCHES,
      unproven: hasRemoteCode(config) || settings.llm_int8_enable_fp32_cpu_offload === true,
      at: { file, key: selection.field in settings ? [...key, selection.field] : key },
    };
    const { answers, undecided } = decideEach(whole, (placement) => missed(placement, declared, selection));
    if (undecided) yield undecidedSkip(undecided);
    for (const [kind, placements] of groupBy(whole, (placement) => answers.get(placement))) {
      if (!kind) continue;
      const at = kind === 'dynamic' && settings.dynamic ? { file, key: [...key, kind] } : common.at;
      const tensors = tensorNames(parametersOf(placements));
      yield {
        ...common,
        ...describe(kind, placements, placed, declared, selection),
        subject: `${kind} in transformers`,
        at,
        tensors,
      };
    }
    const head = tiedHead(placed, declared, selection);
    if (!head) return;
    yield {
      ...common,
      subject: 'tied head',
      impacts: [refuses('fails, or scales it by values that were never set')],
      message: `${head} is tied to the embedding and has no scales, but ignore does not cover it`,
      help: `add ${head} to ignore`,
      fix: excluding(declared, 'ignore', [], [head]),
    };
  },
});
