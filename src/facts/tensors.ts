import type { Block, Parameter, Series, Stack, Tensor, Tensors } from '../tensors/model.js';
import { classify } from '../tensors/quant/classify.js';
import { memberSplitter, schemesInPlay } from '../tensors/quant/members.js';
import type { Quantization } from '../tensors/quant/types.js';
import { getOrInsert, type Mutable } from '../util/collections.js';
import type { Shard } from './checkpoint.js';

interface OpenBlock extends Block {
  readonly parameters: Map<string, OpenParameter>;
  readonly stacks: Stack[];
  /** Shared by the blocks whose prefixes differ only in numbers. */
  readonly columns: Map<string, Column>;
}

interface OpenParameter extends Parameter {
  readonly members: Record<string, Tensor>;
}

/** The tensors whose names differ only in numbers, each with its block. */
interface Column {
  readonly blockTemplate: string;
  readonly key: string;
  readonly tensors: Tensor[];
  readonly blocks: OpenBlock[];
}

// Up to the last numbered segment, which is "7" or "expert_7" but not "ln_1".
const BLOCK_PREFIX = /^((?:.*\.)?(?:(?:expert|layer|block)_)?)(0|[1-9]\d{0,14})\./s;

const byText =
  <Item>(textOf: (item: Item) => string) =>
  (a: Item, b: Item) =>
    textOf(a) < textOf(b) ? -1 : 1;

/** Joins the index's names with the headers' by name. */
function joinTensors(shards: readonly Shard[]): Map<string, Tensor> {
  const byName = new Map<string, Mutable<Tensor>>();
  const add = (name: string, listedIn?: string): Mutable<Tensor> => {
    const tensor = { name, listedIn, storedIn: undefined, copies: undefined, layout: undefined };
    byName.set(name, tensor);
    return tensor;
  };
  for (const shard of shards) for (const name of shard.listed) add(name, shard.name);
  for (const shard of shards.toSorted(byText(({ name }) => name))) {
    shard.header?.names.forEach((name, i) => {
      const tensor = byName.get(name) ?? add(name);
      if (tensor.storedIn !== undefined) tensor.copies = [...(tensor.copies ?? []), tensor.storedIn];
      tensor.storedIn = shard.name;
      tensor.layout = shard.header?.layouts[i];
    });
  }
  return byName;
}

/** Parses every name once, into a tree of blocks and into columns. */
function parseNames(tensors: Iterable<Tensor>) {
  const root: OpenBlock = { prefix: '', number: 0, parameters: new Map(), stacks: [], columns: new Map() };
  const blocks = new Map<string, OpenBlock>();
  const stacks = new Map<string, Stack & { blocks: Block[] }>();
  const columnsByStack = new Map([['', root.columns]]);
  const templateOf = ({ stack }: Block): string => (stack ? `${stack.template}*.` : '');

  function blockOf(name: string): OpenBlock {
    const [prefix, stackPrefix = '', number] = BLOCK_PREFIX.exec(name) ?? [];
    if (prefix === undefined) return root;
    return getOrInsert(blocks, prefix, () => {
      const stack = getOrInsert(stacks, stackPrefix, () => {
        const parent = blockOf(stackPrefix);
        const template = templateOf(parent) + stackPrefix.slice(parent.prefix.length);
        const made = { prefix: stackPrefix, template, parent, blocks: [] };
        parent.stacks.push(made);
        return made;
      });
      const columns = getOrInsert(columnsByStack, `${stack.template}*`, () => new Map());
      const block = { prefix, number: Number(number), stack, parameters: new Map(), stacks: [], columns };
      stack.blocks.push(block);
      return block;
    });
  }

  let block = root;
  const newColumn = (key: string): Column => ({ blockTemplate: templateOf(block), key, tensors: [], blocks: [] });
  for (const tensor of tensors) {
    const { name } = tensor;
    // Neighbours are mostly of one block, and a key that it has seen before needs no parsing.
    let column = name.startsWith(block.prefix) ? block.columns.get(name.slice(block.prefix.length)) : undefined;
    if (!column) {
      block = blockOf(name);
      column = getOrInsert(block.columns, name.slice(block.prefix.length), newColumn);
    }
    column.tensors.push(tensor);
    column.blocks.push(block);
  }

  // Sorted, so that the order of keys in a file can never decide a tie.
  for (const stack of stacks.values()) stack.blocks.sort((a, b) => a.number - b.number);
  for (const block of [root, ...blocks.values()]) block.stacks.sort(byText(({ prefix }) => prefix));
  const columns = [...columnsByStack.values()].flatMap((byKey) => [...byKey.values()]);
  return {
    root,
    stacks: [...stacks.values()].sort(byText(({ prefix }) => prefix)),
    columns: columns.sort(byText(({ blockTemplate, key }) => blockTemplate + key)),
  };
}

/** Builds the structure that every rule shares. */
export function buildTensors(shards: readonly Shard[], declared?: Quantization): Tensors {
  const byName = joinTensors(shards);
  const { root, stacks, columns } = parseNames(byName.values());
  const schemes = schemesInPlay(new Set(columns.map(({ key }) => key)), declared);
  const split = memberSplitter(schemes);
  const allSeries = new Map<string, Series & { parameters: Parameter[] }>();
  for (const column of columns) {
    const { key, member } = split(column.key);
    const series = getOrInsert(allSeries, `${column.blockTemplate}\0${key}`, () => ({
      template: column.blockTemplate + key,
      key,
      parameters: [],
      forms: [],
    }));
    column.blocks.forEach((block, i) => {
      let parameter = block.parameters.get(key);
      if (!parameter) {
        parameter = { block, series, members: {}, scheme: undefined, recipe: undefined };
        block.parameters.set(series.key, parameter);
        series.parameters.push(parameter);
      }
      parameter.members[member] = column.tensors[i] as Tensor;
    });
    column.tensors.length = column.blocks.length = 0;
  }
  const series = [...allSeries.values()];
  return { byName, root, stacks, series, quantization: classify(series, schemes, declared) };
}
