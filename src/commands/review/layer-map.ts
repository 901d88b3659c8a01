import { contentsOf, kindsOf, parentOf } from '../../expect/siblings/kinds.js';
import type { Block, Stack } from '../../tensors/model.js';
import { isExperts, stackLength, stackName } from '../../tensors/parameters.js';
import { getOrInsert, groupBy, maxBy } from '../../util/collections.js';
import { pathsTo } from '../../util/dotted.js';

/** Modules against layers. Each row has one character a layer. */
export interface LayerMap {
  /** Such as `model.layers`. */
  readonly stack: string;
  /** A letter for each kind of layer. */
  readonly kinds: string;
  /**
   * A cell for each layer: `#` stored, `q` quantized, `.` not in this kind of layer, `X` missing, `?` missing unless
   * by design. Rows that are alike fold into `self_attn.*` or `self_attn.(others)`.
   */
  readonly rows: readonly { readonly module: string; readonly cells: string }[];
  /** The stack goes on past the last layer drawn. */
  readonly truncated: boolean;
}

/** A tensor, module, expert or whole layer that is not there. */
export interface Hole {
  readonly name: string;
  readonly isCertain: boolean;
}

export const CELLS = { plain: '#', quantized: 'q', absent: '.', missing: 'X', doubtful: '?' } as const;

/** @limit Layers in a map of `inspect`. */
const MAX_LAYERS = 256;
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVW';

type Row = LayerMap['rows'][number];

export const hasHole = ({ cells }: Row): boolean => cells.includes(CELLS.missing) || cells.includes(CELLS.doubtful);

/** The row of a name within a layer: its module, with all experts as one. */
const rowOf = (key: string): string => /^.*?experts?(?=[._](\d|\*))/.exec(key)?.[0] ?? (parentOf(key) || key);

function cellsOf(block: Block): Map<string, string> {
  const cells = new Map<string, string>();
  const expert = block.stacks.find(isExperts)?.blocks[0];
  for (const [key, parameter] of contentsOf(block)) {
    const isPacked = parameter
      ? parameter.scheme
      : [...(expert?.parameters.values() ?? [])].some(({ scheme }) => scheme);
    if (isPacked || !cells.has(rowOf(key))) cells.set(rowOf(key), isPacked ? CELLS.quantized : CELLS.plain);
  }
  return cells;
}

/**
 * Rows under one parent that are all alike become one, such as `self_attn.*`. Where only most of them are,
 * those become `self_attn.(others)`, so that the odd one stands out. Rows that are alike stay together.
 */
function foldRows(rows: readonly Row[], depth = 1): Row[] {
  return [...groupBy(rows, ({ module }) => module.split('.', depth).join('.'))].flatMap(([parent, children]) => {
    const [{ cells }] = children;
    if (children.length === 1) return children;
    if (children.every((row) => row.cells === cells)) return [{ module: `${parent}.*`, cells }];
    const alike = [...groupBy(foldRows(children, depth + 1), (row) => row.cells).values()];
    const most = maxBy(alike, ({ length }) => length);
    if (!most || most.length * 3 < alike.flat().length * 2 || most.length < 5) return alike.flat();
    return [...alike.filter((same) => same !== most).flat(), { module: `${parent}.(others)`, cells: most[0].cells }];
  });
}

export function layerMapOf(stack: Stack, missingKeys: readonly Hole[]): LayerMap {
  const blocks = stack.blocks.filter(({ number }) => number < MAX_LAYERS);
  const layers = new Map(blocks.map((block) => [block.number, cellsOf(block)]));
  const modules = new Set([...layers.values()].flatMap((cells) => [...cells.keys()]));
  const gone = new Map<number, string>();
  let length = stackLength(stack);
  // Keys that are certainly missing come last, and so win a cell.
  for (const { name, isCertain } of missingKeys.toSorted((a, b) => Number(a.isCertain) - Number(b.isCertain))) {
    const place = name.startsWith(stack.prefix) && /^(\d+)(?:\.(.*))?$/s.exec(name.slice(stack.prefix.length));
    if (!place) continue;
    const [number, key] = [Number(place[1]), place[2]];
    const mark = isCertain ? CELLS.missing : CELLS.doubtful;
    length = Math.max(length, number + 1);
    if (key !== undefined) {
      // A companion such as weight.absmax lies deeper than its module.
      const row = pathsTo(rowOf(key)).findLast((path) => modules.has(path)) ?? rowOf(key);
      modules.add(row);
      getOrInsert(layers, number, () => new Map()).set(row, mark);
    } else if (!layers.has(number)) gone.set(number, mark);
  }
  const numbers = Array.from({ length: Math.min(length, MAX_LAYERS) }, (_, number) => number);
  const draw = (cellOf: (number: number) => string | undefined): string =>
    numbers.map((number) => cellOf(number) ?? gone.get(number) ?? CELLS.absent).join('');
  const commonestFirst = kindsOf(blocks);
  // A layer that is gone is taken to be of the commonest kind.
  const usual = layers.get(commonestFirst[0]?.blocks[0].number ?? -1);
  const cellOf = (module: string, number: number): string | undefined =>
    layers.get(number)?.get(module) ?? (usual?.has(module) ? undefined : CELLS.absent);
  const kinds = commonestFirst.toSorted((a, b) => a.blocks[0].number - b.blocks[0].number);
  const letters = new Map(kinds.flatMap((kind, i) => kind.blocks.map(({ number }) => [number, LETTERS[i] ?? '+'])));
  const rows = [...modules].sort().map((module) => ({ module, cells: draw((number) => cellOf(module, number)) }));
  return {
    stack: stackName(stack),
    kinds: draw((number) => letters.get(number)),
    rows: foldRows(rows),
    truncated: length > MAX_LAYERS,
  };
}
