import type { Outcome } from '../../engine/check.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import { type AdaptedModule, chooser, factorsOf, ranker, tensorsOf } from '../../expect/adapter-modules.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { decideEach } from '../../formats/patterns.js';
import { groupBy, namesOf, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, list, shorten } from '../../util/words.js';

export const SAVE_AGAIN = 'save the adapter again with save_pretrained()';

/** Flags that give each module one more tensor. */
const EXTRAS = [
  { flag: 'use_dora', members: ['lora_magnitude_vector', 'lora_magnitude_vector.weight'] },
  { flag: 'lora_bias', members: ['lora_B.bias'] },
] as const;

export const modulesText = (modules: readonly AdaptedModule[]): string => nameList(namesOf(modules), 2);

function* pairProblems(modules: readonly AdaptedModule[]): Iterable<Problem> {
  const lacking = (module: AdaptedModule): string[] => {
    const { a, b, nameOfA, nameOfB } = factorsOf(module);
    return [...(a ? [] : [nameOfA]), ...(b ? [] : [nameOfB])];
  };
  const torn = modules.filter((module) => lacking(module).length);
  if (!torn.length) return;
  yield {
    subject: 'pairs',
    message: `${modulesText(torn)} ${agree(torn.length, 'has', 'have')} no ${unique(torn.flatMap(lacking)).join(' or ')}, so peft leaves that factor untrained`,
    help: SAVE_AGAIN,
    tensors: tensorsOf(torn),
  };
}

function* extraProblems(config: AdapterConfig, modules: readonly AdaptedModule[]): Iterable<Problem> {
  for (const { flag, members } of EXTRAS) {
    const isOn = Boolean(config.value[flag]);
    const odd = modules.filter((module) => members.some((member) => module.members.has(member)) !== isOn);
    if (!odd.length) continue;
    const isConfigAtFault = odd.length === modules.length;
    const where = isConfigAtFault ? count(odd.length, 'module') : modulesText(odd);
    yield {
      subject: flag,
      message: isOn
        ? `${flag} is on, but there is no ${members[0]} for ${where}, so peft leaves it untrained`
        : `${flag} is off, so peft silently drops the ${members[0]} of ${where}`,
      help: isConfigAtFault
        ? `set ${flag} to ${!isOn}, if that is how it was trained; or else ${SAVE_AGAIN}`
        : SAVE_AGAIN,
      at: isConfigAtFault ? valueAt(config, flag) : undefined,
      tensors: tensorsOf(odd),
    };
  }
}

/** Empty tensors have a finding of their own, and a grouped convolution divides the rank in B. */
function storedRanks(module: AdaptedModule): number[] {
  const { a, b } = factorsOf(module);
  const [ofA, ofB] = [a, b].map((tensor) => (tensor?.layout?.bytes ? tensor.layout.shape : []));
  return unique([ofA?.[0], ofB?.length === 2 ? ofB[1] : undefined].filter((rank) => rank !== undefined));
}

function* rankOutcomes(config: AdapterConfig, modules: readonly AdaptedModule[]): Iterable<Outcome> {
  const rankOf = ranker(config);
  // The factors of a bare parameter hold all its experts, so their rank is a multiple.
  const isModule = config.targetParameters.length ? chooser(config.targets ?? []) : () => true;
  const { answers, undecided } = decideEach(modules, ({ name }) => (isModule(name) ? rankOf(name) : {}));
  if (undecided) yield { unread: `the ranks of some modules: ${undecided}` };
  const wrong = [...answers].filter(
    ([module, { value }]) => value && storedRanks(module).some((rank) => rank !== value),
  );
  const [[, first] = []] = wrong;
  if (!first) return;
  const { pattern, value } = first;
  const alike =
    groupBy(wrong, ([, rank]) => rank.pattern)
      .get(pattern)
      ?.map(([module]) => module) ?? [];
  const stored = unique(alike.flatMap(storedRanks));
  const field = pattern === undefined ? 'r' : `rank_pattern["${shorten(pattern, 60)}"]`;
  const isAll = alike.length === [...answers.values()].filter((rank) => rank.pattern === pattern).length;
  const mend = isAll ? `set ${field} to ${stored[0]}` : `give those modules the rank ${stored[0]} in rank_pattern`;
  yield {
    subject: 'rank',
    message: `${field} is ${value}, but the tensors of ${modulesText(alike)} have rank ${list(stored.map(String))}, so loading fails`,
    help: `restore the adapter_config.json that was saved with these weights${stored.length > 1 ? '' : `, or ${mend} and check lora_alpha`}`,
    at: pattern === undefined ? valueAt(config, 'r') : valueAt(config, 'rank_pattern', pattern),
    tensors: tensorsOf(wrong.map(([module]) => module)),
  };
}

/** What is particular to LoRA, of the modules that peft adapts. */
export function* loraOutcomes(config: AdapterConfig, modules: readonly AdaptedModule[]): Iterable<Outcome> {
  yield* pairProblems(modules);
  yield* extraProblems(config, modules);
  yield* rankOutcomes(config, modules);
}
