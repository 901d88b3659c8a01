import { defineCheck, fails, loadsWrong, type Problem, unsafeFix } from '../../engine/check.js';
import { missingInLayers } from '../../expect/compare.js';
import type { MissingKey } from '../../expect/comparison.js';
import type { Match } from '../../expect/match.js';
import { config, files, tensors } from '../../facts/basic.js';
import type { Facts } from '../../facts/checkpoint.js';
import { LANGUAGE_HEAD, TOWERS } from '../../tensors/roles.js';
import { groupBy, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { setTo } from '../edits.js';
import { causeFix } from './cause-fix.js';
import { type Compared, comparison, type Group, hasKnownLoader } from './facts.js';
import { missingComponent } from './rules.js';
import {
  causeAdvice,
  causeLine,
  causeSubject,
  causeText,
  effectsOf,
  nearestTo,
  settingText,
  TOWER_HELP,
  unknownSkips,
} from './wording.js';

/** What joins a tower to the language model. */
const PROJECTOR = /(^|[._])(projector|connector|embed_(vision|audio))(\.|$)/;

const isTower = ({ section = [], tensors }: MissingKey): boolean =>
  TOWERS.has(String(section.at(-1))) && tensors.length > 2;

/** The kinds of component that have advice of their own. */
function kindOf(missingKey: MissingKey, { tensors: { stacks } }: Compared): string {
  const { name, section = [], tensors } = missingKey;
  if (!stacks.length && tensors.some((tensor) => /\.\d+\./.test(tensor))) return 'layers';
  if (isTower(missingKey)) return section.join('.');
  return LANGUAGE_HEAD.test(name) && tensors.some((tensor) => tensor.endsWith('weight')) ? 'head' : 'lost';
}

function problemOf(
  missingKeys: Group<MissingKey>,
  facts: Compared & Pick<Facts, 'config' | 'files'>,
  { expectation }: Match,
): Problem {
  const { config, comparison, checkpoint, files } = facts;
  const [first] = missingKeys;
  const { cause, isCertain, section = [] } = first;
  const subject = kindOf(first, facts);
  const names = unique(missingKeys.map(({ name, tensors }) => (tensors.length === 1 && tensors[0]) || name));
  const it = agree(names.length, 'it', 'them');
  const missing = `${nameList(names)} ${agree(names.length, 'is', 'are')} missing`;
  const effect = checkpoint.loader === 'diffusers' ? 'loading fails' : `the loader fills ${it} with random weights`;
  const problem: Problem = {
    subject: subject === 'lost' && !isCertain ? 'optional' : subject,
    impacts: checkpoint.loader === 'diffusers' ? [fails('diffusers')] : undefined,
    unproven: !isCertain,
    message: `${missing}, though ${expectation.className} has ${it}, so ${effect}`,
    help: restoreAdvice(it),
    at: nearestTo(facts.tensors, first.name),
    tensors: missingKeys.flatMap(({ tensors }) => tensors),
    explains: [{ about: 'missing', tensors: missingKeys.map(({ name }) => name) }, ...effectsOf(comparison, cause)],
  };
  if (subject === 'layers') {
    // A format with a loader of its own may keep each layer in a file that no index lists.
    const mayBeBeside =
      checkpoint.form === 'single' && files.names.some((name) => /layers?.*\.safetensors$/.test(name));
    const message = `the checkpoint has no layers, so ${expectation.className} is left random`;
    return {
      ...problem,
      message,
      help: 'export again, with the whole model gathered',
      impacts: [loadsWrong('any')],
      unproven: !isCertain || mayBeBeside,
    };
  }
  if (subject !== 'head' && subject !== 'lost') {
    const message = `the config declares ${subject}, but ${missing}, so ${effect}`;
    return { ...problem, message, help: TOWER_HELP, at: { file: config.path, key: section } };
  }
  if (!cause) return problem;
  const at = causeLine(config, cause);
  if (subject === 'head' && cause.code === 'field') {
    const message = `${missing} and ${settingText(cause.setting)}; the loader gives the model a random head`;
    const otherwise = isCertain
      ? `if the model was trained with tied embeddings, ${causeAdvice(config, cause)}`
      : 'for a reward model, name its own class in architectures';
    return { ...problem, message, help: `restore the head or, ${otherwise}`, at };
  }
  const help = `if the model was trained so, ${causeAdvice(config, cause)}; otherwise ${problem.help}`;
  return {
    ...problem,
    subject: cause.code === 'field' ? causeSubject(cause) : problem.subject,
    message: `${causeText(config, cause)}: ${missing}, so ${effect}`,
    help,
    at,
    fix: causeFix(config, cause),
  };
}

export const missingParts = defineCheck({
  rule: missingComponent,
  what: 'missing keys outside the layers',
  impacts: [loadsWrong('own')],
  appliesTo: hasKnownLoader,
  needs: { config, tensors, files, comparison },
  *run(known) {
    const { config, comparison } = known;
    const { catalogueDiff, missingKeys } = comparison;
    yield* unknownSkips(comparison, config);
    if (!catalogueDiff) return;
    const inLayers = new Set(missingInLayers(comparison));
    const components = missingKeys.filter((missingKey) => !inLayers.has(missingKey));
    const keyOf = (missingKey: MissingKey) =>
      missingKey.cause?.code === 'field' ? missingKey.cause : `${missingKey.isCertain} ${kindOf(missingKey, known)}`;
    // A projector is lost with its tower, and the same advice restores both.
    const tower = components.find((missingKey) => missingKey.isCertain && isTower(missingKey));
    const projectors = components.filter(
      (other) => tower && !other.cause && !isTower(other) && PROJECTOR.test(other.name),
    );
    const ordered = [...components.filter((missingKey) => !projectors.includes(missingKey)), ...projectors];
    const groups = groupBy(ordered, (missingKey) =>
      keyOf(tower && projectors.includes(missingKey) ? tower : missingKey),
    );
    const { match, storedClass } = catalogueDiff;
    const fix = storedClass && setTo(unsafeFix, config, ['architectures'], [storedClass]);
    for (const group of groups.values()) {
      const problem = problemOf(group, known, match);
      yield fix
        ? { ...problem, fix, help: `${fix.title}, whose head is stored; otherwise ${restoreAdvice('what is missing')}` }
        : problem;
    }
  },
});
