// vLLM takes the two factors of each module and a classifier's head, and stops at any other tensor.
import { defineCheck, valueAt } from '../../../engine/check.js';
import { adapterConfig } from '../../../facts/adapter.js';
import type { AdapterConfig } from '../../../formats/adapter.js';
import { hasTokenRows } from '../../../tensors/roles.js';
import { groupBy, namesOf } from '../../../util/collections.js';
import { count, shorten } from '../../../util/words.js';
import { SAVE_AGAIN } from '../../adapter/wording.js';
import { type InRelease, inEachRelease } from '../../each-release.js';
import { type Habits, HEADS, habitsOf, loraCheck, MERGE, servedBase } from './facts.js';
import { type LoraKeys, loraKeys } from './keys.js';
import { isSet, refusedModules } from './settings.js';

const headOf = (name: string): string | undefined => /(?:^|\.)(score|classifier)\.(?:weight|bias)$/.exec(name)?.[1];

const isClassifier = ({ task }: AdapterConfig): boolean => task === 'SEQ_CLS' || task === 'TOKEN_CLS';

const takenHeads = (config: AdapterConfig, { savesHeads, impliesHeads }: Habits): string[] =>
  HEADS.filter((head) => savesHeads && (config.savedModules.includes(head) || (impliesHeads && isClassifier(config))));

/** Whether a tensor comes with a setting that is a finding already. */
function explainer(config: AdapterConfig, habits: Habits): (name: string) => boolean {
  const { use_dora, bias = 'none', lora_bias, trainable_token_indices } = config.value;
  const hasSaved = refusedModules(config, habits).length > 0;
  return (name) =>
    (isSet(use_dora) && name.includes('.lora_magnitude_vector')) ||
    ((bias !== 'none' || isSet(lora_bias)) && name.endsWith('.bias')) ||
    (isSet(trainable_token_indices) && name.includes('.token_adapter.')) ||
    (hasSaved && !name.includes('.lora_'));
}

const KINDS = {
  'adapter name': {
    is: 'named with the adapter’s name left in',
    help: `take that name out of each, or ${SAVE_AGAIN} and not from state_dict()`,
  },
  embeddings: {
    is: 'the whole of the embeddings or the head',
    help: `if no token was added and they were not trained, save with save_embedding_layers=False; or else ${MERGE}`,
  },
  head: { is: 'a head that modules_to_save does not name', help: `name it in modules_to_save, or ${MERGE}` },
  other: { is: 'neither lora_A nor lora_B of a module', help: MERGE },
};

function kindOf(name: string): keyof typeof KINDS {
  if (/\.lora_([AB]\.[^.]+\.weight|embedding_[AB]\.[^.]+)$/.test(name)) return 'adapter name';
  if (headOf(name)) return 'head';
  return hasTokenRows(name.replace(/(\.base_layer)?\.weight$/, '')) ? 'embeddings' : 'other';
}

interface State extends Habits {
  /** The class of the base model, if it is known to have no classifier's head. */
  readonly generator?: string;
}

function* otherProblems(config: AdapterConfig, { others, at }: LoraKeys, state: State): Iterable<InRelease> {
  const [heads, isExplained] = [takenHeads(config, state), explainer(config, state)];
  const isTaken = (name: string): boolean => heads.includes(headOf(name) ?? '');
  // Classes with layers for multi-token prediction pass over those.
  const names = namesOf(others).filter((name) => !isExplained(name) && !/(^|\.)mtp\./.test(name));
  const refused = names.filter((name) => !isTaken(name));
  for (const [kind, tensors] of groupBy(refused, kindOf)) {
    yield {
      subject: `vllm tensors: ${kind}`,
      message: `${count(tensors.length, 'tensor is', 'tensors are')} ${KINDS[kind].is} (${shorten(tensors[0], 120)})`,
      does: 'refuses the adapter',
      help: KINDS[kind].help,
      at,
      tensors,
      explains: [{ about: 'unexpected' }, { about: 'shape', tensors }],
    };
  }
  if (!state.generator || refused.length === names.length) return;
  yield {
    subject: 'vllm head',
    message: `the adapter brings a classifier’s head, and its base model is served as ${state.generator}, which has none`,
    does: 'refuses the adapter',
    help: `save the base model as a classifier and serve that, or ${MERGE}`,
    at: valueAt(config, 'base_model_name_or_path'),
  };
}

export const otherLoraTensors = defineCheck({
  ...loraCheck,
  what: 'the adapter’s tensors against vLLM',
  needs: { config: adapterConfig, keys: loraKeys },
  optional: { servedBase },
  run: ({ config, keys, servedBase }) =>
    inEachRelease(
      'vllm',
      (release): State => {
        const { route, isPooling, architecture } = servedBase?.(release) ?? {};
        return { ...habitsOf(release), generator: route === 'native' && !isPooling ? architecture : undefined };
      },
      (state) => otherProblems(config, keys, state),
    ),
});
