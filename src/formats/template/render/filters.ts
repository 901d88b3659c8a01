import { Environment, Interpreter } from '@huggingface/jinja';
import { words } from '../../../util/words.js';
import { unknownCall } from '../calls.js';
import { memberOf } from './members.js';
import { callMethod, joined } from './methods.js';
import { equals, escaped, interpolate, operate, order } from './operators.js';
import { raise, unsure } from './rendering.js';
import { spend, spendOnFields, spendOnText } from './steps.js';
import { passes } from './tests.js';
import {
  defined,
  dict,
  generator,
  integer,
  isDict,
  isList,
  isNone,
  isNumeric,
  isPlainList,
  isText,
  isTrue,
  isUndefined,
  itemsOf,
  type Keywords,
  kindOf,
  list,
  markup,
  missing,
  NONE,
  pairsOf,
  str,
  text,
  textIn,
  tuple,
  type Value,
  weigh,
} from './values.js';

type Filter = (value: Value, args: Value[], keywords: Keywords) => Value;
type Named = Partial<Record<string, Value>>;

/** A filter that takes these parameters, in their order or by name. */
function taking(parameters: string, run: (value: Value, named: Named) => Value): Filter {
  const names = words(parameters);
  return (value, args, keywords) => {
    if (args.length > names.length || [...keywords.keys()].some((key) => !names.includes(String(key))))
      return unsure('a filter with such arguments');
    const given = names.map((name, i) => [name, args[i] ?? keywords.get(name)] as const);
    return run(value, Object.fromEntries(given.filter(([, argument]) => argument)));
  };
}

/** The library's own filter, for values on which it agrees with Jinja2. */
function builtIn(name: string, operand: Value, named?: Named): Value {
  const scope = new Environment();
  const held = (key: string, value?: Value) => {
    scope.setVariable(key, value as never);
    return { type: 'Identifier', value: key };
  };
  const callee = { type: 'Identifier', value: name };
  const args = Object.entries(named ?? {}).map(([key, value]) => ({
    type: 'KeywordArgumentExpression',
    key: { value: key },
    value: held(key, value),
  }));
  const filter = named ? { type: 'CallExpression', callee, args } : callee;
  const node = { type: 'FilterExpression', operand: held('', operand), filter };
  return new Interpreter().evaluate(node, scope) as unknown as Value;
}

const asText = (value: Value): Value => (isText(value) ? value : text(str(value)));
const method = (name: string, parameters = ''): Filter =>
  taking(parameters, (value, named) => callMethod(asText(value), name, Object.values(named) as Value[]));

/** The value at a path such as "function.name". */
function pick(item: Value, path: Value = NONE): Value {
  if (!isText(path)) return isNone(path) ? item : memberOf(item, path);
  spend(path.value.length);
  const steps = path.value.split('.').map((step) => (/^\d+$/.test(step) ? integer(Number(step)) : text(step)));
  return steps.reduce((outer: Value, step) => memberOf(outer, step), item);
}

function sortKey(item: Value, { attribute, case_sensitive }: Named): Value {
  const key = pick(item, attribute);
  return isText(key) && !isTrue(case_sensitive) ? text(str(key).toLowerCase()) : key;
}

const sorted = (items: readonly Value[], named: Named, isReversed = isTrue(named.reverse)): Value[] =>
  [...items].sort((a, b) => (isReversed ? -1 : 1) * order(sortKey(a, named), sortKey(b, named)));

const NO_ITEM = missing(() => ({ cause: 'a list is empty' }));
const extreme = (isLargest: boolean): Filter =>
  taking('case_sensitive attribute', (value, named) => sorted(itemsOf(value), named, isLargest)[0] ?? NO_ITEM);

/** Jinja2 does not go through a value that is false, such as none. */
const lazily = (value: Value, run: (items: Value[]) => Value[]): Value =>
  generator(() => (isTrue(value) ? run(itemsOf(value)) : []));

const selecting =
  (isWanted: boolean, hasPath: boolean): Filter =>
  (value, args) => {
    const [test, ...rest] = args.slice(Number(hasPath));
    const holds = (one: Value): boolean => (test ? passes(textIn(test, 'select'), one, rest) : isTrue(one));
    return lazily(value, (items) => items.filter((item) => holds(hasPath ? pick(item, args[0]) : item) === isWanted));
  };

const map: Filter = (value, [name, ...rest], keywords) => {
  const [path, otherwise] = [keywords.get('attribute'), keywords.get('default')];
  if (!name && (!path || keywords.size > (otherwise ? 2 : 1))) return unsure('map with such arguments');
  const mapped = (item: Value): Value => {
    if (name) return applyFilter(textIn(name, 'map'), item, rest, keywords);
    const found = pick(item, path);
    return isUndefined(found) && otherwise && !isNone(otherwise) ? otherwise : found;
  };
  return lazily(value, (items) => items.map(mapped));
};

/** The value as the library can write it. Each of its parts may cost a line of `indent` characters a level. */
function serializable(value: Value, indent: number, sortsKeys: boolean, depth = 1): Value {
  spendOnText(indent * depth * 2);
  const inner = (item: Value): Value => serializable(item, indent, sortsKeys, depth + 1);
  if (isPlainList(value)) return list(value.value.map(inner));
  if (value.type === 'FloatValue' && Number.isInteger(value.value)) return unsure('a whole float in JSON');
  if (isText(value) || isNumeric(value) || isNone(value)) return value;
  if (!isDict(value)) return raise(`tojson gets ${kindOf(defined(value))}`);
  const entries = [...value.value].map(([key, item]) => [String(key), inner(item)] as const);
  return dict(new Map(sortsKeys ? entries.sort(([a], [b]) => order(text(a), text(b))) : entries));
}

