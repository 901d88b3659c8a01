// What vLLM refuses or ignores in adapter_config.json. It needs no tensor and no base model.
import { releasesWith } from '../../../data/releases.js';
import { defineCheck, safeFix, valueAt } from '../../../engine/check.js';
import { adapterConfig } from '../../../facts/adapter.js';
import { type AdapterConfig, PROMPT_METHODS } from '../../../formats/adapter.js';
import { asObject } from '../../../formats/json/json.js';
import { agree, list, quoted, shorten } from '../../../util/words.js';
import { type InRelease, inEachRelease } from '../../each-release.js';
import { advised, setAll } from '../../edits.js';
import { type Habits, HEADS, habitsOf, loraCheck, MERGE } from './facts.js';

const REFUSES = 'refuses the adapter';
const USE_PEFT = 'serve it with peft';

/** These leave the base model's weights as they are. */
const PLAIN_INITS = ['gaussian', 'eva', 'orthogonal', 'mica', 'lora_ga'];

/** Python's truth. */
export const isSet = (value: unknown): boolean =>
  Boolean(value) && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0);

interface Variant {
  readonly field: string;
  /** Default: it is set. */
  readonly isUsed?: (value: unknown) => boolean;
  readonly means: string;
  readonly help: string;
  /** It has no tensor to stumble on, so the releases that do not read the field load it as a plain LoRA. */
  readonly isSilent?: boolean;
}

const VARIANTS: readonly Variant[] = [
  { field: 'use_dora', means: 'adds a magnitude to each module', help: MERGE },
  { field: 'bias', isUsed: (value) => value !== undefined && value !== 'none', means: 'is not "none"', help: MERGE },
  { field: 'lora_bias', means: 'trains biases', help: MERGE },
  { field: 'trainable_token_indices', means: 'trains rows of the embeddings', help: MERGE },
  {
    field: 'init_lora_weights',
    isUsed: (value) => typeof value === 'string' && !PLAIN_INITS.includes(value.toLowerCase()),
    means: 'changes the weights of the base model',
    help: `${MERGE}; or, if the base that you serve has those changed weights, set init_lora_weights to true`,
    isSilent: true,
  },
  {
    field: 'alora_invocation_tokens',
    means: 'applies the adapter only after those tokens',
    help: USE_PEFT,
    isSilent: true,
  },
  { field: 'layer_replication', means: 'repeats layers of the base model', help: USE_PEFT, isSilent: true },
  { field: 'use_bdlora', means: 'stores factors as blocks', help: USE_PEFT, isSilent: true },
  { field: 'use_qalora', means: 'pools the inputs of each module', help: USE_PEFT, isSilent: true },
];

/** vLLM never reads `peft_type`, so a LoRA with none or with a misspelt one loads. */
export const isOtherMethod = ({ method }: AdapterConfig): boolean =>
  method !== 'LORA' && releasesWith('peft', `method/${method}`) !== undefined;

function* variantProblems(config: AdapterConfig, { readsVariants }: Habits): Iterable<InRelease> {
  for (const { field, isUsed = isSet, means, help, isSilent } of VARIANTS) {
    if (!isUsed(config.value[field])) continue;
    const isIgnored = isSilent && !readsVariants;
    yield {
      subject: `vllm ${field}`,
      message: `${field} is ${quoted(config.value[field])}, which ${means}`,
      ...(isIgnored ? { effect: 'loads-wrong', unproven: true, does: 'takes it for a plain LoRA' } : { does: REFUSES }),
      ...(field === 'bias' && !config.value.bias ? advised(setAll(safeFix, config, [], { bias: 'none' })) : { help }),
      at: valueAt(config, field),
    };
  }
}

/** The names in `modules_to_save` that a release refuses. */
export const refusedModules = ({ value, savedModules }: AdapterConfig, { savesHeads }: Habits): string[] =>
  // It goes through a text letter by letter.
  typeof value.modules_to_save === 'string' && value.modules_to_save
    ? [value.modules_to_save]
    : savedModules.filter((name) => !(savesHeads && HEADS.includes(name)));

function* savedProblems(config: AdapterConfig, habits: Habits): Iterable<InRelease> {
  const refused = refusedModules(config, habits);
  if (!refused.length) return;
  yield {
    subject: 'vllm modules_to_save',
    items: refused,
    message: `modules_to_save names ${list(refused.map((name) => shorten(name, 60)))}, which ${agree(refused.length, 'is', 'are')} saved whole`,
    does: REFUSES,
    help: MERGE,
    at: valueAt(config, 'modules_to_save'),
  };
}

/** The scale of a LoRA is its alpha over its rank, or over the root of that. */
function* patternProblems(config: AdapterConfig): Iterable<InRelease> {
  const { r, lora_alpha, use_rslora } = config.value;
  const [ranks, alphas] = [config.value.rank_pattern, config.value.alpha_pattern].map(
    (patterns) => new Map(Object.entries(asObject(patterns) ?? {})),
  );
  const scale = (alpha: unknown, rank: unknown): number => Number(alpha) / Number(rank) ** (use_rslora ? 0.5 : 1);
  const odd = [...(ranks?.keys() ?? []), ...(alphas?.keys() ?? [])].find(
    (key) => Math.abs(scale(alphas?.get(key) ?? lora_alpha, ranks?.get(key) ?? r) - scale(lora_alpha, r)) > 1e-9,
  );
  if (odd === undefined) return;
  const field = ranks?.has(odd) ? 'rank_pattern' : 'alpha_pattern';
  yield {
    subject: 'vllm patterns',
    effect: 'loads-wrong',
    unproven: true,
    message: `${field} gives ${quoted(odd)} a scale of its own`,
    does: 'scales it by lora_alpha and r alone',
    help: `use a newer vLLM, or ${MERGE}`,
    at: valueAt(config, field, odd),
  };
}

function* settingProblems(config: AdapterConfig, habits: Habits): Iterable<InRelease> {
  if (isOtherMethod(config)) {
    return yield {
      subject: 'vllm peft_type',
      message: `peft_type is ${config.method} and not LORA`,
      does: REFUSES,
      help: PROMPT_METHODS.includes(config.method ?? '') ? USE_PEFT : `${MERGE}; or ${USE_PEFT}`,
      at: valueAt(config, 'peft_type'),
    };
  }
  const absent = ['r', 'lora_alpha', 'target_modules'].filter((field) => config.value[field] === undefined);
  if (absent.length) {
    yield {
      subject: 'vllm required fields',
      items: absent,
      message: `adapter_config.json has no ${list(absent)}`,
      does: REFUSES,
      help: 'write the values that were used in training; for r and lora_alpha, peft takes 8',
      at: { file: config.path },
    };
  }
  yield* variantProblems(config, habits);
  yield* savedProblems(config, habits);
  if (!habits.readsVariants) yield* patternProblems(config);
}

export const loraSettings = defineCheck({
  ...loraCheck,
  what: 'the adapter’s settings against vLLM',
  needs: { config: adapterConfig },
  run: ({ config }) => inEachRelease('vllm', habitsOf, (habits) => settingProblems(config, habits)),
});
