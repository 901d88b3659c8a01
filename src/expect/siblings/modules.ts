import type { SomeFacts } from '../../folder/facts.js';
import { isExperts } from '../../tensors/parameters.js';
import { modulesOf } from '../families.js';
import { type Family, isMlx, parameterKey } from '../family.js';
import { isOwedToPacking, type Kind, kindsOf, lacking, MOST_KINDS, type Pool, parentOf, pathsTo } from './kinds.js';
import { type Loss, namesLike } from './loss.js';

/** What the layers lack of what their family's table requires. */
export function* familyLosses({ row, stack, type }: Family, depth: number, facts: SomeFacts): Iterable<Loss> {
  const known = Object.keys(modulesOf(row));
  const isConverted = facts.tensors?.quantization !== undefined || isMlx(facts);
  const kinds = kindsOf(stack.blocks.filter(({ number }) => number < depth));
  const examples = new Map(kinds.toReversed().flatMap(({ contents }) => [...contents]));
  for (const { contents, blocks } of kinds) {
    const paths = new Set([...contents.keys()].flatMap(pathsTo));
    const has = (module: string): boolean => paths.has(module.endsWith('experts') ? module : parameterKey(module));
    const share = (modules: string[]): number => modules.filter(has).length / modules.length;
    const [choice = []] = (row.oneOf ?? []).map(Object.keys).sort((a, b) => share(b) - share(a));
    const strangers = [...contents.keys()].filter(
      (key) => !pathsTo(key).some((path) => known.includes(path)) && !/(inv_freq|bias|norm\.weight|_scale)$/.test(key),
    );
    for (const module of [...Object.keys(row.layer), ...choice].filter((own) => !has(own))) {
      const key = module.endsWith('experts') ? module : parameterKey(module);
      const example = examples.get(key);
      // A converter may have fused or renamed the module, so it is surely lost only if nothing unknown stands near it.
      const near = paths.has(parentOf(module)) ? `${parentOf(module)}.` : '';
      const isRenamed =
        strangers.some((other) => other.startsWith(near)) ||
        [...paths].some((path) => path.startsWith(`${module}.`) && !path.endsWith('.bias'));
      const isCertain = Boolean(example) || !isRenamed;
      if (!isCertain && isConverted) continue;
      for (const block of blocks) {
        const name = block.prefix + (paths.has(module) ? key : module);
        yield {
          block,
          name,
          tensors: namesLike(example, block, key),
          evidence: `every ${type} layer has`,
          isCertain,
        };
      }
    }
  }
}

/** What an expert lacks of the commonest kind of expert. */
export function* expertLosses(pools: readonly Pool[]): Iterable<Loss> {
  for (const { stacks, kinds } of pools.filter(
    (pool) => isExperts(pool.stacks[0]) && pool.kinds.length <= MOST_KINDS,
  )) {
    const [usual, ...others] = kinds as [Kind, ...Kind[]];
    // Where most experts lost a tensor, the whole ones are the rarer kind.
    const whole =
      others.find((kind) => !lacking(kind, usual).length && kind.contents.size > usual.contents.size) ?? usual;
    const numbers = new Set(whole.blocks.map(({ number }) => number));
    for (const kind of kinds.filter((own) => own !== whole && !lacking(whole, own).length)) {
      // LongCat pads every layer with the same, smaller experts.
      const blocks = kind.blocks.filter(({ number }) => stacks.length === 1 || numbers.has(number));
      for (const key of lacking(kind, whole).filter((own) => !isOwedToPacking(own, kind, whole))) {
        for (const block of blocks) {
          const tensors = namesLike(whole.contents.get(key), block, key);
          yield {
            block,
            name: block.prefix + key,
            tensors,
            evidence: 'other experts have',
            isCertain: whole === usual,
          };
        }
      }
    }
  }
}
