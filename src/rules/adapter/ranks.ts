import { defineFolderCheck, fails, setKey, unsafeFix, valueAt } from '../../engine/check.js';
import {
  type AdaptedModule,
  adapterContents,
  chooser,
  factorsOf,
  ranker,
  tensorsOf,
} from '../../expect/adapter-modules.js';
import { adapterConfig } from '../../facts/adapter.js';
import { decideEach } from '../../formats/patterns.js';
import { groupBy, unique } from '../../util/collections.js';
import { list, shorten } from '../../util/words.js';
import { invalidAdapter } from './rules.js';
import { modulesText, RESTORE_CONFIG } from './wording.js';

/** Empty tensors have a finding of their own, and a grouped convolution or BD-LoRA divides the rank in B. */
function ranksOf(module: AdaptedModule, isBlocked: boolean): number[] {
  const { a, b } = factorsOf(module);
  const [ofA, ofB] = [a, b].map((tensor) => (tensor?.layout?.bytes ? tensor.layout.shape : []));
  return unique([ofA?.[0], ofB?.length === 2 && !isBlocked ? ofB[1] : undefined].filter((rank) => rank !== undefined));
}

export const ranks = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the ranks of some modules',
  impacts: [fails('peft')],
  needs: { config: adapterConfig, contents: adapterContents },
  *run({ config, contents: { modules } }) {
    if (config.method !== 'LORA') return;
    const storedRanks = (module: AdaptedModule) => ranksOf(module, Boolean(config.value.use_bdlora));
    const rankOf = ranker(config);
    // The factors of a bare parameter hold all its experts, so their rank is a multiple.
    const isModule = config.targetParameters.length ? chooser(config.targets ?? []) : () => true;
    const { answers, undecided } = decideEach(modules, ({ name }) => (isModule(name) ? rankOf(name) : {}));
    if (undecided) yield { unread: undecided };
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
    const advice = isAll ? `set ${field} to ${stored[0]}` : `give those modules the rank ${stored[0]} in rank_pattern`;
    const key = pattern === undefined ? ['r'] : ['rank_pattern', pattern];
    const keys = isAll ? [key] : alike.map(({ name }) => ['rank_pattern', name]);
    // The first pattern that matches wins, so one that is added would not.
    const isSettled = stored.length === 1 && (isAll || pattern === undefined);
    yield {
      subject: 'rank',
      message: `${field} is ${value}, but the tensors of ${modulesText(alike)} have rank ${list(stored.map(String))}, so loading fails`,
      help: `${RESTORE_CONFIG}${stored.length > 1 ? '' : `, or ${advice} and check lora_alpha`}`,
      fix: isSettled
        ? unsafeFix(
            `${advice}, and keep lora_alpha, which is divided by the rank`,
            ...keys.map((one) => setKey(config, one, stored[0])),
          )
        : undefined,
      at: valueAt(config, ...key),
      tensors: tensorsOf(wrong.map(([module]) => module)),
    };
  },
});
