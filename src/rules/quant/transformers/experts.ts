// transformers 5 stacks a layer's experts into one module, and gives the router a class of its own. Neither is linear.

import { defineCheck, fails, type Impact, loadsWrong, type Problem } from '../../../engine/check.js';
import { isStacking } from '../../../expect/conversions.js';
import type { Match, Placement } from '../../../expect/match.js';
import * as basic from '../../../facts/basic.js';
import { hasRemoteCode } from '../../../formats/config.js';
import { asString } from '../../../formats/json/json.js';
import { moduleName, tensorNames } from '../../../tensors/parameters.js';
import { notExcluded } from '../../../tensors/quant/floats.js';
import type { Quantization, Recipe } from '../../../tensors/quant/types.js';
import { groupBy } from '../../../util/collections.js';
import { nameList } from '../../../util/ranges.js';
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
  sizesOf,
  surelyInNewest,
  transformersCheck,
} from './facts.js';

/** The first releases that decompress experts while stacking them. */
const DECOMPRESSES = { packed: '5.13', fp8: '5.15' };
const LINEAR_ONLY = ['gptq', 'awq', 'bitsandbytes'];
const LINEAR_ROUTERS = /^(llama4|phimoe)/;

const isFp8 = ({ schemes, isInteger }: Recipe): boolean => String(schemes) === 'ct-8bit' && !isInteger;

/** Whether FP8 scales can be multiplied in as they are: one a tensor, a row or a column. */
function isScaledSimply(placement: Placement, { blockSize, groupSize }: Recipe): boolean {
  const [rows = 1, columns = 1] = blockSize ?? [1, groupSize];
  const [outputs = 0, inputs = 0] = sizesOf(placement);
  return (rows === 1 || outputs <= rows) && (columns === 1 || inputs <= columns);
}

interface Obstacle {
  readonly code: string;
  readonly is: string;
  readonly impact: Impact;
}

/** What keeps compressed-tensors experts from being decompressed. */
function obstacleIn(placement: Placement, used: Recipe): Obstacle | undefined {
  const [{ scheme, recipe = used, members }] = placement.stored.parameters;
  const refused = (code: string, is = code) => ({ code, is, impact: refuses('fails to stack them', '5.0') });
  if (!used.schemes.includes(scheme?.id ?? '') || (recipe.bits ?? used.bits) !== used.bits)
    return refused('group', 'not stored by the one config group that is applied to all experts');
  if (members.weight_global_scale)
    return { code: 'NVFP4', is: 'NVFP4', impact: misloads('drops their global scales and computes garbage', '5.0') };
  if (members.weight_zero_point) return refused('asymmetric');
  if (scheme?.id !== 'ct-8bit') return undefined;
  if (used.isInteger) return refused('INT8');
  return isScaledSimply(placement, used) ? undefined : refused('FP8', 'FP8 in blocks or groups');
}

const namesIn = (placements: readonly Placement[]): string => nameList(parametersOf(placements).map(moduleName), 1);

type Found = Omit<Problem, 'at' | 'tensors'> & { readonly placements: readonly Placement[] };

function* compressedExperts(packed: readonly Placement[], used: Recipe): Iterable<Found> {
  const judged = packed.map((placement) => ({ placement, ...obstacleIn(placement, used) }));
  for (const [code, group] of groupBy(judged, (one) => one.code)) {
    const placements = group.map(({ placement }) => placement);
    const [{ is, impact }] = group;
    const before = isFp8(used) ? DECOMPRESSES.fp8 : DECOMPRESSES.packed;
    yield {
      subject: code ? `experts ${code}` : 'experts',
      placements,
      impacts: [
        impact ?? loadsWrong('transformers', { since: '5.0', before, isNamedOnly: true, does: 'drops their scales' }),
      ],
      message: `the experts ${namesIn(placements)} are ${is ?? 'quantized one by one'}`,
      help: is ? `quantize again as W4A16 or FP8_DYNAMIC; ${ELSEWHERE}` : `use transformers ${before} or later`,
    };
  }
}

