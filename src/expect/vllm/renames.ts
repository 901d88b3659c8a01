import type { Rename, VllmClass } from '../../data/vllm.js';
import { getOrInsert } from '../../util/collections.js';

/** No model has such a name, and some patterns take quadratic time. */
const LONGEST_NAME = 500;

const patterns = new Map<string, RegExp>();

function applied(name: string, [kind, from, to]: Rename): string | null {
  const by = (replace: (text: string) => string) => (to === null ? null : replace(to));
  if (kind === 'prefix') return name.startsWith(from) ? by((text) => text + name.slice(from.length)) : name;
  if (kind === 'suffix')
    return name.endsWith(from) ? by((text) => name.slice(0, name.length - from.length) + text) : name;
  if (kind === 'substr') return name.includes(from) ? by((text) => name.replace(from, () => text)) : name;
  const pattern = getOrInsert(patterns, from, () => new RegExp(from.replaceAll('(?P<', '(?<'), 'g'));
  if (name.length > LONGEST_NAME || name.search(pattern) < 0) return name;
  return by((text) => name.replace(pattern, text.replace(/\\(\d)|\\g<(\d)>/g, '$$$1$2')));
}

/** The name under which a class looks for a stored tensor or module. Undefined if it drops that. */
export function renamed(stored: string, { renames = [] }: VllmClass): string | undefined {
  let name: string | null = stored;
  for (const rename of renames) name = name === null ? null : applied(name, rename);
  return name ?? undefined;
}

/** For a class that leaves the list to its language model. */
const USUAL_FUSED = { qkv_proj: ['q_proj', 'k_proj', 'v_proj'], gate_up_proj: ['gate_proj', 'up_proj'] };

/** The fused layer that a module or tensor is a piece of, as `self_attn.qkv_proj` is for `self_attn.k_proj`. */
export function fusedName(name: string, { packed = USUAL_FUSED }: VllmClass): string | undefined {
  const parts = name.split('.');
  for (const [fused, pieces] of Object.entries(packed)) {
    const at = parts.findLastIndex((part) => part !== fused && pieces.includes(part));
    if (at >= 0) return parts.with(at, fused).join('.');
  }
  return undefined;
}
