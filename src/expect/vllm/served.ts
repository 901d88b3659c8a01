// Which class a release of vLLM builds from a folder. It goes by `architectures`, where transformers goes by `model_type`.
import { memberOf } from '../../data/entry.js';
import { supports } from '../../data/releases.js';
import { type VllmClass, vllmClass } from '../../data/vllm.js';
import type { Fact } from '../../facts/context.js';
import { asString, asStrings } from '../../formats/json/json.js';
import { MODULES } from '../../loaders/sentence-transformers.js';
import { getOrInsert } from '../../util/collections.js';
import type { Version } from '../../util/versions.js';
import { catalogueOf } from '../model-class.js';

export interface Served {
  /** The name in `architectures` that decides, or else the base model of the type. Empty if there is neither. */
  readonly architecture: string;
  /** `native`: by a class of its own. `backend`: by transformers' class. `unknown`: the data does not say. */
  readonly route: 'native' | 'backend' | 'removed' | 'unservable' | 'unknown';
  readonly vllmClass?: VllmClass;
  /** It embeds or classifies, and does not generate. */
  readonly isPooling: boolean;
  /** A generator's class is adapted to that, and then takes tensors with or without the base model's prefix. */
  readonly isAdapted: boolean;
  /** It passes over a generator's head, as all embedders do but the backend's own. */
  readonly skipsHead?: boolean;
}

const GENERATORS = ['ForCausalLM', 'ForConditionalGeneration', 'ChatModel', 'LMHeadModel'];
const POOLERS = [
  ...['ForTextEncoding', 'EmbeddingModel', 'ForSequenceClassification', 'ForTokenClassification'],
  ...['ForAudioClassification', 'ForImageClassification', 'ForVideoClassification', 'ClassificationModel'],
  ...['ForRewardModeling', 'RewardModel', 'Model'],
];
const SUFFIXES = [...GENERATORS, ...POOLERS];

function servedAs(architectures: readonly string[], isEmbedder: boolean, release: Version): Served {
  const has = (kind: string, name: string): boolean => supports('vllm', `${kind}/${name}`, release);
  const registered = architectures.find((name) => has('architecture', name));
  const architecture = registered ?? architectures[0] ?? '';
  const own = vllmClass(architecture, release);
  if (registered) {
    const isAdapted = isEmbedder && !own?.pooling;
    const isPooling = isEmbedder || !!own?.pooling;
    const skipsHead = isPooling && (isAdapted || !own?.backend);
    return { architecture, route: 'native', vllmClass: own, isPooling, isAdapted, skipsHead };
  }
  const suffix = SUFFIXES.find((ending) => architecture.endsWith(ending)) ?? '';
  const isPooling = isEmbedder || POOLERS.includes(suffix);
  const relatives = suffix && isPooling ? SUFFIXES.map((other) => architecture.slice(0, -suffix.length) + other) : [];
  const relative = relatives.find((name) => has('architecture', name));
  const route = (['removed', 'unservable', 'backend'] as const).findLast((kind) => has(kind, architecture));
  if (!relative || route === 'unservable')
    return { architecture, route: route ?? 'unknown', isPooling, isAdapted: false };
  // What was learnt of a relative with towers or a head of its own says nothing of this name.
  const inherited = vllmClass(relative, release);
  const known = own?.learnt
    ? own
    : { ...inherited, learnt: inherited?.learnt && !inherited.pooling && !inherited.multimodal };
  return { architecture, route: 'native', vllmClass: known, isPooling, isAdapted: !own?.learnt, skipsHead: true };
}

/** Releases that serve the folder alike give one object. Absent without a config. */
export const served: Fact<((release: Version) => Served) | undefined> = async ({ facts: { config }, folder, ask }) => {
  if (!config) return undefined;
  const named = asStrings(config.value.architectures).slice(0, 10);
  const entry = named.length ? undefined : (await ask(catalogueOf)).entry(asString(config.value.model_type) ?? '');
  const architectures = named.length ? named : [memberOf(entry?.auto, 'AutoModel') ?? ''];
  const [byRelease, alike] = [new Map<Version, Served>(), new Map<string, Served>()];
  return (release) =>
    getOrInsert(byRelease, release, () => {
      const found = servedAs(architectures, folder.names.includes(MODULES), release);
      return getOrInsert(alike, JSON.stringify(found), () => found);
    });
};