const tojson = taking('ensure_ascii indent separators sort_keys', (value, { sort_keys, ...named }) => {
  const { indent = NONE, separators = NONE } = named;
  if (!isNone(indent) && !(Number(indent.value) > 0)) return unsure('such an indent');
  const width = Number(indent.value ?? 0) + str(separators).length;
  return builtIn('tojson', serializable(value, width, isTrue(sort_keys)), named);
});

const indent = taking('width first blank', (value, named) => {
  const lines = textIn(defined(value), 'indent');
  if (/[^\S\n\t ]|^\n|^$/.test(lines)) return unsure('indent on such lines');
  const { width = integer(4) } = named;
  spendOnText(lines.split('\n').length * (isText(width) ? width.value.length : Number(width.value)));
  return builtIn('indent', value, named);
});

const number = (name: string): Filter =>
  taking('default', (value, named) => {
    if (isNone(defined(value))) return named.default ?? builtIn(name, integer(0));
    const isPlain = isNumeric(value) || (isText(value) && /^(-?\d{1,15}(\.\d+)?|[a-hj-mo-z]\D*|)$/.test(value.value));
    return isPlain ? builtIn(name, value, named) : unsure(`${name} on such a value`);
  });

const length = taking('', (value) => {
  if (value.type === 'NamespaceValue') return unsure('a namespace as a list');
  if (isText(value)) return integer([...str(value)].length);
  const isSized = isDict(value) || isUndefined(value) || (isList(value) && !value.pull);
  return isSized ? integer(itemsOf(value).length) : raise(`${kindOf(value)} has no length`);
});

const orDefault = taking('default_value boolean', (value, { default_value = text(''), boolean }) =>
  isUndefined(value) || (isTrue(boolean) && !isTrue(value)) ? default_value : value,
);

const escapeHtml = taking('', (value) => markup(escaped(isText(value) ? value : text(str(value)))));

const FILTERS = new Map<string, Filter>(
  Object.entries({
    abs: taking('', (value) => builtIn('abs', value)),
    capitalize: method('capitalize'),
    count: length,
    d: orDefault,
    default: orDefault,
    dictsort: taking('case_sensitive by reverse', (value, named) => {
      const attribute = integer(Number(named.by?.value === 'value'));
      return isDict(value)
        ? list(sorted(pairsOf(value), { ...named, attribute }))
        : raise(`dictsort gets ${kindOf(defined(value))}`);
    }),
    e: escapeHtml,
    escape: escapeHtml,
    first: taking('', (value) => itemsOf(value)[0] ?? NO_ITEM),
    float: number('float'),
    format: (value, args) => interpolate(value, args),
    indent,
    int: number('int'),
    items: taking('', (value) =>
      generator(() =>
        isDict(value) ? pairsOf(value) : isUndefined(value) ? [] : raise(`items gets ${kindOf(value)}`),
      ),
    ),
    join: taking('d attribute', (value, { d = text(''), attribute }) =>
      joined(
        itemsOf(value).map((item) => str(pick(item, attribute))),
        str(d),
      ),
    ),
    last: taking('', (value) =>
      isList(value) && value.pull ? raise('last gets a generator') : (itemsOf(value).at(-1) ?? NO_ITEM),
    ),
    length,
    list: taking('', (value) => list(itemsOf(value))),
    lower: method('lower'),
    map,
    max: extreme(true),
    min: extreme(false),
    reject: selecting(false, false),
    rejectattr: selecting(false, true),
    replace: taking('old new count', (value, { old = NONE, new: fresh = NONE, count = NONE }) =>
      callMethod(text(str(value)), 'replace', [text(str(old)), text(str(fresh)), count]),
    ),
    reverse: taking('', (value) => {
      const items = [...itemsOf(value)].reverse();
      if (isText(value)) return joined(items.map(str), '');
      return isList(value) && value.pull ? list(items) : generator(() => items);
    }),
    safe: taking('', (value) => markup(str(value))),
    select: selecting(true, false),
    selectattr: selecting(true, true),
    sort: taking('reverse case_sensitive attribute', (value, named) =>
      str(named.attribute ?? NONE).includes(',') ? unsure('sort by two keys') : list(sorted(itemsOf(value), named)),
    ),
    string: taking('', asText),
    sum: taking('attribute start', (value, { attribute, start = integer(0) }) =>
      itemsOf(value).reduce((sum, item) => operate('+', sum, pick(item, attribute)), start),
    ),
    title: taking('', (value) => {
      const lower = str(value).toLowerCase();
      spendOnFields(lower);
      return text(lower.replace(/(?<=^|[-\s({[<])./gsu, (first) => first.toUpperCase()));
    }),
    tojson,
    trim: method('strip', 'chars'),
    unique: taking('case_sensitive attribute', (value, named) =>
      generator(() => {
        const items = itemsOf(value);
        const keys = items.map((item) => sortKey(item, named));
        if (keys.some((key) => isList(key) || isDict(key))) return unsure('unique on such items');
        return items.filter((_, i) => keys.findIndex((key) => equals(key, keys[i] as Value)) === i);
      }),
    ),
    upper: method('upper'),
  } satisfies Record<string, Filter>),
);

export function applyFilter(name: string, value: Value, args: Value[], keywords: Keywords): Value {
  const filter = FILTERS.get(name);
  const error = filter ? undefined : unknownCall('filter', name);
  if (error) return raise(error.cause, { ...error, kind: 'defect' });
  weigh(tuple([value, ...args, ...keywords.values()]));
  return filter ? filter(value, args, keywords) : unsure(`the filter ${name}`);
}
