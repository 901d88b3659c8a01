import { adapterFact, adapterTensors } from '../facts/adapter.js';
import type { Fact } from '../facts/context.js';
import { isUnread, type Unread } from '../facts/unread.js';
import { type AdapterConfig, ALL_LINEAR, type ModuleChoice, PEFT_PREFIX, readAdapterKey } from '../formats/adapter.js';
import { asCount } from '../formats/json/json.js';
import { anyOf, candidatesIn, type Matcher, pythonPattern } from '../formats/patterns.js';
import type { Tensor, Tensors } from '../tensors/model.js';
import { getOrInsert } from '../util/collections.js';
import { pathsTo } from '../util/dotted.js';

// An adapter's tensors by the module that they adapt, and what its config says of each such module.

export interface AdaptedModule {
  /** As the base model knows it. */
  readonly name: string;
  /** By member, such as `lora_A.weight`. */
  readonly members: Map<string, Tensor>;
}

/** What is wrong in a name. */
export type Misnaming = 'wrapper' | 'no prefix' | 'doubled prefix' | 'adapter name';

export interface AdapterContents {
  readonly modules: readonly AdaptedModule[];
  /** The other tensors, by their names in the base model. */
  readonly whole: ReadonlyMap<string, Tensor>;
  readonly misnamed: ReadonlyMap<Misnaming, readonly string[]>;
  /** The name that is left in, if one is. */
  readonly adapterName?: string;
  /** The adapter's weights. Beside a full model, a tensor's location would be looked for among that model's. */
  readonly at: { readonly file: string };
}

export const WRAPPER = /^(module\.)+|(?<=^|\.)_(orig_mod|checkpoint_wrapped_module|fsdp_wrapped_module)\./g;
const PREFIXES = /^(base_model\.model\.)*/;

/** Names are normalized first, so that a missing key shows beside a wrong prefix. */
function contentsOf({ byName }: Tensors, method?: string): Omit<AdapterContents, 'at'> {
  const modules = new Map<string, AdaptedModule>();
  const whole = new Map<string, Tensor>();
  const misnamed = new Map<Misnaming, string[]>();
  let adapterName: string | undefined;
  for (const tensor of byName.values()) {
    const unwrapped = tensor.name.replace(WRAPPER, '');
    const bare = unwrapped.replace(PREFIXES, '');
    const key = readAdapterKey(bare, method);
    if (!key) {
      whole.set(bare, tensor);
      continue;
    }
    const note = (kind: Misnaming) => getOrInsert(misnamed, kind, () => []).push(tensor.name);
    if (unwrapped !== tensor.name) note('wrapper');
    if (bare === unwrapped) note('no prefix');
    if (unwrapped.length - bare.length > PEFT_PREFIX.length) note('doubled prefix');
    if (key.adapterName !== undefined) note('adapter name');
    adapterName ??= key.adapterName;
    getOrInsert(modules, key.module, (name) => ({ name, members: new Map() })).members.set(key.member, tensor);
  }
  return { modules: [...modules.values()], whole, misnamed, adapterName };
}

/** Absent for an adapter with no tensor. */
export const adapterContents: Fact<AdapterContents | Unread | undefined> = async ({ ask, answer }) => {
  const { config, weights } = (await ask(adapterFact)) ?? {};
  const tensors = await answer(adapterTensors);
  if (isUnread(tensors)) return tensors;
  if (!config || !weights || !tensors?.byName.size) return undefined;
  return { ...contentsOf(tensors, config.method), at: { file: weights.checkpoint.path } };
};

/** A head may be tied or new, and a bare parameter is no module. */
export const isInLayer = ({ name }: AdaptedModule): boolean => /\.\d+\./.test(name) && !name.includes('.base_layer');

export const tensorsOf = (modules: readonly AdaptedModule[]): string[] =>
  modules.flatMap(({ members }) => [...members.values()].map(({ name }) => name));

/** The two factors of a LoRA, and the names that they have or should have. */
export function factorsOf({ members }: AdaptedModule) {
  const isEmbedding = members.has('lora_embedding_A') || members.has('lora_embedding_B');
  const [nameOfA, nameOfB] = isEmbedding
    ? ['lora_embedding_A', 'lora_embedding_B']
    : ['lora_A.weight', 'lora_B.weight'];
  return { a: members.get(nameOfA), b: members.get(nameOfB), nameOfA, nameOfB, isEmbedding };
}

/** peft wraps MultiheadAttention whole, and adapts the projection inside it unasked. */
const chosenName = (module: string): string => module.replace(/\.base_layer(\..*)?$/s, '');

/** For use inside `decideEach`, as are the two below. */
export function chooser(choice: ModuleChoice): Matcher {
  if (typeof choice === 'string') return pythonPattern(choice, { suffix: '$' });
  const suffixes = new Set(choice);
  return (name) => suffixes.has(name) || pathsTo(name).some((path) => suffixes.has(name.slice(path.length + 1)));
}

function layerChooser({ layers, layersPatterns, targets }: AdapterConfig): Matcher {
  if (!layers || typeof targets === 'string') return () => true;
  // peft takes the last number in the name, or the one after the first pattern that is there.
  const before = layersPatterns.length ? layersPatterns : ['[^.]*'];
  const precedesLayer = anyOf(before.map((text) => pythonPattern(`.*\\.(?:${text})`, { suffix: '$', text })));
  const [numbers, names] = [new Set(layers.map(String)), new Set(targets)];
  return (name) =>
    names.has(name) ||
    [...name.matchAll(/\.(\d+)(?=\.)/g)].some(
      ({ 1: number = '', index }) => numbers.has(number) && precedesLayer(name.slice(0, index)),
    );
}

/** The field that keeps peft from adapting a module, if one does. */
export function omitter(config: AdapterConfig): (module: string) => string | undefined {
  const { targets, excluded, targetParameters } = config;
  const isTarget =
    targets === undefined || targets.toString().toLowerCase() === ALL_LINEAR ? undefined : chooser(targets);
  const isExcluded = excluded ? chooser(excluded) : undefined;
  const isInLayers = layerChooser(config);
  return (module) => {
    const name = chosenName(module);
    if (targetParameters.length && !isTarget?.(name)) return undefined;
    if (isExcluded?.(name)) return 'exclude_modules';
    if (isTarget && !isTarget(name)) return 'target_modules';
    return isInLayers(name) ? undefined : 'layers_to_transform';
  };
}

interface Rank {
  readonly value?: number;
  /** The key of `rank_pattern` that gives it. */
  readonly pattern?: string;
}

export function ranker({ rank, rankPattern }: AdapterConfig): (module: string) => Rank {
  const rows = rankPattern.map(([pattern, value]) => ({
    matches: pythonPattern(`(.*\\.)?(${pattern})$`, { text: pattern }),
    rank: { pattern, value: asCount(value) },
  }));
  const candidatesFor = candidatesIn(rows, ({ matches }) => matches.sources);
  return (module) => {
    const name = chosenName(module);
    return candidatesFor(name).find(({ matches }) => matches(name))?.rank ?? { value: rank };
  };
}
