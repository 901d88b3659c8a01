// The adapter's modules against the class that serves its base model.
import { defineCheck, valueAt } from '../../../engine/check.js';
import { tensorsOf } from '../../../expect/adapter-modules.js';
import { adapterConfig, baseModelFact, unreadBase } from '../../../facts/adapter.js';
import type { GatheredFacts } from '../../../facts/gather.js';
import type { Unread } from '../../../facts/unread.js';
import { fieldIn, textSection } from '../../../formats/config.js';
import { groupBy } from '../../../util/collections.js';
import { quoted } from '../../../util/words.js';
import { modulesText } from '../../adapter/wording.js';
import { type InRelease, inEachRelease } from '../../each-release.js';
import { partialExperts } from './experts.js';
import { type Habits, habitsOf, loraCheck, MERGE, servedBase } from './facts.js';
import { type LoraKeys, type LoraModule, loraKeys } from './keys.js';
import { type Fate, FUSED_EXPERTS, type Host, isTokenModule, placer } from './placement.js';
import { isOtherMethod, isSet } from './settings.js';

type Loss = Exclude<Fate, 'applied' | 'unknown'> | 'some experts';
type Wording = Pick<InRelease, 'effect' | 'does' | 'help' | 'unproven'> & { readonly where: string };

const REFUSES = 'refuses the adapter';
const DROPS = 'silently drops what was trained there';
const RETRAIN = `${MERGE}; or train without those modules`;
const MIXED = '--enable-mixed-moe-lora-format';

const WORDINGS: Readonly<Record<Loss, Wording>> = {
  refused: { where: 'for which vLLM’s class has no LoRA layer of that name', does: REFUSES, help: RETRAIN },
  unwrapped: { where: 'which takes no LoRA in vLLM’s class', effect: 'loads-wrong', does: DROPS, help: RETRAIN },
  dropped: {
    where: 'which vLLM’s class does not have under that path',
    effect: 'loads-wrong',
    does: DROPS,
    help: `name the tensors as the base model’s checkpoint names its modules, or ${MERGE}`,
  },
  embedding: {
    where: 'at the embeddings or the head',
    effect: 'some-uses',
    does: 'drops those without a flag',
    help: 'start vLLM with --enable-lora-embedding-modules',
  },
  tower: {
    where: 'outside the language model',
    effect: 'some-uses',
    does: 'drops those without a flag',
    help: 'start vLLM with --enable-tower-connector-lora, unless only text was trained',
  },
  // A tower's factors stay at zero where only text was trained.
  'lost in tower': {
    where: 'outside the language model',
    effect: 'loads-wrong',
    unproven: true,
    does: 'drops those, even with --enable-tower-connector-lora',
    help: `if more than text was trained, ${MERGE}`,
  },
  'other experts': {
    where: 'with the experts in another layout than that of vLLM’s class',
    effect: 'some-uses',
    does: 'refuses the adapter without a flag',
    help: `start vLLM with ${MIXED}, and load the adapter with "is_3d_lora_weight": true`,
  },
  'some experts': {
    where: 'but not every projection of every expert in that layer',
    does: REFUSES,
    help: `${MERGE}; or train all the projections of the experts, or none`,
  },
};

function wordingOf(loss: Loss, [first]: readonly LoraModule[], { mixesExperts }: Habits): Wording {
  const wording = WORDINGS[loss];
  if (loss !== 'other experts') return wording;
  if (!mixesExperts) return { where: wording.where, unproven: true, does: REFUSES, help: RETRAIN };
  if (FUSED_EXPERTS.test(first?.name ?? '')) return wording;
  // With the flag, it looks for single experts under names that were not learnt.
  return { where: wording.where, unproven: true, does: REFUSES, help: `try ${MIXED}, or ${MERGE}` };
}

function problemOf(loss: Loss, modules: readonly LoraModule[], { at }: LoraKeys, habits: Habits): InRelease {
  const { where, ...wording } = wordingOf(loss, modules, habits);
  const tensors = tensorsOf(modules);
  return {
    ...wording,
    subject: `vllm modules: ${loss}`,
    message: `the adapter is for ${modulesText(modules)}, ${where}`,
    at,
    tensors,
    explains: [{ about: 'unexpected', tensors }],
  };
}

