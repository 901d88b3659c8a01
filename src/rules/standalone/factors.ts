import { defineCheck, fails, loadsWrong } from '../../engine/check.js';
import { type LoraModule, ranksOf, tensorsIn } from '../../formats/lora-names.js';
import { invalidAdapter } from '../adapter/rules.js';
import { loraModules, modulesText } from './facts.js';

const SAVE_AGAIN = 'save the LoRA again from the training run';

function hasTwoRanks(module: LoraModule): boolean {
  const { down, up } = ranksOf(module);
  // A grouped convolution divides the rank in its second factor.
  const isGrouped = module.up?.shape.length === 4 && module.down?.name.includes('lora_A');
  return Boolean(down && up && (isGrouped ? down % up : down !== up));
}

/** Kohya's scripts can split a fused projection into numbered factors, and a merged model keeps plain layers. */
const isHalf = ({ down, up, members }: LoraModule): boolean =>
  !down !== !up && ![...members.keys()].some((member) => /\.\d+\.weight$/.test(member));

export const factors = defineCheck({
  rule: invalidAdapter,
  what: 'the factors of the LoRA',
  impacts: [fails('any')],
  appliesTo: ({ standalone }) => standalone === 'lora' || standalone === 'mlx-adapter',
  needs: { modules: loraModules },
  *run({ modules }) {
    if (!modules.length)
      yield {
        subject: 'no-tensors',
        impacts: [loadsWrong('any')],
        message: 'the file holds no tensors, so the LoRA does nothing',
        help: SAVE_AGAIN,
      };
    const empty = modules.filter(({ down, up }) => down?.shape.includes(0) || up?.shape.includes(0));
    if (empty.length)
      yield {
        subject: 'empty',
        message: `the factors of ${modulesText(empty)} are empty, as DeepSpeed ZeRO-3 and FSDP leave them when they are not gathered`,
        help: 'gather the parameters, and save again',
        tensors: tensorsIn(empty),
      };
    const halves = modules.filter(isHalf);
    const [half] = halves;
    if (half)
      yield {
        subject: 'unpaired',
        impacts: [loadsWrong('any')],
        message: `one of the two factors is missing for ${modulesText(halves)}, so the loader fails or does not apply what was trained there`,
        help: SAVE_AGAIN,
        tensors: tensorsIn(halves),
      };
    const unequal = modules.filter(hasTwoRanks);
    const [first] = unequal.map(ranksOf);
    if (first)
      yield {
        subject: 'rank',
        message: `the two factors of ${modulesText(unequal)} differ in rank, ${first.down} against ${first.up}, so they cannot be multiplied`,
        help: `${SAVE_AGAIN}; if it was resized or merged, repeat that for both factors`,
        tensors: tensorsIn(unequal),
      };
  },
});
