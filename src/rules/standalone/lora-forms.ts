// The forms of names that scripts/data/probes/lora_forms.py gives to diffusers, and how to tell each in a file.
import type { LoraModule } from '../../formats/lora-names.js';

export interface Form {
  readonly id: string;
  has(module: LoraModule, names: ReadonlySet<string>): boolean;
  /** Follows "has" or "have", after the modules. */
  readonly what: string;
  readonly help: string;
  /** The fix, where new names are all that it takes. */
  readonly renaming?: { readonly title: string; nameOf(tensor: string): string };
}

export interface Family {
  readonly id: string;
  /** Whether a file is of this family. The first that fits decides. */
  fits(modules: readonly LoraModule[]): boolean;
  /** Its trainer writes for ComfyUI and the like, so the file may be sound where diffusers does not take it. */
  readonly isForOthers?: boolean;
  /** A module counts under the first that it has. */
  readonly forms: readonly Form[];
}

const named =
  (pattern: RegExp) =>
  ({ name }: LoraModule): boolean =>
    pattern.test(name);
const storing =
  (pattern: RegExp) =>
  ({ members }: LoraModule): boolean =>
    [...members.keys()].some((member) => pattern.test(member));
const some = (has: (module: LoraModule) => boolean) => (modules: readonly LoraModule[]) => modules.some(has);

const ELSEWHERE = 'use it in the program that it was made for';
const AS_PLAIN = `${ELSEWHERE} or, for diffusers, merge it into the model or train a plain LoRA`;
const WITHOUT = `${ELSEWHERE} or, for diffusers, train it without these modules`;

const method = (id: string, member: RegExp, what: string): Form => ({ id, has: storing(member), what, help: AS_PLAIN });
const part = (id: string, name: RegExp, what: string): Form => ({ id, has: named(name), what, help: WITHOUT });

const METHODS: readonly Form[] = [
  method('loha', /^hada_/, 'the factors of LoHa'),
  method('lokr', /^lokr_/, 'the factors of LoKr'),
  method('oft', /^oft_/, 'the blocks of OFT'),
  method('ia3', /^on_input$/, 'the scales of (IA)³'),
  method('dora', /^dora_scale$/, "DoRA's dora_scale"),
  method('difference', /^diff$/, 'a whole difference of weights (.diff)'),
  {
    id: 'peft-factors',
    has: storing(/^lora_[AB]\.weight$/),
    what: "lora_A and lora_B under Kohya's module names",
    help: 'rename them to lora_down and lora_up',
  },
  {
    id: 'embedding',
    has: named(/^bundle_emb\./),
    what: 'an embedding that is bundled with the LoRA',
    help: 'for diffusers, save the embedding in a file of its own, and load that with load_textual_inversion',
  },
];

const OUTSIDE = "factors for a layer outside the UNet's blocks";
const FINAL_LAYER = /^lora_unet_final_layer_/;
const FINAL_PARTS = ['lora_unet_final_layer_linear', 'lora_unet_final_layer_adaLN_modulation_1'];

/** HunyuanVideo and FLUX.2 have blocks of the same names, with other layers or other widths. */
function isAfterFlux({ name, down, up }: LoraModule): boolean {
  if (/_fc\d$|_mod(ulation)?_linear$|token_refiner|_stream_modulation|distilled_guidance/.test(name)) return true;
  const [from = 0, to = 0] = [down?.shape[1], up?.shape[0]];
  if (!from || !to) return false;
  const ratio = /_linear1$/.test(name) ? 7 : /_mlp_0$/.test(name) ? 4 : undefined;
  return ratio ? to !== ratio * from : /_attn_proj$/.test(name) && from > 3072;
}

const wrapper = (id: string, text: string, source: string): Form => ({
  id,
  has: ({ name }) => name.startsWith(text, name.indexOf('.') + 1),
  what: `"${text}" in the name, from ${source}`,
  help: `remove "${text}" from the names, or unwrap the model before saving`,
  renaming: {
    title: `take "${text}" out of tensor names`,
    nameOf: (name) => (name.startsWith(text, name.indexOf('.') + 1) ? name.replace(text, '') : name),
  },
});

