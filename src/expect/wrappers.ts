import type { SomeFacts } from '../facts/checkpoint.js';
import { hasRemoteCode } from '../formats/config.js';
import type { Series } from '../tensors/model.js';

interface Wrapper {
  readonly text: string;
  readonly pattern: RegExp;
  readonly source: string;
  /** What replaces a match. Default: nothing. */
  readonly leaves?: string;
  /** The tensor holds all the weights of its module. */
  readonly isFlat?: boolean;
  /** Right in an adapter. */
  readonly isPeft?: boolean;
  /** transformers 5 sees through it. */
  readonly isDoubtful?: boolean;
}

/** What training wrappers leave in tensor names. */
export const WRAPPERS: readonly Wrapper[] = [
  { text: '_orig_mod.', pattern: /(?<=^|\.)_orig_mod\./, source: 'torch.compile' },
  {
    text: 'module.',
    pattern: /^module\.|(?<=[*\d]\.)module\.(?=self_attn\.|mlp\.)/,
    source: 'DistributedDataParallel or DeepSpeed',
  },
  { text: 'base_model.model.', pattern: /(?<=^|\.)base_model\.model\./, source: 'a PEFT wrapper', isPeft: true },
  { text: 'base_layer', pattern: /(?<=\.)base_layer\./, source: 'an unmerged PEFT adapter', isPeft: true },
  { text: '_checkpoint_wrapped_module', pattern: /_checkpoint_wrapped_module\./, source: 'activation checkpointing' },
  { text: '_fsdp_wrapped_module', pattern: /_fsdp_wrapped_module\./, source: 'FSDP' },
  { text: '_flat_param', pattern: /(?<=^|\.)_flat_param/, leaves: '$&', source: 'FSDP', isFlat: true },
  {
    text: 'model.model.',
    pattern: /^model\.model\./,
    leaves: 'model.',
    source: 'a module around the model',
    isDoubtful: true,
  },
  {
    text: 'language_model.language_model.',
    pattern: /language_model\.(model\.)?language_model\./,
    leaves: 'language_model.',
    source: 'renaming applied twice',
  },
];

export interface Wrapped extends Wrapper {
  readonly series: readonly Series[];
}

/** A wrapper may be there several times, but not without end. */
const MAX_WRAPPINGS = 4;
const MODULE_IN_LAYER = /(?<=\d\.)module\./;

const ANY_WRAPPER = new RegExp(WRAPPERS.map(({ pattern }) => pattern.source).join('|'));

export const isWrapped = (name: string): boolean => ANY_WRAPPER.test(name);

/** Each wrapper in a checkpoint's names, with the series that have it. */
export function wrappersIn({ checkpoint, config, tensors }: SomeFacts): Wrapped[] {
  // Some models build adapters into their own code.
  const buildsAdapters =
    config && hasRemoteCode(config) && Object.keys(config.value).some((name) => /lora$/.test(name));
  const wrapped = tensors?.series.filter(({ template }) => isWrapped(template)) ?? [];
  return WRAPPERS.filter(({ isPeft }) => !isPeft || !(checkpoint.loader === 'peft' || buildsAdapters))
    .map((wrapper) => ({
      ...wrapper,
      series: wrapped.filter(({ template }) => wrapper.pattern.test(template)),
    }))
    .filter(({ series }) => series.length);
}

/** A name with the wrappers taken off. */
export function unwrapped(name: string, rounds = MAX_WRAPPINGS): string {
  const shorter = (isWrapped(name) ? WRAPPERS : []).reduce(
    (rest, { pattern, leaves = '' }) => rest.replace(pattern, leaves),
    name,
  );
  if (shorter !== name) return rounds ? unwrapped(shorter, rounds - 1) : shorter;
  // Once it is known to be no part of the model, this one can be told in any place.
  return name.replace(MODULE_IN_LAYER, '');
}

/** A name with one wrapper taken off, however often it is there. */
export function withoutWrapper(name: string, wrapper: Wrapper, rounds = MAX_WRAPPINGS): string {
  const shorter = name.replace(wrapper.pattern, wrapper.leaves ?? '');
  if (shorter !== name && rounds) return withoutWrapper(shorter, wrapper, rounds - 1);
  return wrapper.text === 'module.' ? shorter.replace(MODULE_IN_LAYER, '') : shorter;
}
