import { breaksSomeUses, defineCheck, fails, type Problem } from '../../engine/check.js';
import type { Header } from '../../formats/weights/format.js';
import { getOrInsert } from '../../util/collections.js';
import { list } from '../../util/words.js';
import { invalidPipeline } from '../pipeline/rules.js';
import { header } from './facts.js';

const DENOISER = 'model.diffusion_model.';
const CONTEXT = /^model\.diffusion_model\.\w+\.\d.*\.attn2\.to_k\.weight$/;
/** The widths of SDXL's two text encoders together. */
const SDXL_CONTEXT = 2048;

interface Part {
  /** The argument of `from_single_file` that supplies it. */
  readonly argument: string;
  readonly label: string;
  readonly names: RegExp;
}

const VAE: Part = { argument: 'vae', label: 'VAE', names: /^(first_stage_model|vae)\./ };
const ENCODER: Part = { argument: 'text_encoder', label: 'text encoder', names: /^(cond_stage_model|conditioner)\./ };
const SDXL_ENCODERS: readonly Part[] = [
  { argument: 'text_encoder', label: 'first text encoder', names: /^conditioner\.embedders\.0\./ },
  { argument: 'text_encoder_2', label: 'second text encoder', names: /^conditioner\.embedders\.1\./ },
];
const UNET: Part = { argument: 'unet', label: 'denoiser', names: /^model\.diffusion_model\./ };

/** A Stable Diffusion file is a whole pipeline. Later models are mostly published a part to a file, as is a VAE. */
function partsOf({ names, layouts }: Header): Part[] {
  const has = ({ names: pattern }: Part): boolean => names.some((name) => pattern.test(name));
  if (!names.some((name) => name.startsWith(`${DENOISER}input_blocks.`)))
    return has(VAE) && has(ENCODER) && !has(UNET) ? [UNET] : [];
  const context = layouts[names.findIndex((name) => CONTEXT.test(name))]?.shape[1];
  const encoders = context === SDXL_CONTEXT ? SDXL_ENCODERS : context ? [ENCODER] : [];
  return [VAE, ...encoders].filter((part) => !has(part));
}

const STACK = /^((?:model\.diffusion_model\.)?(?:input|output|double|single|joint)_blocks)\.(\d{1,3})\./;

function* absentBlocks(names: readonly string[]): Iterable<Problem> {
  const stacks = new Map<string, Set<number>>();
  for (const name of names) {
    const [, stack, number] = STACK.exec(name) ?? [];
    if (stack) getOrInsert(stacks, stack, () => new Set<number>()).add(Number(number));
  }
  for (const [stack, numbers] of stacks) {
    // Each block on the way down a UNet feeds one on the way up.
    const twin = stacks.get(stack.replace(/(in|out)put_/, (side) => (side === 'input_' ? 'output_' : 'input_')));
    const length = Math.max(...numbers, ...(twin ?? [])) + 1;
    const absent = Array.from({ length }, (_, i) => i).filter((number) => !numbers.has(number));
    if (absent.length)
      yield {
        subject: stack,
        items: absent.map(String),
        // A distilled model leaves out several blocks, and may come with code of its own.
        unproven: !twin || twin === numbers || absent.length > 1,
        impacts: [fails('diffusers')],
        message: `the file has no tensor of ${list(absent.map((number) => `${stack}.${number}`))}, so from_single_file gives no model that runs`,
        help: 'export or merge the model again',
      };
  }
}

export const singleFileParts = defineCheck({
  rule: invalidPipeline,
  what: 'the parts of a single-file diffusion model',
  impacts: [breaksSomeUses('diffusers')],
  appliesTo: ({ standalone }) => standalone === 'diffusion' || standalone === 'unknown',
  needs: { header },
  *run({ header }) {
    const absent = partsOf(header);
    if (absent.length)
      yield {
        subject: 'parts',
        items: absent.map(({ argument }) => argument),
        message: `the file has no ${absent.map(({ label }) => label).join(' and no ')}, so a pipeline's from_single_file fails on it alone`,
        help: `export it with all its parts, or pass ${list(absent.map(({ argument }) => `${argument}=`))} to from_single_file`,
      };
    yield* absentBlocks(header.names);
    yield {
      what: 'the tensors of a single-file diffusion model',
      unread: 'from_single_file takes their config from elsewhere',
      isUnlearnt: true,
    };
  },
});
