import { Environment, Interpreter } from '@huggingface/jinja';
import { shorten } from '../../../util/words.js';
import { type Failure, Raised, raise, unsure } from './rendering.js';
import { checkDepth, nested, spend, spendOnText } from './steps.js';

// The library's values, whose classes it does not export, and what Python does with them.

interface Of<Type, Held> {
  readonly type: Type;
  readonly value: Held;
  readonly builtins: ReadonlyMap<string, Callable>;
  __bool__(): { readonly value: boolean };
}

/** Markup, which `safe` makes, escapes whatever is added to it. */
export type Text = Of<'StringValue', string> & { readonly isMarkup?: boolean };
/** A `view` is a range or a part of a dictionary. A generator has `pull` in place of its items. */
export type List = Of<'ArrayValue' | 'TupleValue', Value[]> & {
  readonly view?: 'range' | 'dict';
  pull?: () => Value[];
};
export type Dict = Of<'ObjectValue' | 'KeywordArgumentsValue', Map<Key, Value>>;
export type Namespace = Of<'NamespaceValue', Map<Key, Value>>;
export type Callable = Of<'FunctionValue', (args: Value[], scope?: Environment) => Value>;
/** Few are ever used in a way that raises, so `why` is worded only then. */
export type Undefined = Of<'UndefinedValue', undefined> & { readonly why?: () => Partial<Failure> };
export type Numeric = Of<'IntegerValue' | 'FloatValue', number> | Of<'BooleanValue', boolean>;
export type Value = Text | List | Dict | Namespace | Callable | Undefined | Numeric | Of<'NullValue', undefined>;
export type Key = string | number;
export type Keywords = ReadonlyMap<Key, Value>;

export const fromJson = (value: unknown): Value => new Environment().set('', value) as unknown as Value;

/** The library gives every scope this function. */
export const NAMESPACE = new Environment().lookupVariable('namespace') as unknown as Callable;

function maker<Made extends Value>(sample: unknown): (value: Made['value']) => Made {
  const Class = (sample as object).constructor as new (value: unknown) => Made;
  return (value) => new Class(value);
}

export const text = maker<Text>(fromJson(''));
export const integer = maker<Of<'IntegerValue', number>>(fromJson(0));
export const float = maker<Of<'FloatValue', number>>(fromJson(0.5));
export const bool = maker<Of<'BooleanValue', boolean>>(fromJson(true));
export const list = maker<List>(fromJson([]));
export const tuple = maker<List>(
  new Interpreter().evaluate({ type: 'TupleLiteral', value: [] } as never, new Environment()),
);
export const dict = maker<Dict>(fromJson({}));
export const namespace = maker<Namespace>(NAMESPACE.value([]));
export const callable = maker<Callable>(NAMESPACE);
const absent = maker<Undefined>(fromJson(undefined));
export const NONE = fromJson(null);

export const markup = (value: string): Text => Object.assign(text(value), { isMarkup: true });
export const view = (items: Value[], kind: List['view']): List => Object.assign(list(items), { view: kind });
export const generator = (pull: () => Value[]): List => Object.assign(list([]), { pull, __bool__: () => bool(true) });
export const missing = (why: Undefined['why']): Undefined => Object.assign(absent(undefined), { why });

/** The library passes keyword arguments as a last argument. */
export const fn = (run: (args: Value[], keywords: Keywords) => Value): Callable =>
  callable((args) => {
    const last = args.at(-1);
    for (const argument of args) weigh(argument);
    return last?.type === 'KeywordArgumentsValue' ? run(args.slice(0, -1), last.value) : run(args, new Map());
  });

export const isText = (value?: Value): value is Text => value?.type === 'StringValue';
export const isList = (value?: Value): value is List => value?.type === 'ArrayValue' || value?.type === 'TupleValue';
export const isPlainList = (value: Value): value is List & { pull: undefined } =>
  isList(value) && !value.view && !value.pull;
export const isDict = (value?: Value): value is Dict =>
  value?.type === 'ObjectValue' || value?.type === 'KeywordArgumentsValue';
export const isNumeric = (value?: Value): value is Numeric =>
  typeof value?.value === 'number' || typeof value?.value === 'boolean';
export const isUndefined = (value?: Value): value is Undefined => value?.type === 'UndefinedValue';
export const isNone = (value?: Value): boolean => value?.type === 'NullValue';
export const isTrue = (value?: Value): boolean => value?.__bool__().value ?? false;

