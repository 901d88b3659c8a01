import {
  type Conversion,
  type Entry,
  type Expression,
  type ModelClass,
  memberOf,
  type Part,
  type Row,
} from '../data/entry.js';
import { evaluate, holds, type Scope } from '../data/expression.js';
import { type Fields, type Setting, scopeOf } from '../data/fields.js';
import type { Tensors } from '../tensors/model.js';
import { getOrInsert } from '../util/collections.js';
import { isWithin } from '../util/dotted.js';

/** Where an expression is worked out: under which part of the config, and in which turn of its loops. */
interface Site {
  readonly fields: Fields;
  readonly variables: Readonly<Record<string, number>>;
}

/** A number that the config gives: a dimension or a count. */
export interface Quantity extends Site {
  readonly formula: Expression | number | null;
  /** Undefined if it is unknown. */
  readonly value?: number;
}

/** A stack of the model. */
export interface Loop {
  /** All before the number, such as `model.layers.`. */
  readonly prefix: string;
  readonly count: Quantity;
  /** How many of its blocks are listed in `expectedTensors`. */
  readonly length: number;
}

/** One tensor of the model, under the name that the built model gives it. */
export interface ExpectedTensor extends Site {
  readonly name: string;
  readonly row: Row;
  readonly isOptional: boolean;
  /** The innermost that it lies in. */
  readonly loop?: Loop;
}

interface ScopedConversions {
  readonly id: string;
  readonly at: string;
  readonly rules: readonly Conversion[];
}

/** What one class holds under one config. */
export interface Expectation {
  readonly className: string;
  readonly fields: Fields;
  /** The base model's prefix with its dot, or nothing. */
  readonly prefix: string;
  readonly expectedTensors: ReadonlyMap<string, ExpectedTensor>;
  readonly loops: ReadonlyMap<string, Loop>;
  /** The names that are one tensor with a name, itself included. The first is the one that saving keeps. */
  readonly ties: ReadonlyMap<string, readonly string[]>;
  /** The modules of which nothing is known; "" is the whole model. */
  readonly unknown: ReadonlySet<string>;
  readonly conversions: readonly ScopedConversions[];
  readonly ignoreMissing: readonly RegExp[];
  readonly ignoreUnused: readonly RegExp[];
  /** The fields that decide which tensors there are. */
  readonly switches: ReadonlySet<Setting>;
}

/**
 * A config may count a billion. Past these bounds a loop's blocks are only counted, and a model is unknown.
 * @limit Layers or experts that are worked out from a config, unless more are stored. The rest are only counted.
 */
export const MAX_BLOCKS = 1024;
const MAX_TURNS = 500_000;
const MAX_DEPTH = 16;

/** The bound for a checkpoint, which may hold more blocks than the usual one. */
export const maxBlocksFor = ({ stacks }: Tensors): number =>
  stacks.reduce((most, { blocks }) => Math.max(most, blocks.length + 1), MAX_BLOCKS);

function scopeAt({ fields, variables }: Site, read?: Setting[]): Scope {
  const field = scopeOf(fields, read);
  return (name) => memberOf(variables, name) ?? field(name);
}

export function quantityOf(formula: Quantity['formula'], { fields, variables }: Site, read?: Setting[]): Quantity {
  const value = typeof formula === 'string' ? evaluate(formula, scopeAt({ fields, variables }, read)) : formula;
  return { formula, fields, variables, value: Number.isSafeInteger(value) ? (value as number) : undefined };
}

const workOutShape = (expectedTensor: ExpectedTensor): Quantity[] | undefined =>
  expectedTensor.row.shape?.map((formula) => {
    const size = quantityOf(formula, expectedTensor);
    // A formula that goes below zero has left what was verified. A plain field that does is just wrong.
    return (size.value ?? 0) < 0 && !/^[\w.]+$/.test(String(formula)) ? { ...size, value: undefined } : size;
  });

const LOOP_VARIABLE = /\b[ijkl]\b/;
const sharedShapes = new WeakMap<Fields, Map<Row, readonly Quantity[] | undefined>>();

