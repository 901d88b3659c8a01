// An adapter names modules as the transformers that trained it did. These are the changes since, and who bridges them.

import { fails, type Impact, loadsWrong } from '../../engine/check.js';
import { type AdaptedModule, factorsOf } from '../../expect/adapter-modules.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { asString } from '../../formats/json/json.js';
import { isInRange, type VersionRange } from '../../util/versions.js';
import { words } from '../../util/words.js';

export interface Trained {
  readonly config: AdapterConfig;
  /** Those that the row's `path` matches. */
  readonly modules: readonly AdaptedModule[];
  readonly all: readonly AdaptedModule[];
}

export interface PathChange {
  readonly subject: string;
  readonly path: RegExp;
  /** The base's model types that it holds for. Where the type is not known, it is then a warning. */
  readonly types?: (type: string) => boolean;
  /** Where the type is not known, only a base whose name matches is suspected. */
  readonly baseName?: RegExp;
  readonly holds?: (trained: Trained) => boolean;
  /** What the paths become, to which `target_modules` must still apply. */
  readonly renamed?: (module: string) => string;
  /** Follows "the adapter". */
  readonly says: string;
  readonly impacts: (isLora: boolean, modules: readonly AdaptedModule[]) => Impact[];
  readonly help: string;
}

const among = (types: string) => (type: string) => words(types).includes(type);
const pair = (peft: VersionRange, transformers: VersionRange, does = 'drops their tensors', effect = loadsWrong) =>
  effect('peft', { ...peft, with: { loader: 'transformers', ...transformers }, does });
const inAnyPeft = (range: VersionRange): Impact[] => [pair({}, range)];

/** peft applies a model's own table of renamings from 0.16, and transformers 5.4 has none. From 0.19 it converts LoRA. */
const nested = (isLora: boolean, unconverted: readonly VersionRange[]): Impact[] => [
  pair({ before: '0.16' }, { since: '4.52' }),
  pair({ since: '0.16', before: isLora ? '0.19' : undefined }, { since: '5.4' }),
  ...(isLora ? unconverted.map((range) => pair({ since: '0.19' }, range)) : []),
];

const LLAVA_LIKE = among(`aria aya_vision fuyu gemma3 got_ocr2 internvl llava llava_next llava_next_video
  llava_onevision mistral3 mllama paligemma video_llava vipllava`);
/** transformers 4 has these with fused experts too. */
const FUSED_IN_4 = among('gpt_oss llama4 llama4_text qwen3_vl_moe qwen3_vl_moe_text');
/** Their experts say that they are transposed, and peft then keeps the older order of the factors. */
const TRANSPOSED = among('aria ergo gpt_oss openai_privacy_filter');
const isSwapped = (type: string): boolean => !FUSED_IN_4(type) && !TRANSPOSED(type);

const EXPERT = /\.experts\.\d+\.(w[123]|(gate|up|down)_proj)$/;
const FUSED = /\.experts(\.base_layer)?$/;
const ON_4 = 'load it with transformers 4';

const CANNOT_CONVERT = pair({ since: '0.19', before: '0.20' }, { since: '5.6' }, 'fails to convert them', fails);

const isLora = ({ config }: Trained): boolean => config.method === 'LORA';
const hasAny = (modules: readonly AdaptedModule[], path: RegExp): boolean =>
  modules.some(({ name }) => path.test(name));

/** Whether fused factors that are not square were saved by a release in the range. A stamp of `main` could be either. */
const fusedBy =
  (range: VersionRange) =>
  ({ config: { value }, modules }: Trained): boolean =>
    isInRange(value.peft_version, range) &&
    !/^0\.18\..*dev/.test(asString(value.peft_version) ?? '') &&
    modules.map(factorsOf).some(({ a, b }) => a?.layout && b?.layout && a.layout.shape[1] !== b.layout.shape[0]);