const KINDS: Partial<Record<Value['type'], string>> = {
  StringValue: 'a string',
  ArrayValue: 'a list',
  TupleValue: 'a tuple',
  ObjectValue: 'a dictionary',
  NamespaceValue: 'a namespace',
  FunctionValue: 'a function',
  NullValue: 'none',
  UndefinedValue: 'an undefined value',
};

export const kindOf = (value: Value): string =>
  isList(value) && value.pull ? 'a generator' : (KINDS[value.type] ?? 'a number');

/** Jinja2 prints, compares and loops over an undefined value, and raises on any other use. */
export function defined<Given extends Value>(value: Given): Exclude<Given, Undefined> {
  if (isUndefined(value)) throw new Raised({ kind: 'accident', cause: 'a value is undefined', ...value.why?.() });
  return value as Exclude<Given, Undefined>;
}

/** Pays for one pass over a value. Lists that hold each other twice are far larger than their making cost. */
export function weigh(value: Value, depth = 0): void {
  spend(1);
  checkDepth(depth);
  if (isText(value)) spendOnText(value.value.length);
  else if (isList(value)) for (const item of value.value) weigh(item, depth + 1);
  else if (isDict(value)) {
    for (const [key, item] of value.value) {
      spendOnText(String(key).length);
      weigh(item, depth + 1);
    }
  }
}

const keyValue = (key: Key): Value => (typeof key === 'string' ? text(key) : integer(key));

/** Undefined for a value that is a key of none of our dictionaries. */
export function keyOf(value: Value): Key | undefined {
  if (isText(value)) spendOnText(value.value.length);
  return isText(value) ? value.value : isNumeric(value) ? Number(value.value) : undefined;
}

export const pairsOf = ({ value }: Dict): Value[] => [...value].map(([key, item]) => tuple([keyValue(key), item]));

/** What a loop goes through. */
export function itemsOf(value: Value): Value[] {
  if (isUndefined(value)) return [];
  if (isList(value) && value.pull) {
    const { pull } = value;
    value.pull = () => unsure('a generator twice');
    return nested(pull);
  }
  if (value.type === 'NamespaceValue') return unsure('a namespace as a list');
  if (!isText(value) && !isList(value) && !isDict(value)) return raise(`${kindOf(value)} is used as a list`);
  spend(isDict(value) ? value.value.size : value.value.length);
  if (isText(value)) return [...value.value].map(text);
  return isDict(value) ? [...value.value.keys()].map(keyValue) : value.value;
}

/** All but ASCII and the commonest letters. */
const MAY_BE_ESCAPED = /[^\n\r\t -~\xae-\u024f\u4e00-\u9fa5]/;
const REPR_ESCAPES = new Map([...'\n\r\t\\'].map((character, i) => [character, `\\${'nrt\\'[i]}`]));

function reprOf(value: Value): string {
  if (isUndefined(value)) return 'Undefined';
  if (!isText(value)) return written(value);
  if (value.isMarkup || MAY_BE_ESCAPED.test(value.value)) return unsure('the repr of an unusual string');
  const quote = value.value.includes("'") && !value.value.includes('"') ? '"' : "'";
  const body = value.value.replace(/[\n\r\t\\]/g, (character) => REPR_ESCAPES.get(character) ?? character);
  return quote + body.replaceAll(quote, `\\${quote}`) + quote;
}

function written(value: Value): string {
  if (isText(value)) return value.value;
  if (isUndefined(value)) return '';
  if (value.type === 'NullValue') return 'None';
  if (value.type === 'BooleanValue') return value.value ? 'True' : 'False';
  if (value.type === 'IntegerValue') return String(value.value);
  if (value.type === 'FloatValue' && !/e|^-?0\.0000|\d{17}/.test(String(value.value))) return String(value);
  if (isDict(value))
    return `{${[...value.value].map(([key, item]) => `${reprOf(keyValue(key))}: ${reprOf(item)}`).join(', ')}}`;
  if (!isPlainList(value)) return unsure(`${kindOf(value)} as text`);
  const items = value.value.map(reprOf).join(', ');
  return value.type === 'ArrayValue' ? `[${items}]` : `(${items}${value.value.length === 1 ? ',' : ''})`;
}

/** Python's `str`. */
export function str(value: Value): string {
  weigh(value);
  return written(value);
}

/** An argument that we know only as a plain string. */
export const textIn = (value: Value | undefined, callee: string): string =>
  isText(value) && !value.isMarkup ? value.value : unsure(`${shorten(callee, 40)} with such an argument`);
