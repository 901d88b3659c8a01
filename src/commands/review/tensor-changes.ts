import type { Change } from '../../engine/diff-types.js';
import { sameShape } from '../../formats/weights/format.js';
import { compareNames, type Rename, type Restacked, wholeParts } from '../../tensors/compare-names.js';
import type { Block, Parameter, Series, Tensors } from '../../tensors/model.js';
import { moduleName, parameterName, tensorNames, tensorsOf } from '../../tensors/parameters.js';
import { groupBy, namesOf, sumOf } from '../../util/collections.js';
import { nameRanges } from '../../util/ranges.js';
import { count, digits, shapeText } from '../../util/words.js';
import { namesText } from './names-text.js';
import { schemeOf } from './outline.js';

type Pair = readonly [before: Parameter, after: Parameter];

interface Difference {
  readonly kind: 'shape' | 'dtype';
  readonly from: string;
  readonly to: string;
  readonly name: string;
}

/** A cast or a quantization names its tensors only when they are this few ranges. */
const FEW = 3;

const largestFirst = <Item>(items: readonly Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] =>
  [...groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length);

/** The layer and expert numbers, which a change of prefix leaves alone. */
const placeOf = (block: Block): string => (block.stack ? `${placeOf(block.stack.parent)}.${block.number}` : '');

/** Matches the parameters of paired series by their numbers. */
function matchParameters(pairs: readonly (readonly [Series, Series])[]) {
  const matched: Pair[] = [];
  const removed: Parameter[] = [];
  const added: Parameter[] = [];
  for (const [before, after] of pairs) {
    const unmatched = new Map(after.parameters.map((parameter) => [placeOf(parameter.block), parameter]));
    for (const parameter of before.parameters) {
      const place = placeOf(parameter.block);
      const same = unmatched.get(place);
      if (same) matched.push([parameter, same]);
      if (!unmatched.delete(place)) removed.push(parameter);
    }
    for (const parameter of unmatched.values()) added.push(parameter);
  }
  return { matched, removed, added };
}

const parametersOf = (series: readonly Series[]): Parameter[] => series.flatMap(({ parameters }) => parameters);

const tensorCount = (parameters: readonly Parameter[]): number =>
  sumOf(parameters, (parameter) => tensorsOf(parameter).length);

function renaming({ from, to, pairs }: Rename): Change {
  const tensors = tensorCount(parametersOf(pairs.map(([series]) => series)));
  const [old, fresh] = [from, to].map((prefix) => `${prefix.replaceAll('*', 'N')}*`);
  const summary = `${count(tensors, 'tensor')} renamed: ${old} to ${fresh}`;
  return { kind: 'renamed', summary, from: old, to: fresh, count: tensors };
}

function restacking({ before, after, isFused }: Restacked): Change {
  const [old, fresh] = [parametersOf(before), parametersOf(after)];
  const [from, to] = isFused ? ['numbered', 'fused'] : ['fused', 'numbered'];
  const names = nameRanges(fresh.map(parameterName));
  const summary = `experts now ${to}, ${count(tensorCount(old), 'tensor')} to ${digits(tensorCount(fresh))}: ${namesText(names)}`;
  return { kind: 'experts', summary, from, to, count: tensorCount(fresh), names };
}

/** `others` are the parameters that keep a layer, expert or tower from being named as a whole. */
function* presence(
  kind: 'added' | 'removed',
  whole: readonly Parameter[],
  members: readonly string[],
  others: () => readonly Parameter[],
): Iterable<Change> {
  const tensors = tensorCount(whole) + members.length;
  if (!tensors) return;
  const names = nameRanges([...wholeParts(tensorNames(whole), others().map(parameterName)), ...members]);
  yield { kind, summary: `${count(tensors, 'tensor')} ${kind}: ${namesText(names)}`, count: tensors, names };
}

const membersOnlyIn = (parameter: Parameter, other: Parameter): string[] =>
  Object.entries(parameter.members).flatMap(([member, { name }]) => (other.members[member] ? [] : [name]));

