import type { Problem } from '../../engine/problem.js';
import type { Config, Shard, SomeFacts } from '../../facts/checkpoint.js';
import { shardList } from '../../facts/weight-files.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { asCount, asObject } from '../../formats/json/json.js';
import { sumOf } from '../../util/collections.js';
import { byteSize, count } from '../../util/words.js';

// Sizes that no dtype and no quantization explains.

/** Half a bit a value. The narrowest quantizations take twice that, and keep their embeddings wider. */
const VALUES_PER_BYTE = 16;
/** The length of a header, then for each tensor its dtype, shape and offsets at their shortest. */
const SAFETENSORS = { fixed: 8, tensor: 48 };
/** The names of the classes that a pickle of one tensor needs. A tied tensor adds only its name. */
const TORCH = { fixed: 200, tensor: 0 };
/** The entries of two factors under peft's names. */
const LORA_BYTES = 168;
/** The counts, and the keys of a split or of an adapter. */
const GGUF_FILE_BYTES = 100;
/** The keys, a dozen tensors and a few tokens. A vocabulary of the 256 bytes alone takes more. */
const GGUF_MODEL_BYTES = 4096;
/** What llama.cpp reads as GGUF beside a model. It may be a few short vectors. */
const GGUF_ADDITION = /lora|adapter|control|vector|imatrix/i;

interface Minimum {
  readonly bytes: number;
  /** Continues "too small for". */
  readonly what: string;
}

export const forValues = (values: number, file = 'config.json'): Minimum => ({
  bytes: values / VALUES_PER_BYTE,
  what: `the ${count(values, 'value')} that ${file} gives, however they are quantized`,
});

function widthOf(config?: Config): number {
  const fields = asObject(config?.value.text_config) ?? config?.value;
  return asCount(fields?.hidden_size ?? fields?.n_embd ?? fields?.d_model) ?? 0;
}

function forFile({ listed }: Shard, { checkpoint: { format, form } }: SomeFacts): Minimum[] {
  if (format === 'gguf') return [{ bytes: GGUF_FILE_BYTES, what: 'a GGUF file' }];
  if (format === 'other' || (!listed.length && form !== 'single')) return [];
  const { fixed, tensor } = format === 'torch' ? TORCH : SAFETENSORS;
  const bytes = fixed + (sumOf(listed, (name) => name.length + tensor) || tensor);
  const what = listed.length
    ? `even the names of the ${count(listed.length, 'tensor')} that the index places there`
    : `a ${format === 'torch' ? 'PyTorch' : format} file with a tensor in it`;
  return [{ bytes, what }];
}

/** What the format and the plainest fields demand of all the weights together, whatever the architecture. */
export function minimumsOf({ checkpoint, config }: SomeFacts, adapter?: AdapterConfig, base?: Config): Minimum[] {
  const { format, loader, path } = checkpoint;
  if (format === 'gguf')
    return GGUF_ADDITION.test(path.split('/').slice(-2).join('/'))
      ? []
      : [{ bytes: GGUF_MODEL_BYTES, what: 'a GGUF model' }];
  if (loader === 'transformers') {
    const width = widthOf(config);
    return [{ ...forValues(width ** 2), what: `one matrix of the width ${width} that config.json gives` }];
  }
  if (loader !== 'peft' || adapter?.method !== 'LORA') return [];
  const rank = adapter.rankPattern.length ? 1 : (adapter.rank ?? 1);
  return [
    { bytes: LORA_BYTES, what: 'the two factors of a LoRA' },
    { ...forValues(rank * widthOf(base)), what: `one factor of rank ${rank} on its base model` },
  ];
}

const problemOf = (shards: readonly Shard[], { what }: Minimum, likewise: readonly Shard[] = []): Problem => ({
  subject: 'too-small',
  message: `${shardList(shards)}: ${byteSize(sumOf(shards, ({ size = 0 }) => size))}, far too small for ${what}${likewise.length ? `; likewise ${shardList(likewise)}` : ''}; what was stored is cut short, empty or no weights at all`,
  help: 'upload or export again; an error page or another pointer may have been stored in place of the weights',
  at: { shard: shards[0]?.name ?? '' },
});

/** The files among `unread` that cannot hold their own tensors, of which `values` counts those that are known. */
export function tooSmallFiles(
  unread: readonly Shard[],
  facts: SomeFacts,
  values?: ReadonlyMap<string, number>,
): Problem | undefined {
  const [first, ...others] = unread.flatMap((shard) => {
    const minimums = [forValues(values?.get(shard.name) ?? 0), ...forFile(shard, facts)];
    const minimum = minimums.find(({ bytes }) => (shard.size ?? 0) < bytes);
    return minimum ? [{ shard, minimum }] : [];
  });
  const likewise = others.map(({ shard }) => shard);
  return first && problemOf([first.shard], first.minimum, likewise);
}

export function tooSmallTogether(shards: readonly Shard[], minimums: readonly Minimum[]): Problem | undefined {
  const size = sumOf(shards, (shard) => shard.size ?? 0);
  const minimum = minimums.find(({ bytes }) => size < bytes);
  return minimum && problemOf(shards, minimum);
}

/** A split may hold one short vector and no more, though it seldom does. */
export function tinySplits(unread: readonly Shard[]): Problem | undefined {
  const tiny = unread.filter(({ size = 0 }) => size < GGUF_MODEL_BYTES);
  if (!tiny.length || !unread.some(({ size = 0 }) => size > 1000 * GGUF_MODEL_BYTES)) return undefined;
  return { ...problemOf(tiny, { bytes: GGUF_MODEL_BYTES, what: 'a split of this model' }), unproven: true };
}
