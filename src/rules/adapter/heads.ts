// A classifier's head is new in training, so it is lost unless the adapter or the base model stores it.

import {
  breaksSomeUses,
  defineFolderCheck,
  fails,
  loadsWrong,
  type Problem,
  unsafeFix,
  valueAt,
} from '../../engine/check.js';
import { type AdapterContents, adapterContents } from '../../expect/adapter-modules.js';
import { type BaseClasses, baseClasses } from '../../expect/base-class.js';
import { destinations } from '../../expect/conversions.js';
import type { Expectation } from '../../expect/expectation.js';
import { adapterConfig, baseModelFact } from '../../facts/adapter.js';
import type { Fact } from '../../facts/context.js';
import type { GatheredFacts } from '../../facts/gather.js';
import { isUnread, type Unread } from '../../facts/unread.js';
import { type AdapterConfig, adaptsModules, TASK_HEADS, trainedClass } from '../../formats/adapter.js';
import { architectureOf } from '../../formats/config.js';
import { parameterName } from '../../tensors/parameters.js';
import { unique } from '../../util/collections.js';
import { agree, list, quoted, shorten } from '../../util/words.js';
import { setTo } from '../edits.js';
import { heldAmong, isLlamaLike } from './missing-keys.js';
import { invalidAdapter } from './rules.js';
import { SAVE_AGAIN } from './wording.js';

const CLASSIFIER = /For\w*(Classification|QuestionAnswering|MultipleChoice)$/;
const ANY_HEAD = ['classifier', 'score', 'head', 'qa_outputs'];

interface Stored {
  readonly contents?: AdapterContents;
}

const retrain = (modules: string): string =>
  `train again with ${modules} in modules_to_save; or, if the trained model is still at hand, save it whole with merge_and_unload()`;

/** peft saves a task's head unasked, and looks it up on loading. */
function taskHeadProblem(config: AdapterConfig, contents: AdapterContents, built?: Expectation): Problem | undefined {
  // The name of DistilBERT's first layer ends as that of its last does.
  const wanted = (TASK_HEADS.get(config.task ?? '') ?? []).filter((name) => name !== 'pre_classifier');
  const heads = built ? [...heldAmong(wanted, built.expectedTensors.keys())] : wanted;
  if (!heads.length || heldAmong(built ? heads : [...heads, 'head'], contents.whole.keys()).size) return undefined;
  const isCertain = Boolean(built) || isLlamaLike(contents);
  return {
    subject: 'head',
    impacts: [fails('peft')],
    unproven: !isCertain,
    about: 'missing',
    message: `task_type is ${config.task}, but the head (${heads.join(' or ')}) is not stored, so loading fails${isCertain ? '' : ' or leaves it random'}`,
    help: `${SAVE_AGAIN}, or correct task_type`,
    at: valueAt(config, 'task_type'),
  };
}

/** The tensors of the class that the base's weights do not fill. Behind a pointer, the class that saved them stands in. */
function unfilled(built: Expectation, { saved }: BaseClasses, { tensors, config }: GatheredFacts): string[] {
  const stored = tensors?.series.flatMap(({ parameters }) => parameters.map(parameterName));
  const names = stored ?? (config && architectureOf(config) ? [...saved.expectedTensors.keys()] : []);
  const destinationOf = destinations(built);
  const filled = new Set(names.sort().flatMap((name) => destinationOf(name).names));
  const left = [...built.expectedTensors.values()].filter(
    ({ name, isOptional }) =>
      !isOptional &&
      /\.weight$/.test(name) &&
      !(built.ties.get(name) ?? [name]).some((one) => filled.has(one)) &&
      !built.ignoreMissing.some((pattern) => pattern.test(name)),
  );
  // A base that lacks its layers has a fault of its own.
  return left.some(({ loop }) => loop) ? [] : left.map(({ name }) => name);
}

/** Behind a pointer, the config says what was saved. */
function keeper(config: AdapterConfig, contents?: AdapterContents): (name: string) => boolean {
  const declared = [...config.savedModules, ...(TASK_HEADS.get(config.task ?? '') ?? [])];
  const whole = new Set([...(contents?.whole.keys() ?? [])].map((name) => name.replace('.base_layer.', '.')));
  // A declared module with no tensor is a finding of its own.
  return (name) => whole.has(name) || heldAmong(declared, [name]).size > 0;
}

/** Where the tensors are unread, the config still tells most of it. */
const anyContents: Fact<Stored | Unread<Stored> | undefined> = async ({ answer }) => {
  const contents = await answer(adapterContents);
  return isUnread(contents) ? { ...contents, known: {} } : contents && { contents };
};

export const heads = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the head of the adapter’s classifier',
  impacts: [loadsWrong('peft')],
  needs: { config: adapterConfig, stored: anyContents },
  optional: { classes: baseClasses, base: baseModelFact },
  *run({ config, stored: { contents }, classes, base }): Iterable<Problem> {
    if (!adaptsModules(config.method) || contents?.modules.length === 0) return;
    const built = classes?.built;
    const lost = contents && taskHeadProblem(config, contents, built);
    if (lost) return yield lost;
    const saved = [...(contents?.whole.keys() ?? config.savedModules.map((name) => `${name}.`))];
    const at = valueAt(config, 'modules_to_save' in config.value ? 'modules_to_save' : 'task_type');
    const trained = config.task ? undefined : trainedClass(config);
    if (classes && built && base && CLASSIFIER.test(built.className)) {
      const isKept = keeper(config, contents);
      const random = unfilled(built, classes, base).filter((name) => !isKept(name));
      const modules = unique(random.map((name) => name.replace(built.prefix, '').split('.', 1).join('')));
      if (!modules.length) return;
      yield {
        subject: 'head',
        unproven: !base.tensors,
        about: 'missing',
        message: `neither the adapter nor its base model stores ${list(modules)} of ${built.className}, so each load initializes ${agree(modules.length, 'it', 'them')} at random`,
        help: retrain(list(modules.map(quoted))),
        at,
      };
    } else if (trained && CLASSIFIER.test(trained) && !heldAmong(ANY_HEAD, saved).size) {
      yield {
        subject: 'head',
        unproven: true,
        message: `it was trained on ${shorten(trained, 80)} with no task_type and stores no head, so each load initializes the head at random unless the base model has it`,
        help: retrain('the head'),
        at,
      };
    } else if (config.task === 'CAUSAL_LM' && contents?.whole.has('score.weight') && !(base && !classes)) {
      yield {
        subject: 'task of the head',
        impacts: [breaksSomeUses('peft')],
        message:
          'task_type is CAUSAL_LM, but the adapter stores a classifier’s head, so AutoPeftModel builds a language model and drops score.weight',
        help: 'set task_type to "SEQ_CLS"',
        fix: setTo(unsafeFix, config, ['task_type'], 'SEQ_CLS'),
        at: valueAt(config, 'task_type'),
      };
    }
  },
});