const diffusersForms = (part: string): Form[] => [
  wrapper('peft-wrapper', 'base_model.model.', 'get_peft_model'),
  wrapper('compiled', '_orig_mod.', 'torch.compile'),
  wrapper('parallel', 'module.', 'DistributedDataParallel'),
  {
    id: 'doubled',
    has: ({ name }) => name.startsWith(`${part}.${part}.`),
    what: `"${part}." twice in the name`,
    help: 'remove one: save_lora_weights adds it by itself',
    renaming: {
      title: `keep one "${part}." in each name`,
      nameOf: (name) => name.replace(new RegExp(`^(${part}\\.)+`), '$1'),
    },
  },
  {
    id: 'adapter-name',
    has: storing(/^lora_[AB]\.\D[^.]*\.weight$/),
    what: "the adapter's name in the names of the factors",
    help: 'remove it, as get_peft_model_state_dict does, so that they end in lora_A.weight and lora_B.weight',
    renaming: {
      title: "take the adapter's name out of tensor names",
      nameOf: (name) => name.replace(/(\.lora_([AB]|magnitude_vector))\.\D[^.]*(?=\.(weight|bias)$)/, '$1'),
    },
  },
  {
    id: 'base-layer',
    has: storing(/^base_layer\./),
    what: "the model's own weights (base_layer)",
    help: 'save only what get_peft_model_state_dict returns',
  },
  {
    id: 'alpha',
    has: (module) => module.members.has('alpha') && module.members.has('lora_A.weight'),
    what: 'an alpha tensor beside lora_A and lora_B',
    help: 'multiply lora_B by alpha / rank, and remove alpha',
  },
];

/** As diffusers names its own: `lora_A`, or `lora.down` before it used peft. */
const isOfDiffusers = storing(/^lora(_[AB]|\.(down|up))\./);
const ofPart = (name: RegExp) => some((module) => name.test(module.name) && isOfDiffusers(module));
const UNET_BLOCK = /^(lora_unet|lycoris)_((down|up|input|output)_blocks|mid(dle)?_block)_/;

export const FAMILIES: readonly Family[] = [
  {
    id: 'kohya-unet',
    fits: some(named(UNET_BLOCK)),
    isForOthers: true,
    forms: [
      {
        id: 'lycoris-prefix',
        has: named(/^lycoris_/),
        what: 'the prefix "lycoris_"',
        help: 'for diffusers, rename the prefix to "lora_unet_"',
      },
      method('tucker', /^lora_mid\./, 'a third factor (lora_mid), from a Tucker decomposition'),
      ...METHODS,
      part('original-outer', /^lora_unet_(time_embed_\d|label_emb_|out_\d|input_blocks_0_0$)/, OUTSIDE),
      part('outer-convolution', /^lora_unet_conv_(in|out)$/, OUTSIDE),
      part('time-embedding', /^lora_unet_time_embedding_/, "factors for the UNet's time embedding"),
    ],
  },
  {
    id: 'onetrainer-flux',
    fits: (modules) =>
      modules.some(named(/^lora_transformer_single_transformer_blocks_\d+_attn_to_q$/)) &&
      !modules.some(named(/token_refiner|distilled_guidance/)),
    isForOthers: true,
    forms: [
      ...METHODS,
      part(
        'beyond-attention',
        /^lora_transformer_(single_)?transformer_blocks_\d+_(?!attn_)/,
        'factors for a layer other than attention',
      ),
    ],
  },
  {
    id: 'kohya-flux',
    fits: (modules) => modules.some(named(/^lora_unet_(double|single)_blocks_/)) && !modules.some(isAfterFlux),
    isForOthers: true,
    forms: [
      ...METHODS,
      {
        ...part(
          'half-final-layer',
          FINAL_LAYER,
          'factors for one of the two parts of the final layer, and not the other',
        ),
        has: ({ name }, names) => FINAL_LAYER.test(name) && !FINAL_PARTS.every((part) => names.has(part)),
      },
      part('final-layer', FINAL_LAYER, 'factors for the final layer'),
      part('embedder', /^lora_unet_(img|txt|time|vector|guidance)_in/, 'factors for an input of the transformer'),
      part('t5', /^lora_te3_/, 'factors for the T5 encoder'),
    ],
  },
  { id: 'unet', fits: ofPart(/^unet\./), forms: diffusersForms('unet') },
  // GPT-2 and others have a module that is called transformer too.
  {
    id: 'transformer',
    fits: ofPart(/^transformer\.(.*\.to_[qkv]$|.*transformer_blocks\.)/),
    forms: diffusersForms('transformer'),
  },
];
