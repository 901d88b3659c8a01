import { defineCheck, loadsWrong, type Problem } from '../../../engine/check.js';
import * as basic from '../../../facts/basic.js';
import { decideEach } from '../../../formats/patterns.js';
import type { Parameter } from '../../../tensors/model.js';
import { moduleName, tensorNames } from '../../../tensors/parameters.js';
import { draftTest } from '../../../tensors/quant/floats.js';
import { hasFloatPayload } from '../../../tensors/quant/members.js';
import type { Quantization } from '../../../tensors/quant/types.js';
import { TOKEN_EMBEDDING } from '../../../tensors/roles.js';
import { groupBy } from '../../../util/collections.js';
import { nameList } from '../../../util/ranges.js';
import { formsOf, undecidedSkip } from '../facts.js';
import {
  AFTER_MISMATCHES,
  builtName,
  ELSEWHERE,
  isPackedAsDeclared,
  match,
  misloads,
  quantization,
  refuses,
  transformersCheck,
} from './facts.js';

const POSITIONS = /(^|\.)(wpe|(position|token_type)_embeddings?)$/;

const isEmbedding = (module: string): boolean => TOKEN_EMBEDDING.test(module) || POSITIONS.test(module);

const FAULTS = {
  // No loader of this format quantizes a module that the config does not target.
  untargeted: {
    is: 'quantized, but no config group targets an embedding',
    impacts: [loadsWrong('any', { does: 'fails, or drops the scales and computes garbage' })],
  },
  packed: { is: 'packed', impacts: [refuses('fails to initialize the model', '5.0')], ...AFTER_MISMATCHES },
  inputs: {
    is: 'in a group that quantizes activations, which for an embedding are token ids',
    impacts: [refuses('fails in the first forward pass')],
    ...AFTER_MISMATCHES,
  },
  linear: {
    is: 'quantized, but the method converts only linear modules',
    impacts: [misloads('fails or leaves it random')],
    ...AFTER_MISMATCHES,
  },
} satisfies Record<string, Partial<Problem> & { is: string }>;

function faultOf(parameter: Parameter, names: string[], declared: Quantization): keyof typeof FAULTS | undefined {
  if (declared.method !== 'compressed-tensors') return 'linear';
  const answers = names.map((name) => declared.selection?.converts(name, 'Embedding'));
  if (answers.every((answer) => answer === false)) return hasFloatPayload(parameter) ? undefined : 'untargeted';
  if (parameter.members.weight_packed) return 'packed';
  return parameter.recipe?.quantizesInputs && !declared.overrideFor ? 'inputs' : undefined;
}

export const quantizedEmbeddings = defineCheck({
  ...transformersCheck,
  what: 'quantized embeddings',
  needs: { quantization, tensors: basic.tensors, config: basic.config },
  optional: { match },
  *run({ quantization: declared, tensors, config, match: placed }) {
    if (!declared.selection) return;
    const isDraft = draftTest(config);
    const embeddings = formsOf(tensors)
      .filter(([first]) => isEmbedding(moduleName(first)) && isPackedAsDeclared(first, declared))
      .flat()
      .filter((parameter) => !isDraft(parameter));
    if (!embeddings.length) return;
    const inMemory = new Map(placed?.placements.map((one) => [one.stored.parameters[0], builtName(one)]));
    const { answers, undecided } = decideEach(embeddings, (one) =>
      faultOf(one, [moduleName(one), inMemory.get(one) ?? moduleName(one)], declared),
    );
    if (undecided) yield undecidedSkip(undecided);
    for (const [code, parameters] of groupBy(embeddings, (one) => answers.get(one))) {
      if (!code) continue;
      const { is, ...fault } = FAULTS[code];
      const names = nameList(parameters.map(moduleName), 2);
      const isUntargeted = code === 'untargeted';
      yield {
        ...fault,
        subject: `embedding ${code}`,
        // A model's own code may make a linear module of it, and calibrated weights may not be compressed yet.
        unproven: isUntargeted && (!placed || (declared.allowsPlain && !parameters[0].members.weight?.layout)),
        message: `the embedding ${names} is ${is}`,
        help: `quantize again, and leave out ${names}${isUntargeted ? ' by listing it in ignore' : `; ${ELSEWHERE}`}`,
        at: { file: declared.file, key: declared.key },
        tensors: tensorNames(parameters),
      };
    }
  },
});
