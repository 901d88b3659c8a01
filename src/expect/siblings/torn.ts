import { groupBy } from '../../base/collections.js';
import type { Block, Tensors } from '../../tensors/model.js';
import { isExperts } from '../../tensors/parameters.js';
import { contentsOf, type Pool, parentOf, pathsTo } from './kinds.js';
import type { Loss } from './loss.js';

interface Partners {
  readonly has: readonly string[];
  readonly needs: string;
  /** Some models do without it, so it counts only if this one has it elsewhere. */
  readonly isCustomary?: boolean;
}

const weights = (has: string, needs: string, isCustomary = false): Partners => ({
  has: has.split(' ').map((module) => `${module}.weight`),
  needs: `${needs}.weight`,
  isCustomary,
});

/** In any architecture, a module that has the first parts needs the last. */
const PARTNERS: readonly Partners[] = [
  weights('gate_proj up_proj', 'down_proj'),
  weights('gate_proj down_proj', 'up_proj', true),
  weights('k_proj v_proj o_proj', 'q_proj'),
  weights('q_proj v_proj', 'k_proj'),
  weights('key value', 'query'),
  weights('query value', 'key'),
  weights('query key', 'value'),
  weights('to_k to_v', 'to_q'),
  weights('to_q to_v', 'to_k'),
  weights('to_q to_k', 'to_v'),
  weights('w1 w3', 'w2'),
  weights('w2 w3', 'w1'),
  weights('linear_2', 'linear_1'),
  { has: ['experts.gate_up_proj'], needs: 'experts.down_proj' },
  { has: ['gate_up_proj_bias'], needs: 'gate_up_proj' },
  { has: ['running_mean'], needs: 'running_var' },
  { has: ['running_var'], needs: 'running_mean' },
  { has: ['weight_g'], needs: 'weight_v' },
  { has: ['weight_v'], needs: 'weight_g' },
];
// RWKV has a receptance where attention has a query, and a key and value in its feed-forward module too.
const OTHER_NAMES = new Map([
  ['query', ['receptance', 'x_k']],
  ['q_proj', ['r_proj']],
]);
// A tied head keeps only its bias.
const HEAD = /(head|decoder|predictions?|proj|loss|out|output|generator|(lm|vocab)_\w+)\.bias$/;

/** The keys that a block's own modules need and lack. */
function neededKeys(block: Block, used: ReadonlySet<string>): string[] {
  const { parameters } = block;
  const paths = new Set([...contentsOf(block).keys()].flatMap(pathsTo));
  const children = groupBy(paths, parentOf);
  return [...parameters.keys()].flatMap((key) => {
    // Anything else in the module may be the weight under another name.
    const isLoneBias = /(^|\.)bias$/.test(key) && children.get(parentOf(key))?.length === 1;
    if (isLoneBias) return !block.stack && HEAD.test(key) ? [] : [key.replace(/bias$/, 'weight')];
    return PARTNERS.flatMap(({ has, needs, isCustomary }) => {
      const [first = ''] = has;
      if (key !== first && !key.endsWith(`.${first}`)) return [];
      const parent = key.slice(0, -first.length);
      const module = needs.replace('.weight', '');
      const isThere = [module, ...(OTHER_NAMES.get(module) ?? [])].some((name) => paths.has(parent + name));
      const isTorn = !isThere && has.every((part) => parameters.has(parent + part));
      return isTorn && (!isCustomary || used.has(needs)) ? [parent + needs] : [];
    });
  });
}

/** Modules that lack a part which they cannot work without. This needs no sibling to compare with. */
export function* tornModules({ root, series }: Tensors, pools: readonly Pool[]): Iterable<Loss> {
  const used = new Set(
    PARTNERS.map(({ needs }) => needs).filter((leaf) => series.some(({ key }) => key.endsWith(leaf))),
  );
  // Experts of several kinds are compared with each other, which knows the ones that differ by design.
  const alone = pools.filter(({ stacks, kinds }) => !isExperts(stacks[0]) || kinds.length === 1);
  const alike = [[root] as const, ...alone.flatMap(({ kinds }) => kinds.map(({ blocks }) => blocks))];
  for (const blocks of alike) {
    for (const key of neededKeys(blocks[0], used)) {
      for (const block of blocks) {
        const name = block.prefix + key;
        yield { block, name, tensors: [name], evidence: 'the rest of the module needs', isCertain: false };
      }
    }
  }
}
