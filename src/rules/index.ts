// Parsing and setting up code is most of a small run, so a subject is loaded only for a folder that it can apply to.
// A test case runs with all of these too, and fails if its subject is left out.
import type { LoaderId } from '../data/releases.js';
import type { Check, CheckList } from '../engine/check.js';
import { chatTemplates } from '../facts/chat-templates.js';
import type { Context } from '../facts/context.js';
import { isTimmConfig } from '../facts/other-libraries.js';
import { remoteCodeFact } from '../facts/remote-code.js';
import { hasParts, MODEL_CARD, namesWithRole, type Role } from '../facts/roles.js';
import { trainingState } from '../facts/training-state.js';
import { typeOf } from '../formats/config.js';
import type { Scope } from '../loaders/scope.js';
import { MODULE_FOLDER } from '../loaders/sentence-transformers.js';
import { getOrInsert } from '../util/collections.js';
import { checks as chat } from './chat/index.js';
import { checks as config } from './config/index.js';
import { BUILT_IN_RULES } from './known.js';
import { processorSettings } from './processor/absent-settings.js';
import { preprocessorExists } from './processor/missing-preprocessor.js';
import { type Engine, sharedWith } from './sharing.js';
import { checks as tensors } from './tensors/index.js';
import { checks as tokenizer } from './tokenizer/index.js';
import { checks as weights } from './weights/index.js';

type MayApply = (context: Context, scope: Scope) => unknown;

/** The index of an engine's subject also exports which checks of the others hold there too. */
type Subject = { readonly checks: readonly Check[]; readonly sharing?: Engine };

const ALWAYS = [...chat, ...config, processorSettings, preprocessorExists, ...tensors, ...tokenizer, ...weights];

const hasFile =
  (role: Role): MayApply =>
  ({ folder }) =>
    namesWithRole(folder.names, role).length;

const isFor =
  (loader: LoaderId): MayApply =>
  (_, { active }) =>
    active.some((target) => target.loader === loader);

const isInGit: MayApply = ({ folder, runContext }) =>
  folder.source.isVersioned || runContext.findObjects || runContext.workTree;

const isInPipeline: MayApply = ({ folder, facts }) =>
  hasParts(folder.names) ||
  folder.folders.some((name) => MODULE_FOLDER.test(name)) ||
  facts.checkpoint.loader === 'diffusers' ||
  facts.config?.value._class_name;

const mayBeQuantized: MayApply = ({ facts: { config, tensors } }) =>
  !tensors ||
  !config ||
  tensors.quantization ||
  config.value.quantization_config !== undefined ||
  tensors.series.some(({ forms }) => forms.length);

const SUBJECTS: readonly (readonly [() => Promise<Subject>, MayApply])[] = [
  [() => import('./adapter/index.js'), hasFile('adapterConfig')],
  [() => import('./card/index.js'), ({ folder }) => folder.names.includes(MODEL_CARD)],
  [() => import('./chat/templates.js'), async ({ ask }) => (await ask(chatTemplates)).length],
  [
    async () => ({ checks: [(await import('./chat/generation-whisper.js')).whisperTables] }),
    ({ facts }) => facts.config && typeOf(facts.config) === 'whisper',
  ],
  [() => import('./code/index.js'), ({ ask }) => ask(remoteCodeFact)],
  [
    async () => ({ checks: [(await import('./config/timm.js')).timmArchitecture] }),
    ({ facts }) => facts.config && isTimmConfig(facts.config.value),
  ],
  [
    () => import('./convert/index.js'),
    (context, scope) => context.facts.checkpoint.format !== 'gguf' && isFor('llama.cpp')(context, scope),
  ],
  [() => import('./gguf/index.js'), ({ facts }) => facts.checkpoint.format === 'gguf'],
  [() => import('./git/index.js'), isInGit],
  [() => import('./history/index.js'), ({ runContext }) => runContext.before],
  [
    () => import('./lock/index.js'),
    (context, scope) => hasFile('lock')(context, scope) || context.runContext.require === 'headers',
  ],
  [
    () => import('./mlx/index.js'),
    (context, scope) => isFor('mlx-lm')(context, scope) || context.facts.checkpoint.isMlx,
  ],
  [() => import('./older-releases.js'), (_, { active }) => active.some(({ isNamed }) => isNamed)],
  [() => import('./onnx/index.js'), hasFile('otherWeights')],
  [() => import('./pipeline/index.js'), isInPipeline],
  [() => import('./processor/index.js'), hasFile('processorConfig')],
  [() => import('./quant/index.js'), mayBeQuantized],
  [() => import('./standalone/index.js'), ({ facts }) => facts.checkpoint.standalone],
  [() => import('./training/index.js'), ({ ask }) => ask(trainingState)],
  [() => import('./values/index.js'), ({ runContext }) => runContext.deep],
  [() => import('./vllm/index.js'), isFor('vllm')],
];

const loaded = new Map<() => Promise<Subject>, Promise<Subject>>();
const once = (load: () => Promise<Subject>): Promise<Subject> => getOrInsert(loaded, load, load);

/** Those that may apply to a checkpoint, in the order of their rules, and then `others`. */
export const builtInChecks =
  (others: readonly Check[] = []): CheckList =>
  async (context, scope) => {
    const subjects: Subject[] = [{ checks: ALWAYS }];
    for (const [load, mayApply] of SUBJECTS) if (await mayApply(context, scope)) subjects.push(await once(load));
    const checks = subjects
      .flatMap(({ checks }) => checks)
      .map(sharedWith(...subjects.flatMap(({ sharing }) => sharing ?? [])))
      .sort((a, b) => BUILT_IN_RULES.indexOf(a.rule) - BUILT_IN_RULES.indexOf(b.rule));
    return [...checks, ...others];
  };

/** Whatever the folder. */
export async function allChecks(): Promise<Check[]> {
  const checks = [...ALWAYS];
  for (const [load] of SUBJECTS) checks.push(...(await once(load)).checks);
  return checks;
}