/** Undefined if even the rank is unknown. A row that names no loop variable is worked out once for all its tensors. */
export function shapeOf(expectedTensor: ExpectedTensor): readonly Quantity[] | undefined {
  const shared = getOrInsert(sharedShapes, expectedTensor.fields, () => new Map());
  if (shared.has(expectedTensor.row)) return shared.get(expectedTensor.row);
  const shape = workOutShape(expectedTensor);
  if (!LOOP_VARIABLE.test(String(expectedTensor.row.shape))) shared.set(expectedTensor.row, shape);
  return shape;
}

export const isUnknown = ({ unknown }: Pick<Expectation, 'unknown'>, name: string): boolean =>
  unknown.size > 0 && (unknown.has('') || isWithin(unknown, name));

export interface Numbered {
  readonly loop: Loop;
  readonly number: number;
}

// `matchAll` would copy it for each name.
const NUMBER = /\d+(?=\.|$)/g;

/** The stacks that a name lies in, outermost first, with or without the base model's prefix. */
export function blocksIn({ loops, prefix }: Expectation, name: string): Numbered[] {
  const blocks: Numbered[] = [];
  for (let found = NUMBER.exec(name); found; found = NUMBER.exec(name)) {
    const start = name.slice(0, found.index);
    const loop = loops.get(start) ?? loops.get(prefix + start) ?? loops.get(start.replace(prefix, ''));
    if (loop) blocks.push({ loop, number: Number(found[0]) });
  }
  return blocks;
}

const joined = (module: string, name: string): string => (module && name ? `${module}.${name}` : module || name);

/** A class at its place in the model. `without` has the names, relative to it, that do not apply. */
interface Placed {
  readonly model: ModelClass;
  readonly at: string;
  readonly fields: Fields;
  readonly without: ReadonlySet<string>;
  readonly depth: number;
}

interface Instance extends Site {
  readonly name: string;
  readonly loop?: Loop;
}

const classIn = (
  entry: Entry | undefined,
  { class: name, auto = '' }: Pick<Part, 'class' | 'auto'>,
): ModelClass | undefined => memberOf(entry?.classes, name ?? memberOf(entry?.auto, auto) ?? '');

/** In an unknown module a variable may stand for a number that no loop counts. Then all at that place is meant. */
function withinLoops(under: string, { loops }: ModelClass): string {
  const free = [...under.matchAll(/\{\w\}/g)].find(
    ({ index }) => memberOf(loops, under.slice(0, index + 3)) === undefined,
  );
  return free ? under.slice(0, free.index).replace(/\.?[^.]*$/, '') : under;
}

