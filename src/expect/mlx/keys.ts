// mlx-lm's strict match of names and shapes. The catalogue says which tensors a config has, and the data how they are stored.
import { memberOf } from '../../data/entry.js';
import { evaluate } from '../../data/expression.js';
import type { Piece } from '../../data/mlx-lm.js';
import type { Fact } from '../../facts/context.js';
import { asObject, type JsonObject, valueIn } from '../../formats/json/json.js';
import type { Parameter, Tensors } from '../../tensors/model.js';
import { BLOCK_NUMBER, parameterName, tensorsOf, withoutBlockNumbers } from '../../tensors/parameters.js';
import { getOrInsert, maxBy, sumOf } from '../../util/collections.js';
import { words } from '../../util/words.js';
import { type Expectation, expectationOf, MAX_BLOCKS, maxBlocksFor, shapeOf } from '../expectation.js';
import { type Learnt, type MlxModel, mlxModel } from './model.js';
import { fitsShape, type Sizes } from './shapes.js';

export interface Keys {
  /** How the stored names of the language model start. Undefined if they start in no way that it takes. */
  readonly root?: string;
  readonly missing: readonly string[];
  readonly extra: readonly Parameter[];
  /** It drops these, and takes them for a sign that MLX's values are yet to be converted. */
  readonly misleading: readonly Parameter[];
  /** The shape that each stored parameter of the model must unpack to. */
  readonly wanted: ReadonlyMap<Parameter, Sizes>;
  readonly mismatched: readonly Parameter[];
  /** Those that it stacks into one tensor. */
  readonly stacked: ReadonlySet<Parameter>;
  readonly head?: Parameter;
  /** The tensors fit the config as mlx-lm reads it better than as transformers does. */
  readonly fitOwnReading?: boolean;
}

const LAYERS = /(layers|h|blocks)\.$/;
/** Some patterns take quadratic time, and no model has such a name. */
const LONGEST_NAME = 500;

/** The names and the shape that a piece stands for. */
function spelt([template, axes]: Piece, root: string, numbers: readonly string[], whole: Sizes) {
  let i = 0;
  const name = template.replace('~', root).replaceAll('*', () => numbers[i++] ?? '');
  const axis = (letter: string) => whole?.['abcdef'.indexOf(letter)];
  const sizeOf = (formula: string | number | null) => (typeof formula === 'string' ? evaluate(formula, axis) : formula);
  const shape = axes ? axes.map((formula) => (sizeOf(formula) ?? undefined) as number | undefined) : whole;
  if (!name.includes('#')) return [{ name, shape, isStacked: false }];
  const length = Math.min(whole?.[0] ?? 0, 4 * MAX_BLOCKS);
  return Array.from({ length }, (_, expert) => ({ name: name.replace('#', `${expert}`), shape, isStacked: true }));
}

function compare(
  type: Learnt,
  expectation: Expectation,
  tensors: Tensors,
  stored: Map<string, Parameter>,
  isOwn: boolean,
): Keys {
  const plain = new Set(words(type.plain));
  const holdsLayers = (start: string, prefix: string): boolean => prefix.replace(LAYERS, '') === start;
  const root = type.roots.find((start) => tensors.stacks.some(({ prefix }) => holdsLayers(start, prefix)));
  const start = root ?? (type.roots.includes(type.root) ? type.root : (type.roots[0] ?? ''));
  const [wanted, stacked, missing] = [new Map<Parameter, Sizes>(), new Set<Parameter>(), [] as string[]];
  for (const expected of expectation.expectedTensors.values()) {
    const { name } = expected;
    const isInside = name.startsWith(type.root);
    const template = withoutBlockNumbers(isInside ? `~${name.slice(type.root.length)}` : name);
    const known = plain.has(template) ? [[[template] as Piece]] : memberOf(type.spellings, template);
    if (!known && !isInside) continue;
    const whole = shapeOf(expected)?.map(({ value }) => value);
    const numbers = name.match(BLOCK_NUMBER) ?? [];
    // No sample had it, so it is neither asked for nor refused.
    const ways = (known ?? [[[template]], []]).map((pieces) =>
      pieces.flatMap((piece) => spelt(piece, start, numbers, whole)),
    );
    // A convolution may have its axes in either order, so a shape that fits counts too.
    const scoreOf = ({ name, shape }: { name: string; shape: Sizes }): number => {
      const parameter = stored.get(name);
      return parameter ? 2 + Number(fitsShape(parameter, shape)) : 0;
    };
    for (const piece of maxBy(ways, (way) => (way.length ? sumOf(way, scoreOf) : 1)) ?? []) {
      const parameter = stored.get(piece.name);
      if (parameter) wanted.set(parameter, expected.isOptional ? undefined : piece.shape);
      else if (!expected.isOptional) missing.push(piece.name);
      if (parameter && piece.isStacked) stacked.add(parameter);
    }
  }
  const head = type.heads.flatMap((name) => stored.get(name) ?? [])[0];
  const expectedHead = expectation.expectedTensors.get(type.head);
  if (head) wanted.set(head, expectedHead && shapeOf(expectedHead)?.map(({ value }) => value));
  const outcomeOf = (pattern: string) => (isOwn && memberOf(type.inOwnLayout, pattern)) || 'drops';
  const strays = (type.forgives ?? []).map((pattern) => [new RegExp(pattern), outcomeOf(pattern)] as const);
  const depth = [...expectation.loops.values()].find(({ prefix }) => holdsLayers(type.root, prefix))?.length;
  const isLater = (name: string): boolean =>
    name.startsWith(start) && Number(name.slice(start.length).split('.')[1]) >= (depth ?? Infinity);
  const fateOf = (name: string) =>
    (name.length < LONGEST_NAME && strays.find(([pattern]) => pattern.test(name))?.[1]) ||
    (type.forgivesLayers && isLater(name) ? 'drops' : 'fails');
  const others = (fate: string): Parameter[] =>
    [...stored].flatMap(([name, parameter]) => (!wanted.has(parameter) && fateOf(name) === fate ? parameter : []));
  return {
    ...{ root, missing, wanted, stacked, head, extra: others('fails'), misleading: others('wrong') },
    mismatched: [...wanted].flatMap(([parameter, shape]) => (fitsShape(parameter, shape) ? [] : parameter)),
  };
}