function* layoutDifferences([before, after]: Pair): Iterable<Difference> {
  for (const [member, { name, layout: to }] of Object.entries(after.members)) {
    const from = before.members[member]?.layout;
    // bitsandbytes keeps JSON text in a tensor, whose length says nothing.
    if (!from || !to || member.includes('quant_state')) continue;
    if (!sameShape(from.shape, to.shape))
      yield { kind: 'shape', from: shapeText(from.shape), to: shapeText(to.shape), name };
    if (from.dtype !== to.dtype) yield { kind: 'dtype', from: from.dtype, to: to.dtype, name };
  }
}

/** Another scheme; or the same one, with both its tensors and its settings changed. */
function isRequantized(pair: Pair): boolean {
  const [before, after] = pair;
  if (schemeOf(before) !== schemeOf(after)) return true;
  if (!before.scheme || !before.recipe || !after.recipe) return false;
  const [removed, added] = [membersOnlyIn(before, after).length, membersOnlyIn(after, before).length];
  if (removed && added) return true;
  const differs = removed || added || [...layoutDifferences(pair)].length;
  return differs > 0 && JSON.stringify(before.recipe) !== JSON.stringify(after.recipe);
}

function* requantized(pairs: readonly Pair[]): Iterable<Change> {
  for (const alike of largestFirst(pairs, (pair) => pair.map(schemeOf).join('\0'))) {
    const [from = '', to = ''] = alike[0].map(schemeOf);
    const names = nameRanges(alike.map(([, after]) => moduleName(after)));
    const was = from === 'none' ? '' : from === to ? ' with other settings' : ` (was ${from})`;
    const summary = `${count(alike.length, 'module')} now ${to === 'none' ? 'unquantized' : to}${was}`;
    yield {
      kind: 'quantised',
      summary: names.length > FEW ? summary : `${summary}: ${namesText(names)}`,
      from,
      to,
      count: alike.length,
      names,
    };
  }
}

function* layouts(pairs: readonly Pair[]): Iterable<Change> {
  const differences = pairs.flatMap((pair) => [...layoutDifferences(pair)]);
  for (const alike of largestFirst(differences, ({ from, to }) => `${from}\0${to}`)) {
    const [{ kind, from, to }] = alike;
    const names = nameRanges(namesOf(alike));
    const summary = `${count(alike.length, 'tensor')} from ${from} to ${to}`;
    yield {
      kind,
      summary: kind === 'dtype' && names.length > FEW ? summary : `${summary}: ${namesText(names)}`,
      from,
      to,
      count: alike.length,
      names,
    };
  }
}

/** What became of the tensors. A quantized module counts as the same module, stored another way. */
export function* tensorChanges(before: Tensors, after: Tensors): Iterable<Change> {
  const { kept, renames, restacked, vanished, appeared } = compareNames(before, after);
  const { matched, ...odd } = matchParameters([...kept, ...renames.flatMap(({ pairs }) => pairs)]);
  const removed = [...odd.removed, ...parametersOf(vanished)];
  const added = [...odd.added, ...parametersOf(appeared)];
  const byTreatment = groupBy(matched, isRequantized);
  const alike = byTreatment.get(false) ?? [];
  if (!restacked && matched.length * 4 < Math.min(removed.length, added.length)) {
    const shared = tensorCount(matched.map(([parameter]) => parameter));
    yield { kind: 'figure', summary: `unrelated models: ${count(shared, 'tensor')} in common`, count: shared };
  }
  yield* renames.map(renaming);
  if (restacked) yield restacking(restacked);
  yield* requantized(byTreatment.get(true) ?? []);
  yield* presence(
    'removed',
    removed,
    alike.flatMap(([a, b]) => membersOnlyIn(a, b)),
    () => [...matched.map(([parameter]) => parameter), ...parametersOf(after.series)],
  );
  yield* presence(
    'added',
    added,
    alike.flatMap(([a, b]) => membersOnlyIn(b, a)),
    () => [...matched.map(([, parameter]) => parameter), ...parametersOf(before.series)],
  );
  yield* layouts(alike);
}
