import { served } from '../../../expect/vllm/served.js';
import { baseContextFact } from '../../../facts/adapter.js';
import type { Checkpoint } from '../../../facts/checkpoint.js';
import type { Fact } from '../../../facts/context.js';
import { isInRange, type Version, type VersionRange } from '../../../util/versions.js';
import { vllmCheck } from '../facts.js';

/** What the checks of an adapter share. vLLM does not look at one that lies beside a full model. */
export const loraCheck = {
  ...vllmCheck,
  appliesTo: ({ isMain, loader }: Checkpoint): boolean => isMain && loader === 'peft',
};

/** How the LoRA loader changed. */
const HABITS = {
  /** `--enable-mixed-moe-lora-format` takes experts in either layout. */
  mixesExperts: { since: '0.22' },
  /** `modules_to_save` may name a classifier's head. */
  savesHeads: { since: '0.31' },
  /** It follows `rank_pattern` and `alpha_pattern`, and refuses the variants of LoRA that it used to ignore. */
  readsVariants: { since: '0.32' },
  /** An adapter of the text class reaches the language model of a multimodal one. */
  findsTextNames: { since: '0.33' },
  /** The task of a classifier implies its head. */
  impliesHeads: { since: '0.34' },
  /** The embeddings and the head take a LoRA only with a flag. */
  skipsEmbeddings: { since: '0.35' },
  /** A LoRA of the embeddings may be for fewer tokens than the model has. */
  padsVocabulary: { since: '0.36' },
} satisfies Record<string, VersionRange>;

export type Habits = Readonly<Record<keyof typeof HABITS, boolean>>;

export const habitsOf = (release: Version): Habits =>
  Object.fromEntries(Object.entries(HABITS).map(([name, range]) => [name, isInRange(release, range)])) as Habits;

/** The class that serves the adapter's base model. Absent if that was not found. */
export const servedBase: Fact<Awaited<ReturnType<typeof served>>> = async ({ ask }) =>
  (await ask(baseContextFact))?.ask(served);

export const HEADS = ['classifier', 'score'];

export const MERGE = 'merge the adapter into its base model with merge_and_unload(), and serve that';