/** Works out a class of the entry that `fields` belongs to. `maxBlocks` bounds each loop. */
export function expectationOf(className: string, fields: Fields, maxBlocks = MAX_BLOCKS): Expectation {
  const expectedTensors = new Map<string, ExpectedTensor>();
  const loops = new Map<string, Loop>();
  const ties = new Map<string, string[]>();
  const unknown = new Set<string>();
  const conversions: ScopedConversions[] = [];
  const [ignoreMissing, ignoreUnused] = [new Set<string>(), new Set<string>()];
  const switches: Setting[] = [];
  let turns = 0;

  function loopAt(prefix: string, formula: Quantity['formula'], site: Site): Loop {
    const count = quantityOf(formula, site, switches);
    if (count.value === undefined) unknown.add(prefix.replace(/\.?[^.]*$/, ''));
    return { prefix, count, length: Math.min(Math.max(count.value ?? 0, 0), maxBlocks) };
  }

  /** A name with variables, for each of their values. */
  function instancesOf(template: string, { model, at, fields }: Placed): Instance[] {
    const [start = '', ...pieces] = template.split(/\{(\w)\}/);
    let instances: Instance[] = [{ name: template ? (at && `${at}.`) + start : at, fields, variables: {} }];
    for (let i = 0, key = start; i < pieces.length; i += 2) {
      const [variable = '', rest = ''] = pieces.slice(i);
      const formula = memberOf(model.loops, `${key}{${variable}}`) ?? null;
      key += `{${variable}}${rest}`;
      instances = instances.flatMap((outer) => {
        const loop = getOrInsert(loops, outer.name, (prefix) => loopAt(prefix, formula, outer));
        turns += loop.length;
        return Array.from({ length: turns > MAX_TURNS ? 0 : loop.length }, (_, number) => ({
          name: outer.name + number + rest,
          fields,
          variables: { ...outer.variables, [variable]: number },
          loop,
        }));
      });
    }
    return instances;
  }

  function tie(name: string, to: string): void {
    const group = [...new Set([...(ties.get(to) ?? [to]), ...(ties.get(name) ?? [name])])];
    for (const member of group) ties.set(member, group);
  }

  function addPart(part: Part, outer: Placed): void {
    const isThere = holds(part.if, scopeOf(outer.fields, switches));
    const at = joined(outer.at, part.at);
    const inner = part.section ? outer.fields.section(part.section) : outer.fields;
    const model = classIn(inner?.entry, part);
    if (isThere === false) return;
    if (!isThere || !inner || !model || outer.depth > MAX_DEPTH) return void unknown.add(at);
    const start = part.at && `${part.at}.`;
    const inherited = [...outer.without]
      .filter((name) => name.startsWith(start))
      .map((name) => name.slice(start.length));
    const placed = {
      model,
      at,
      fields: inner,
      without: new Set([...inherited, ...(part.without ?? [])]),
      depth: outer.depth + 1,
    };
    if (part.section) addConversions(placed);
    add(placed);
  }

  function addConversions({ model, at: module, fields }: Placed): void {
    for (const { rules: id, at: inner = '' } of model.convert ?? []) {
      const at = joined(module, inner);
      const isAbove = conversions.some((other) => other.id === id && (!other.at || at.startsWith(`${other.at}.`)));
      if (!(module && isAbove)) conversions.push({ id, at, rules: memberOf(fields.entry?.conversions, id) ?? [] });
    }
  }

  function add(placed: Placed): void {
    const { model, at, without } = placed;
    for (const { under, if: condition } of model.unknown ?? []) {
      for (const site of instancesOf(withinLoops(under, model), placed))
        if (holds(condition, scopeAt(site)) !== false) unknown.add(site.name);
    }
    for (const row of (model.tensors ?? []).filter(({ name }) => !without.has(name))) {
      for (const instance of instancesOf(row.name, placed)) {
        const isThere = row.if === undefined || holds(row.if, scopeAt(instance, switches));
        if (isThere === false || (!isThere && expectedTensors.has(instance.name))) continue;
        expectedTensors.set(instance.name, { ...instance, row, isOptional: !isThere || row.optional === true });
      }
    }
    for (const part of model.parts ?? []) addPart(part, placed);
    for (const { name, to, if: condition } of (model.ties ?? []).filter(({ name }) => !without.has(name))) {
      if (holds(condition, scopeOf(placed.fields, switches)) !== false) tie(joined(at, name), joined(at, to));
    }
    for (const pattern of model.ignoreMissing ?? []) ignoreMissing.add(pattern);
    for (const pattern of model.ignoreUnused ?? []) ignoreUnused.add(pattern);
  }

  const model = classIn(fields.entry, { class: className }) ?? { unknown: [{ under: '' }] };
  const whole = { model, at: '', fields, without: new Set<string>(), depth: 0 };
  addConversions(whole);
  add(whole);
  if (turns > MAX_TURNS) unknown.add('');
  for (const name of unknown.size ? expectedTensors.keys() : [])
    if (isUnknown({ unknown }, name)) expectedTensors.delete(name);
  const compiled = (patterns: Set<string>): RegExp[] => [...patterns].map((pattern) => new RegExp(pattern));
  return {
    className,
    fields,
    prefix: model.prefix ? `${model.prefix}.` : '',
    expectedTensors,
    loops,
    ties,
    unknown,
    conversions,
    ignoreMissing: compiled(ignoreMissing),
    ignoreUnused: compiled(ignoreUnused),
    switches: new Set(switches),
  };
}
