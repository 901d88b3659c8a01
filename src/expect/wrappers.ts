import type { SomeFacts } from '../folder/facts.js';
import { hasRemoteCode } from '../formats/config.js';
import type { Series } from '../tensors/model.js';

interface Wrapper {
  readonly text: string;
  readonly pattern: RegExp;
  readonly source: string;
  /** Right in an adapter. */
  readonly isPeft?: boolean;
  /** transformers 5 sees through it. */
  readonly isDoubtful?: boolean;
}

/** What training wrappers leave in tensor names. */
export const WRAPPERS: readonly Wrapper[] = [
  { text: '_orig_mod.', pattern: /(^|\.)_orig_mod\./, source: 'torch.compile' },
  {
    text: 'module.',
    pattern: /^module\.|\*\.module\.(self_attn|mlp)\./,
    source: 'DistributedDataParallel or DeepSpeed',
  },
  { text: 'base_model.model.', pattern: /(^|\.)base_model\.model\./, source: 'a PEFT wrapper', isPeft: true },
  { text: 'base_layer', pattern: /\.base_layer\./, source: 'an unmerged PEFT adapter', isPeft: true },
  { text: '_checkpoint_wrapped_module', pattern: /_checkpoint_wrapped_module/, source: 'activation checkpointing' },
  { text: '_fsdp_wrapped_module', pattern: /_fsdp_wrapped_module/, source: 'FSDP' },
  { text: '_flat_param', pattern: /(^|\.)_flat_param/, source: 'FSDP' },
  { text: 'model.model.', pattern: /^model\.model\./, source: 'a module around the model', isDoubtful: true },
  {
    text: 'language_model.language_model.',
    pattern: /language_model\.(model\.)?language_model\./,
    source: 'renaming applied twice',
  },
];

/** Each wrapper in a checkpoint's names, with the series that have it. */
export function wrappersIn({ checkpoint, config, tensors }: SomeFacts): (Wrapper & { series: Series[] })[] {
  // Some models build adapters into their own code.
  const hasOwnAdapters =
    config && hasRemoteCode(config) && Object.keys(config.value).some((name) => /lora$/.test(name));
  return WRAPPERS.filter(({ isPeft }) => !isPeft || !(checkpoint.loader === 'peft' || hasOwnAdapters))
    .map((own) => ({ ...own, series: tensors?.series.filter(({ template }) => own.pattern.test(template)) ?? [] }))
    .filter(({ series }) => series.length);
}

/** With a wrapper in its names, whatever a checkpoint seems to lack is the wrapper's doing. */
export const isWrapped = (facts: SomeFacts): boolean => wrappersIn(facts).length > 0;