/** vLLM cannot resize the base model, as peft does for a tokenizer beside the adapter. */
function* vocabularyProblems(modules: readonly LoraModule[], base: GatheredFacts, host: Host): Iterable<InRelease> {
  const size = base.config && fieldIn(textSection(base.config), ['vocab_size'])?.value;
  for (const module of size ? modules.filter(isTokenModule) : []) {
    const embedded = module.members.get('lora_embedding_A')?.layout?.shape[1];
    const rows = embedded ?? module.members.get('lora_B.weight')?.layout?.shape[0];
    if (!rows || !size || rows === size || (rows < size && (!embedded || host.padsVocabulary))) continue;
    return yield {
      subject: 'vllm vocabulary',
      message: `the adapter is for ${rows} tokens, and its base model has ${size}`,
      does: embedded || !host.skipsEmbeddings ? REFUSES : 'drops or refuses the factors of the head',
      help: `resize the base model and ${MERGE}`,
      tensors: tensorsOf([module]),
      explains: [{ about: 'shape' }],
    };
  }
}

function* moduleOutcomes(keys: LoraKeys, base: GatheredFacts, host: Host): Iterable<InRelease | Unread> {
  const fates = groupBy(keys.modules, placer(host, base));
  const placed = [...(fates.get('applied') ?? []), ...(fates.get('other experts') ?? [])];
  const partial = partialExperts(placed, host.vllmClass, base.config);
  const resized = [...vocabularyProblems(keys.modules, base, host)];
  yield* resized;
  if (partial.length) yield problemOf('some experts', partial, keys, host);
  for (const [fate, modules] of fates) {
    if (fate === 'applied' || (fate === 'other experts' && partial.length)) continue;
    if (fate === 'embedding' && resized.length) continue;
    if (fate !== 'unknown') yield problemOf(fate, modules, keys, host);
    else
      yield {
        what: `whether vLLM applies the adapter to ${modulesText(modules)}`,
        unread: 'the model that its class was learnt from has no such module',
        isUnlearnt: true,
      };
  }
}

const TOWER = /(^|\.)(visual|(vision|audio)_(tower|model)|multi_modal_projector)\./;

/** What the names alone tell, whatever the class. */
function* problemsWithoutBase(keys: LoraKeys, habits: Habits): Iterable<InRelease> {
  const fates = groupBy(keys.modules, (module): Loss | undefined => {
    if (TOWER.test(module.name)) return 'tower';
    return habits.skipsEmbeddings && isTokenModule(module) ? 'embedding' : undefined;
  });
  for (const [fate, modules] of fates) if (fate) yield problemOf(fate, modules, keys, habits);
}

export const loraModules = defineCheck({
  ...loraCheck,
  what: 'the adapter’s modules against the class that vLLM serves',
  needs: { config: adapterConfig, keys: loraKeys },
  optional: { servedBase, base: baseModelFact },
  run: ({ config, keys, servedBase, base }) =>
    inEachRelease(
      'vllm',
      (release) => ({ ...habitsOf(release), model: servedBase?.(release) }),
      ({ model, ...habits }) => {
        // Each of these is a finding that leaves the modules moot.
        if (model?.vllmClass?.lora === false || isSet(config.value.layer_replication)) return [];
        if (!base || !model?.vllmClass?.loraLayers) return problemsWithoutBase(keys, habits);
        return moduleOutcomes(keys, base, { ...habits, vllmClass: model.vllmClass, isPooling: model.isPooling });
      },
    ),
});

/** This much is known behind pointers too. */
export const loraClass = defineCheck({
  ...loraCheck,
  what: 'whether vLLM’s class takes a LoRA on these modules',
  needs: { config: adapterConfig },
  optional: { servedBase },
  *run({ config, servedBase }) {
    if (isOtherMethod(config)) return;
    if (!servedBase) return yield unreadBase(config);
    yield* inEachRelease('vllm', servedBase, function* ({ architecture, vllmClass }) {
      if (vllmClass?.lora === false) {
        yield {
          subject: 'vllm lora',
          message: `the base model is served as ${architecture}, which takes no LoRA`,
          does: 'does not start with --enable-lora',
          help: MERGE,
          at: valueAt(config, 'base_model_name_or_path'),
        };
      } else if (!vllmClass?.loraLayers)
        yield { unread: `the layers of ${quoted(architecture)} were not learnt`, isUnlearnt: true };
    });
  },
});