/** Under any recipe but FP8, experts are taken to be packed even if `ignore` covers them. */
function* floatExperts(
  plain: readonly Placement[],
  { expertRecipe, exclusions, allowsPlain }: Quantization,
): Iterable<Found> {
  if (!plain.length || allowsPlain || !expertRecipe?.schemes.length || isFp8(expertRecipe)) return;
  const firsts = plain.map(({ stored }) => ({ parameter: stored.parameters[0] }));
  const isMeant = !notExcluded(firsts, exclusions).remaining.length;
  yield {
    subject: 'float experts',
    placements: plain,
    // It says more than the warning about modules that no entry covers, and takes its place.
    stage: 'names',
    impacts: [
      fails('transformers', { since: DECOMPRESSES.packed, isAdvisory: isMeant, does: 'fails to decompress them' }),
    ],
    message: `the experts ${namesIn(plain)} are in float, while other modules are packed`,
    help: `quantize the experts too; or ${isMeant ? '' : 'list them in ignore, '}${ELSEWHERE.slice(3)}`,
  };
}

/** Quantizers split experts that the model stacks, under names for which transformers may have no way back. */
function* strayExperts({ placements, expectation }: Match): Iterable<Found> {
  const filled = new Set(placements.flatMap(({ destination }) => destination.names));
  const strays = placements.filter((placement) => {
    const stacked = builtName(placement).replace(/\.experts\.\d+\..*/, '.experts.down_proj');
    return !placement.expectedTensor && expectation.expectedTensors.has(stacked) && !filled.has(stacked);
  });
  const weights = strays.filter(({ stored }) => stored.name.endsWith('.weight'));
  if (!weights.length) return;
  yield {
    subject: 'expert names',
    placements: weights,
    impacts: surelyInNewest(misloads('drops them and leaves the experts random', '5.0')),
    message: `the experts are stored one by one, as ${namesIn(weights)}, and ${expectation.className} stacks none of those names`,
    help: `quantize again with a tool that keeps the names of the float model; ${ELSEWHERE}`,
  };
}

/** The modules that pick among stacked experts. */
function routersIn({ placements, expectation }: Match): Placement[] {
  return placements.filter((placement) => {
    const parent = /^(.*)\.(gate|router)$/.exec(builtName(placement))?.[1];
    return parent && expectation.expectedTensors.has(`${parent}.experts.down_proj`);
  });
}

export const quantizedExperts = defineCheck({
  ...transformersCheck,
  what: 'quantized experts and routers',
  needs: { quantization, match, config: basic.config },
  *run({ quantization: declared, match: placed, config }) {
    const { method, expertRecipe, file, key } = declared;
    const isLinearOnly = LINEAR_ONLY.includes(method);
    if (!isLinearOnly && !expertRecipe) return;
    const isPacked = ({
      stored: {
        parameters: [first],
      },
    }: Placement): boolean =>
      isPackedAsDeclared(first, declared) && (isLinearOnly || !(declared.allowsPlain && first.members.weight));
    const experts = placed.placements.filter(
      ({ destination, expectedTensor }) => expectedTensor && isStacking(destination.rule),
    );
    const packed = experts.filter(isPacked);
    const routers = LINEAR_ROUTERS.test(asString(config.value.model_type) ?? '')
      ? []
      : routersIn(placed).filter(isPacked);
    const found = [...strayExperts(placed)];
    if (expertRecipe) {
      const plain = experts.filter(({ stored }) =>
        stored.parameters.every(({ scheme, series }) => !scheme && !series.forms.length),
      );
      found.push(...compressedExperts(packed, expertRecipe), ...floatExperts(plain, declared));
    }
    if (isLinearOnly && packed.length) {
      found.push({
        subject: 'experts',
        // What quantized the experts one by one took the routers too.
        placements: [...packed, ...routers],
        impacts: [
          method === 'bitsandbytes'
            ? refuses('refuses their shapes', '5.0')
            : misloads('drops them and leaves the experts random', '5.0'),
        ],
        message: `the experts ${namesIn(packed)} are quantized one by one, and ${method} is not applied to stacked experts`,
        help: `quantize again with compressed-tensors or auto-round; ${ELSEWHERE}`,
      });
    } else if (routers.length) {
      found.push({
        subject: 'routers',
        placements: routers,
        impacts: surelyInNewest(misloads('fails, or picks the wrong experts', '5.0')),
        message: `the routers ${namesIn(routers)} are quantized, and a router is no linear module that the method converts`,
        help: `quantize again, and leave out the routers; ${ELSEWHERE}`,
      });
    }
    for (const { placements, ...problem } of found) {
      const tensors = tensorNames(parametersOf(placements));
      // The model's own code may keep the experts apart.
      yield { ...AFTER_MISMATCHES, ...problem, unproven: hasRemoteCode(config), at: { file, key }, tensors };
    }
  },
});