export const PATH_CHANGES: readonly PathChange[] = [
  {
    subject: 'older paths',
    path: /^(language_model\.model\.layers|vision_tower|multi_modal_projector)\./,
    types: LLAVA_LIKE,
    baseName: /llava|gemma-?3|mistral|pixtral|paligemma|vision/i,
    renamed: (module) => `model.${module.replace(/^language_model\.model/, 'language_model')}`,
    says: 'has the module paths of transformers 4.51 and older',
    impacts: (lora) => nested(lora, [{ since: '5.4', before: '5.6' }]),
    help: 'load it with transformers 4.51 or older, or with peft 0.16 or newer on transformers 4.57',
  },
  {
    subject: 'older paths',
    path: /^(model\.layers|visual)\./,
    types: among('qwen2_vl qwen2_5_vl'),
    baseName: /qwen2(\.5)?-vl/i,
    renamed: (module) => `model.${module.replace(/^model/, 'language_model')}`,
    says: 'has the module paths of transformers 4.51 and older',
    impacts: (lora, modules) => nested(lora, [{ since: hasAny(modules, /^visual\./) ? '5.4' : '5.9' }]),
    help: 'load it with transformers 4.51 or older, or with peft 0.16 or newer on transformers 4.57',
  },
  {
    subject: 'newer paths',
    path: /^model\.(language_model\.layers|vision_tower|visual|multi_modal_projector)\./,
    types: (type) => LLAVA_LIKE(type) || /^qwen2(_5)?_vl$/.test(type),
    says: 'has the module paths of transformers 4.52 and newer',
    impacts: () => inAnyPeft({ before: '4.52' }),
    help: 'load it with transformers 4.52 or newer',
  },
  {
    subject: 'tower',
    path: /^model\.vision_tower\.vision_model\./,
    says: 'has module paths with "vision_model." in the vision tower',
    impacts: (lora) => [pair({ before: lora ? '0.20' : undefined }, { since: '5.6' })],
    help: 'load it with transformers 4 or, if it is a LoRA, with peft 0.20 or newer',
  },
  {
    subject: 'tower',
    path: /^model\.vision_tower\.encoder\.layers\.\d+\.(self_attn\.\w+_proj|mlp\.fc[12])$/,
    says: 'has module paths without "vision_model." in the vision tower',
    impacts: () => inAnyPeft({ before: '5.6' }),
    help: 'load it with transformers 5.6 or newer',
  },
  {
    subject: 'experts',
    path: EXPERT,
    types: () => true,
    says: 'has tensors for each expert, and transformers 5 fuses the experts',
    impacts: (lora) =>
      lora ? [pair({ before: '0.19' }, { since: '5.0' }), CANNOT_CONVERT] : inAnyPeft({ since: '5.0' }),
    help: `${ON_4} or, if it is a LoRA, with the newest peft`,
  },
  {
    subject: 'half of gate_up_proj',
    path: /\.experts\.\d+\.(w[13]|(gate|up)_proj)$/,
    types: among('mixtral minimax qwen3_moe qwen3_next olmoe deepseek_v2 deepseek_v3 glm4_moe'),
    holds: (trained) =>
      isLora(trained) && hasAny(trained.modules, /(w1|gate_proj)$/) !== hasAny(trained.modules, /(w3|up_proj)$/),
    says: 'adapts only one of the two projections that transformers 5 fuses in each expert',
    impacts: () => [pair({ since: '0.19' }, { since: '5.0' }, 'refuses it', fails)],
    help: ON_4,
  },
  {
    subject: 'shared experts',
    path: /\.shared_expert\.(gate|up|down)_proj$/,
    types: among('qwen2_moe'),
    holds: (trained) => isLora(trained) && hasAny(trained.all, EXPERT),
    says: 'has the same targets for shared experts as for the routed ones that transformers 5 fuses',
    impacts: () => [pair({ since: '0.19', before: '0.22' }, { since: '5.0' }, 'drops some of their tensors')],
    help: `${ON_4}, or with the newest peft`,
  },
  {
    subject: 'experts',
    path: FUSED,
    types: (type) => !FUSED_IN_4(type),
    baseName: /^(?!.*(gpt-oss|llama-?4|qwen3-vl))/i,
    says: 'has factors for fused experts, which transformers 4 keeps apart',
    impacts: () => inAnyPeft({ before: '5.0' }),
    help: 'load it with transformers 5, and the release of peft that saved it',
  },
  {
    subject: 'conversion',
    path: FUSED,
    types: among('mixtral'),
    baseName: /mixtral/i,
    holds: isLora,
    says: 'has factors for fused experts',
    impacts: () => [
      CANNOT_CONVERT,
      pair({ since: '0.20', before: '0.21' }, { since: '5.0', before: '5.1' }, 'fails to convert them', fails),
    ],
    help: 'load it with the newest peft and transformers',
  },
  {
    subject: 'order of factors',
    path: FUSED,
    types: isSwapped,
    baseName: /^(?!.*(gpt-oss|llama-?4|qwen3-vl))/i,
    holds: fusedBy({ since: '0.19' }),
    says: 'has the factors of fused experts in the shapes of peft 0.19 and newer',
    impacts: () => [pair({ since: '0.17', before: '0.19' }, { since: '5.0' }, 'fails with "size mismatch"', fails)],
    help: 'load it with peft 0.20 or newer',
  },
  {
    subject: 'order of factors',
    path: FUSED,
    types: isSwapped,
    baseName: /mixtral|qwen3-\d+b-a|olmoe/i,
    holds: fusedBy({ before: '0.19' }),
    says: 'has the factors of fused experts in the shapes of peft 0.18 and older',
    impacts: () => [pair({ since: '0.19' }, { since: '5.0' }, 'fails with "size mismatch"', fails)],
    help: 'load it with peft 0.18',
  },
  {
    subject: 'order of factors',
    path: FUSED,
    types: among('gpt_oss'),
    baseName: /gpt-oss/i,
    holds: fusedBy({ before: '0.19' }),
    says: 'has the factors of fused experts in the shapes of peft 0.18 and older',
    impacts: () => [pair({ since: '0.19' }, { before: '5.0' }, 'fails with "size mismatch"', fails)],
    help: 'load it with peft 0.18, or with the newest transformers',
  },
];
