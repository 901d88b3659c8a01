// A head puts the backbone one level down, and peft fills an adapter by whole names.

import { memberOf } from '../../data/entry.js';
import { defineFolderCheck, type Fixing, loadsWrong, type Problem } from '../../engine/check.js';
import { type AdaptedModule, adapterContents, isInLayer, tensorsOf } from '../../expect/adapter-modules.js';
import { type BaseClasses, baseClasses, hasModule } from '../../expect/base-class.js';
import { destinations } from '../../expect/conversions.js';
import type { Expectation } from '../../expect/expectation.js';
import { type Adapter, adapterConfig, adapterFact, baseModelFact } from '../../facts/adapter.js';
import { type AdapterConfig, hasOwnClass, PEFT_PREFIX, TASK_CLASSES } from '../../formats/adapter.js';
import { MODULES } from '../../loaders/sentence-transformers.js';
import { pathsTo } from '../../util/dotted.js';
import { shorten } from '../../util/words.js';
import { renameTensors } from '../renames.js';
import { invalidAdapter } from './rules.js';

/** How each name starts, and how it should. */
interface Shift {
  readonly from: string;
  /** Undefined where it is the backbone's name, which only the base model can tell. */
  readonly to?: string;
  readonly unproven: boolean;
}

const MAX_WRAPPERS = 3;

function shiftInto(built: Expectation, modules: readonly AdaptedModule[]): Omit<Shift, 'unproven'> | undefined {
  const name = modules[0]?.name ?? '';
  const renames = built.conversions.flatMap(({ rules }) => rules.flatMap(({ from, steps }) => (steps ? [] : from)));
  // peft applies the renames of transformers, and a language model's path is that of another architecture.
  if (name.includes('language_model.') || renames.some((from) => new RegExp(from).test(name.slice(0, 500))))
    return undefined;
  if (modules.some((module) => hasModule(built, module.name))) return undefined;
  const starts = [
    '',
    ...pathsTo(name)
      .slice(0, MAX_WRAPPERS)
      .map((path) => `${path}.`),
  ];
  return starts
    .flatMap((from) => ['', built.prefix].map((to) => ({ from, to })))
    .find(({ from, to }) => hasModule(built, to + name.slice(from.length)));
}

/** A language model's adapter on a multimodal base. Its author may have loaded the language model alone. */
function shiftIntoTower({ model, saved }: BaseClasses, { name }: AdaptedModule): Shift | undefined {
  const [from, to] = ['model.', 'model.language_model.'];
  const byAuto = memberOf(model.entry.auto, 'AutoModelForCausalLM') ?? saved.className;
  const isRenamed = destinations(saved)(`${name}.weight`).names.some((one) => saved.expectedTensors.has(one));
  const isInTower = name.startsWith(from) && hasModule(saved, to + name.slice(from.length));
  return isInTower && !isRenamed && byAuto === saved.className ? { from, to, unproven: true } : undefined;
}

/** No class of transformers for these tasks has such a stack at its top. */
const HEADED_TASKS = ['CAUSAL_LM', 'SEQ_CLS', 'TOKEN_CLS', 'QUESTION_ANS'];
const BARE_DECODER = /^(layers\.\d+\.(self_attn|linear_attn|mlp)|h\.\d+\.(attn|self_attention|mlp))\./;
const BARE_ENCODER = /^encoder\.layer\.\d+\./;
const UNDER_HEAD = /^(model\.(?=layers\.)|transformer\.(?=h\.)|(bert|roberta)\.(?=encoder\.))/;
const WRAPPED = /^(model|pretrained_model|policy)\.(?=model\.layers\.)/;

/** What the names alone tell. A module of any other form suggests a class of the author's own. */
function likelyShift({ task = '', base }: AdapterConfig, modules: readonly AdaptedModule[]): Shift | undefined {
  const names = modules.map(({ name }) => name).filter((name) => !/(^|\.)(lm_head|embed_tokens)$/.test(name));
  const startOfAll = (pattern: RegExp) =>
    names.every((name) => pattern.test(name)) ? pattern.exec(names[0] ?? '')?.[0] : undefined;
  const isHeaded = HEADED_TASKS.includes(task);
  // Only a model that generates takes the task CAUSAL_LM, while a backbone may get a classifier's from its author.
  if (isHeaded && startOfAll(BARE_DECODER)) return { from: '', unproven: task !== 'CAUSAL_LM' || !base };
  if (isHeaded && startOfAll(BARE_ENCODER)) return { from: '', unproven: true };
  const from = isHeaded ? startOfAll(WRAPPED) : task === 'FEATURE_EXTRACTION' && startOfAll(UNDER_HEAD);
  return from ? { from, to: '', unproven: true } : undefined;
}

