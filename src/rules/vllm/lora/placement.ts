// What becomes of each module of an adapter in a class of vLLM, which checks only the last part of a name.

import type { VllmClass } from '../../../data/vllm.js';
import { renamed } from '../../../expect/vllm/renames.js';
import type { GatheredFacts } from '../../../facts/gather.js';
import { DEPTH_FIELDS, fieldIn, textSection } from '../../../formats/config.js';
import { withoutBlockNumbers } from '../../../tensors/parameters.js';
import { getOrInsert } from '../../../util/collections.js';
import { pathsTo } from '../../../util/dotted.js';
import type { Habits } from './facts.js';
import type { LoraModule } from './keys.js';

export type Fate =
  | 'applied'
  /** No layer has that last name. */
  | 'refused'
  /** No layer has that whole name. */
  | 'dropped'
  /** The layer is there, and takes no LoRA. */
  | 'unwrapped'
  /** The class that was learnt had no such module, and this base model may have it. */
  | 'unknown'
  /** A flag makes these apply. */
  | 'embedding'
  | 'tower'
  | 'other experts'
  /** In a tower, and no flag helps. */
  | 'lost in tower';

export interface Host extends Habits {
  readonly vllmClass: VllmClass;
  readonly isPooling: boolean;
}

const lastOf = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

/** Of the two fused parameters of experts, peft names the first `experts.base_layer`. */
export const FUSED_EXPERTS = /\.experts(\.base_layer)?$/;

export const isTokenModule = ({ name, members }: LoraModule): boolean =>
  lastOf(name) === 'lm_head' || members.has('lora_embedding_A');

/** The names that the manager tries for a module. */
function spellings(name: string, { vllmClass: { loraLanguage }, isPooling, findsTextNames }: Host): string[] {
  const language = findsTextNames && loraLanguage?.replace(/\.?$/, '.');
  return [
    name,
    ...(isPooling ? [`model.${name}`] : []),
    ...(language ? [language + name, language + name.replace(/^model\./, '')] : []),
  ];
}

export function placer(host: Host, base: GatheredFacts): (module: LoraModule) => Fate {
  const { loraNames = [], loraLayers = {}, loraLacks = [], loraTowers = [], loraSkips = [] } = host.vllmClass;
  // A name that the class drops from a checkpoint is kept in an adapter.
  const renames = host.vllmClass.renames?.filter(([, , to]) => to !== null);
  const inVllm = (name: string): string =>
    withoutBlockNumbers(renamed(`${name}.`, { renames })?.replace(/\.$/, '') ?? name);
  const layers = new Set(
    Object.entries(loraLayers).flatMap(([parent, names]) => names.map((name) => (parent ? `${parent}.${name}` : name))),
  );
  const layerPaths = new Set([...layers].flatMap(pathsTo));
  const storedNames = base.tensors?.series.map(({ template }) => inVllm(template.replaceAll('*', '0')));
  const stored = storedNames && new Set(storedNames.flatMap(pathsTo));
  const depth = base.config && fieldIn(textSection(base.config), DEPTH_FIELDS)?.value;

  function isAccepted(name: string): boolean {
    const experts = name.indexOf('.experts');
    if (experts < 0) return loraNames.includes(lastOf(name));
    const isFused = FUSED_EXPERTS.test(name);
    return loraNames.some((known) => (isFused ? known.startsWith('experts') : known === name.slice(experts + 1)));
  }

  function fateOf(name: string): Fate {
    if (loraSkips.some((part) => `.${name}.`.includes(`.${part}`))) return 'applied';
    const tried = spellings(name.replace(FUSED_EXPERTS, '.experts'), host);
    const isIn = (names?: ReadonlySet<string>): boolean => tried.some((one) => names?.has(one));
    if (loraTowers.some((prefix) => name.startsWith(prefix))) {
      if (!isAccepted(name)) return 'refused';
      return host.vllmClass.loraInTowers && layers.has(name) ? 'tower' : 'lost in tower';
    }
    if (isIn(layers)) return 'applied';
    const isOtherLayout = FUSED_EXPERTS.test(name)
      ? isIn(layerPaths)
      : tried.some((one) => layers.has(one.replace(/(?<=\.experts)\.\*\.[^.]+$/, '')));
    if (isOtherLayout) return 'other experts';
    if (isIn(new Set(loraLacks))) return isAccepted(name) ? 'unwrapped' : 'refused';
    if (lastOf(name) !== 'lm_head' && (!stored || isIn(stored))) return 'unknown';
    return isAccepted(name) ? 'dropped' : 'refused';
  }

  const fates = new Map<string, Fate>();
  return (module) => {
    const fate = getOrInsert(fates, withoutBlockNumbers(module.name), () => fateOf(inVllm(module.name)));
    if (fate !== 'applied') return fate;
    if (host.skipsEmbeddings && isTokenModule(module)) return 'embedding';
    const [, layer] = /(?:^|\.)layers\.(\d+)\./.exec(module.name) ?? [];
    return depth && Number(layer) >= depth ? 'dropped' : fate;
  };
}
