import { getOrInsert } from '../util/collections.js';
import type { Header, Layout } from './weights/format.js';

// How the tensors of a LoRA file are named, by diffusers, Kohya's scripts, LyCORIS and MLX.

export interface LoraTensor {
  readonly name: string;
  readonly shape: Layout['shape'];
}

/** An adapted module, with its factors and whatever else is stored for it. */
export interface LoraModule {
  readonly name: string;
  /** The factor that the input meets first, and the other one. */
  down?: LoraTensor;
  up?: LoraTensor;
  /** By what follows the module's name, such as `alpha` or `lora_A.weight`. */
  readonly members: Map<string, LoraTensor>;
}

const DOWN = /^(lora_A(\.[^.]+)?\.weight|(lora_|lora\.|lora_linear_layer\.)?down\.weight|lora_a)$/;
const UP = /^(lora_B(\.[^.]+)?\.weight|(lora_|lora\.|lora_linear_layer\.)?up\.weight|lora_b)$/;
const MEMBER = /\.(lora[_.]|hada_|lokr_|oft_|base_layer\.|(alpha|dora_scale|diff|diff_b|[wb]_norm|on_input)$)/;
/** Kohya writes a module's path with underscores, so the first dot ends it. */
const FLAT_MODULE = /^(lora|lycoris|oft)_[^.]+(?=\.)/;

function moduleNameOf(tensor: string): string {
  const [flat] = FLAT_MODULE.exec(tensor) ?? [];
  // The attention processors of old diffusers have `to_q_lora.down.weight`.
  const end = MEMBER.exec(tensor)?.index ?? /(?<=_lora\d?)\.(down|up)\.weight$/.exec(tensor)?.index;
  return flat ?? tensor.slice(0, end);
}

/** A tensor that belongs to no adapted module stands as one of its own, with the member "". */
export function loraModulesOf({ names, layouts }: Header): LoraModule[] {
  const modules = new Map<string, LoraModule>();
  names.forEach((name, i) => {
    const module = getOrInsert(modules, moduleNameOf(name), (name): LoraModule => ({ name, members: new Map() }));
    const member = name.slice(module.name.length + 1);
    const tensor = { name, shape: layouts[i]?.shape ?? [] };
    module.members.set(member, tensor);
    if (DOWN.test(member)) module.down = tensor;
    if (UP.test(member)) module.up = tensor;
  });
  return [...modules.values()];
}

export const tensorsIn = (modules: readonly LoraModule[]): string[] =>
  modules.flatMap(({ members }) => [...members.values()].map(({ name }) => name));

/** The rank that each factor has, for a linear layer or a convolution. MLX stores both factors transposed. */
export function ranksOf({ down, up }: LoraModule): { down?: number; up?: number } {
  const isTransposed = (down ?? up)?.name.match(/\.lora_[ab]$/);
  const sizeOf = (tensor: LoraTensor | undefined, axis: number) =>
    // Three axes are those of experts, which each library stacks in its own way.
    tensor && [2, 4].includes(tensor.shape.length) && !tensor.shape.includes(0) ? tensor.shape[axis] : undefined;
  return { down: sizeOf(down, isTransposed ? 1 : 0), up: sizeOf(up, isTransposed ? 0 : 1) };
}