function helpFor({ from, to }: Shift, { task }: AdapterConfig): string {
  const [old, wanted] = [from, to ?? 'model.'].map((start) => `"${PEFT_PREFIX}${shorten(start, 80)}"`);
  const rename = `replace ${old} with ${wanted} in each name${to === undefined ? ' ("model" is the backbone’s name in most decoders)' : ''}`;
  if (!from)
    return `if it was trained on the model without its head, set task_type to "FEATURE_EXTRACTION"; or ${rename}`;
  return task === 'FEATURE_EXTRACTION' ? `set task_type to that of the model that was trained, or ${rename}` : rename;
}

/** It chooses, since another task_type may be what is meant. A head is where it belongs already. */
function shiftFix(
  { weights }: Adapter,
  { from, to = '' }: Omit<Shift, 'unproven'>,
  isBuilt: (module: string) => boolean,
): Fixing {
  const [old, wanted] = [PEFT_PREFIX + from, PEFT_PREFIX + to];
  function nameOf(name: string): string {
    const path = to + name.slice(old.length);
    return name.startsWith(old) && pathsTo(path).some(isBuilt) ? PEFT_PREFIX + path : name;
  }
  const title = `replace "${shorten(old, 100)}" with "${wanted}" in tensor names`;
  return weights ? renameTensors(weights, { title, safety: 'unsafe' }, nameOf) : {};
}

/** With no base model at hand: the decoders that have `layers.0.self_attn` keep it under `model`. */
const usualBackboneFix = (adapter: Adapter, modules: readonly AdaptedModule[]): Fixing =>
  modules.some(({ name }) => /^layers\.\d+\.self_attn\./.test(name))
    ? shiftFix(adapter, { from: '', to: 'model.' }, (module) => /^model\.(layers|embed_tokens|norm)$/.test(module))
    : {};

export const levels = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the paths of the adapter’s modules',
  impacts: [loadsWrong('peft')],
  needs: { adapter: adapterFact, config: adapterConfig, contents: adapterContents },
  optional: { classes: baseClasses, base: baseModelFact },
  *run({ adapter, config, contents: { modules, misnamed, at }, classes, base }): Iterable<Problem> {
    const inLayers = modules.filter(isInLayer);
    const [first] = inLayers;
    // An embedder's adapter is loaded by transformers, which adds or strips the backbone's name.
    if (!first || misnamed.has('no prefix') || adapter.names.includes(MODULES) || hasOwnClass(config)) return;
    const { built, saved } = classes ?? {};
    const known = built && shiftInto(built, inLayers);
    // PeftModel takes any model for this task, so whoever loads the base as it was saved gets the adapter.
    const unproven = config.task === 'FEATURE_EXTRACTION' && Boolean(saved && hasModule(saved, first.name));
    const isGuessed = !built && (!base || classes);
    const inTower = classes && !built ? shiftIntoTower(classes, first) : undefined;
    const shift = known ? { ...known, unproven } : (inTower ?? (isGuessed && likelyShift(config, modules)));
    if (!shift) return;
    const depth = (shift.to ?? '').startsWith(shift.from)
      ? 'a level short'
      : shift.to
        ? 'under another name'
        : 'too deep';
    const host = inTower
      ? `the base model’s ${saved?.className}`
      : `${built?.className ?? TASK_CLASSES.get(config.task ?? '')}, which AutoPeftModel builds`;
    const tensors = tensorsOf(modules);
    yield {
      ...(known && !unproven && shiftFix(adapter, known, (module) => hasModule(built, module))),
      ...(!shift.unproven && shift.to === undefined && usualBackboneFix(adapter, modules)),
      subject: 'level',
      unproven: shift.unproven,
      message: `the keys are ${depth} for ${host}, so peft warns of missing adapter keys and the adapter does nothing (${shorten(first.name, 120)})`,
      help: helpFor(shift, config),
      at,
      tensors,
      stage: 'index',
      explains: [{ about: 'unexpected', tensors }, { about: 'missing' }],
    };
  },
});
