// An adapter's tensors as vLLM parses their names, which is not how peft does.
import { WRAPPER } from '../../../expect/adapter-modules.js';
import { adapterConfig, adapterFact, adapterTensors } from '../../../facts/adapter.js';
import type { Fact } from '../../../facts/context.js';
import { isUnread, type Unread } from '../../../facts/unread.js';
import { PEFT_PREFIX } from '../../../formats/adapter.js';
import type { Tensor } from '../../../tensors/model.js';
import { getOrInsert } from '../../../util/collections.js';
import { isOtherMethod } from './settings.js';

export interface LoraModule {
  /** Before the renames of a class. */
  readonly name: string;
  /** By member, such as `lora_A.weight`. */
  readonly members: Map<string, Tensor>;
}

export interface LoraKeys {
  readonly modules: readonly LoraModule[];
  /** The tensors that are no factor. */
  readonly others: readonly Tensor[];
  readonly at: { readonly file: string };
}

const FACTOR = /\.(lora_[AB]\.weight|lora_embedding_[AB])$/;
/** peft saves these beside the factors of the embeddings and the head, and vLLM passes over them. */
const BASE_COPY = /\.(embed_tokens|lm_head)\.base_layer\.weight$/;

/** The prefix may be absent or doubled. */
const withoutPrefix = (name: string): string =>
  name.startsWith(PEFT_PREFIX) ? name.replaceAll(PEFT_PREFIX, '') : name;

/** Absent for another method than LoRA. */
export const loraKeys: Fact<LoraKeys | Unread | undefined> = async ({ ask, answer }) => {
  const [config, weights] = [await ask(adapterConfig), (await ask(adapterFact))?.weights];
  if (!config || !weights || isOtherMethod(config)) return undefined;
  const tensors = await answer(adapterTensors);
  if (!tensors || isUnread(tensors)) return tensors;
  const modules = new Map<string, LoraModule>();
  const others: Tensor[] = [];
  for (const tensor of tensors.byName.values()) {
    // A wrapper's name is a finding for every loader.
    if (tensor.name.search(WRAPPER) >= 0) continue;
    const [ending, member] = FACTOR.exec(tensor.name) ?? [];
    if (ending && member) {
      const module = withoutPrefix(tensor.name).slice(0, -ending.length);
      getOrInsert(modules, module, (name) => ({ name, members: new Map() })).members.set(member, tensor);
    } else if (!BASE_COPY.test(tensor.name)) others.push(tensor);
  }
  return { modules: [...modules.values()], others, at: { file: weights.checkpoint.path } };
};