function overridden({ overrides = [] }: Learnt, config: JsonObject): JsonObject {
  const stated = overrides.flatMap((name) => (config[name] === undefined ? [] : [[name, config[name]]]));
  return stated.length
    ? { ...config, text_config: { ...asObject(config.text_config), ...Object.fromEntries(stated) } }
    : config;
}

/** The config with mlx-lm's defaults, and with what it does in place of the settings that it does not follow. */
function ownReading(type: Learnt, { config: { value: config }, fields }: MlxModel): JsonObject {
  const { defaults = {}, fixed = {}, needs = [] } = type;
  const top: Record<string, unknown> = { ...config };
  const text: Record<string, unknown> = asObject(config.text_config) ? { ...asObject(config.text_config) } : top;
  for (const [path, value] of Object.entries(defaults)) {
    const key = path.split('.');
    if (valueIn(config, key) === undefined) (key[1] ? text : top)[key.at(-1) as string] = value;
  }
  for (const [name, { is }] of Object.entries(fixed)) if (typeof is === 'boolean') text[name] = !is;
  // transformers lets an alias such as `hidden_size` win over `n_embd`.
  for (const name of needs) {
    const alias = String(fields?.setting(name).key.at(-1));
    if (name in top && alias !== name) delete top[alias];
  }
  if (fixed.head_dim) delete text.head_dim;
  return text === top ? top : overridden(type, { ...top, text_config: text });
}

const faultsIn = ({ missing, extra, mismatched }: Keys): number => missing.length + extra.length + mismatched.length;

function keysOf(type: Learnt, model: MlxModel, tensors: Tensors, isStored: (one: Parameter) => boolean) {
  const parameters = tensors.series.flatMap((series) => series.parameters).filter(isStored);
  const stored = new Map(parameters.map((parameter) => [parameterName(parameter), parameter]));
  function under(config: JsonObject): Keys | undefined {
    const fields = model.fieldsWith(config);
    const expectation = fields && expectationOf(type.class, fields, maxBlocksFor(tensors));
    const isOpen = (module: string): boolean => type.root.startsWith(module) || module.startsWith(type.root);
    return expectation && ![...expectation.unknown].some(isOpen)
      ? compare(type, expectation, tensors, stored, model.isOwn)
      : undefined;
  }
  const usual = under(overridden(type, model.config.value));
  const own = usual && faultsIn(usual) ? under(ownReading(type, model)) : undefined;
  return usual && own && faultsIn(own) < faultsIn(usual) ? { ...own, fitOwnReading: true } : usual;
}

/** How the checkpoint's tensors, or some others, fit a type. Undefined where the catalogue does not know the model. */
export const mlxKeys: Fact<(type?: Learnt, others?: Tensors) => Keys | undefined> = async ({ ask, facts }) => {
  const { tensors, headers, files } = facts;
  const model = await ask(mlxModel);
  // mlx-lm goes by the files, and not by the index.
  const isStored = (one: Parameter): boolean =>
    headers?.length !== files.shards.length || tensorsOf(one).some(({ storedIn }) => storedIn);
  const known = new Map<Learnt, Keys | undefined>();
  return (type, others) => {
    if (!type || !model || !tensors) return undefined;
    if (others) return keysOf(type, model, others, isStored);
    return getOrInsert(known, type, () => keysOf(type, model, tensors, isStored));
  };
};
