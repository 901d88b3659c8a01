import { words } from '../../../util/words.js';
import { stripped } from '../strip.js';
import { equals } from './operators.js';
import { raise, unsure } from './rendering.js';
import { spend, spendOnFields, spendOnSearch, spendOnText } from './steps.js';
import {
  bool,
  type Dict,
  dict,
  fn,
  integer,
  isDict,
  isList,
  isNone,
  isPlainList,
  isText,
  itemsOf,
  type Keywords,
  keyOf,
  kindOf,
  type List,
  list,
  markup,
  missing,
  NONE,
  pairsOf,
  str,
  type Text,
  text,
  textIn,
  type Value,
  view,
  weigh,
} from './values.js';

type Method<Self> = (self: Self, args: Value[], keywords: Keywords) => Value;

/** Every method that Python has. One that is only named is an attribute, but we cannot call it. */
const methods = <Self>(known: Record<string, Method<Self>>, others: string) =>
  new Map<string, Method<Self> | undefined>([
    ...words(others).map((name) => [name, undefined] as const),
    ...Object.entries(known),
  ]);

/** The library's own, where it agrees with Python for up to `most` arguments. */
const builtIn =
  (name: string, most: number): Method<Text> =>
  (self, args) => {
    const wanted = args[0];
    if (isText(wanted)) spendOnSearch(self.value, wanted.value);
    return (args.length <= most && self.builtins.get(name)?.value(args)) || unsure(`.${name}() with such arguments`);
  };

const strip =
  (side?: 'start' | 'end'): Method<Text> =>
  (self, [characters = NONE]) =>
    text(stripped(self.value, side, isNone(characters) ? undefined : textIn(characters, 'strip')));

const affix =
  (name: string): Method<Text> =>
  (self, args, keywords) =>
    args[0]?.type === 'ArrayValue' ? raise(`.${name}() gets a list`) : builtIn(name, 1)(self, args, keywords);

/** For a method that looks for its one argument. */
const search =
  (run: (self: string, wanted: string) => Value): Method<Text> =>
  (self, args) => {
    const wanted = textIn(args.length === 1 ? args[0] : undefined, 'a search');
    spendOnSearch(self.value, wanted);
    // Python counts code points.
    return !wanted || /[\ud800-\udfff]/.test(self.value) ? unsure('such a search') : run(self.value, wanted);
  };

const split: Method<Text> = (self, args, keywords) => {
  const [separator = keywords.get('sep') ?? NONE, most = keywords.get('maxsplit') ?? integer(-1)] = args;
  spendOnText(self.value.length * 4);
  const parts = builtIn('split', 2)(self, [separator, most], keywords);
  weigh(parts);
  return parts;
};

export function joined(items: readonly string[], separator: string): Text {
  spendOnText(items.length * separator.length);
  return text(items.join(separator));
}

/** Only `{}`, `{0}` and `{name}`. */
const format: Method<Text> = (self, args, keywords) => {
  spendOnFields(self.value);
  let next = 0;
  const filled = self.value.replace(/\{\{|\}\}|\{(\w*)\}|[{}]/g, (all, field?: string) => {
    if (field === undefined && all.length === 2) return all.charAt(0);
    const item = field === undefined ? undefined : (keywords.get(field) ?? args[field ? Number(field) : next++]);
    return item ? str(item) : unsure('such a format');
  });
  return text(filled);
};

const OF_TEXT = methods<Text>(
  {
    upper: builtIn('upper', 0),
    lower: builtIn('lower', 0),
    startswith: affix('startswith'),
    endswith: affix('endswith'),
    strip: strip(),
    lstrip: strip('start'),
    rstrip: strip('end'),
    split,
    format,
    capitalize: ({ value }) => text(value.charAt(0).toUpperCase() + value.slice(1).toLowerCase()),
    title({ value }) {
      if (/[\x80-\uffff]/.test(value)) return unsure('.title() beyond ASCII');
      spendOnFields(value);
      return text(value.toLowerCase().replace(/(?<![a-z])[a-z]/g, (first) => first.toUpperCase()));
    },
    replace(self, args, keywords) {
      const [old, fresh] = [textIn(args[0], 'replace'), textIn(args[1], 'replace')];
      spendOnSearch(self.value, old);
      const count = self.value.split(old).length;
      if (old && count === 1) return self;
      spend(count);
      spendOnText((count + 2) * fresh.length);
      return builtIn('replace', 3)(self, args, keywords);
    },
    join: (self, [items = NONE]) =>
      joined(
        itemsOf(items).map((item) => (isText(item) ? str(item) : raise(`.join() gets ${kindOf(item)}`))),
        self.value,
      ),
    find: search((self, wanted) => integer(self.indexOf(wanted))),
    rfind: search((self, wanted) => integer(self.lastIndexOf(wanted))),
    count: search((self, wanted) => integer(self.split(wanted).length - 1)),
    removeprefix: search((self, wanted) => text(self.startsWith(wanted) ? self.slice(wanted.length) : self)),
    removesuffix: search((self, wanted) => text(self.endsWith(wanted) ? self.slice(0, -wanted.length) : self)),
    isspace: ({ value }) => bool(value !== '' && !stripped(value)),
  },
  `casefold center encode expandtabs format_map index isalnum isalpha isascii isdecimal isdigit isidentifier islower
  isnumeric isprintable istitle isupper ljust maketrans partition rindex rjust rpartition rsplit splitlines swapcase
  translate zfill`,
);

const OF_DICT = methods<Dict>(
  {
    get: ({ value }, [key = NONE, otherwise = NONE]) =>
      isList(key) || isDict(key)
        ? unsure(`${kindOf(key)} as a key`)
        : (value.get(keyOf(key) ?? Number.NaN) ?? otherwise),
    items: (self) => view(pairsOf(self), 'dict'),
    keys: (self) => view(itemsOf(self), 'dict'),
    values: ({ value }) => view([...value.values()], 'dict'),
    copy: ({ value }) => dict(new Map(value)),
  },
  'fromkeys',
);

const OF_LIST = methods<List>(
  {
    count: (self, [wanted = NONE]) => integer(self.value.filter((item) => equals(item, wanted)).length),
    copy: (self) => (self.type === 'ArrayValue' ? list(self.value) : unsure('.copy() of a tuple')),
  },
  'index',
);

const CHANGES_LIST = words('append clear extend insert pop remove reverse sort');
const CHANGES_DICT = words('clear pop popitem setdefault update');

const forbidden = (name: string, offset?: number): Value =>
  missing(() => ({
    cause: `the sandbox forbids .${name}()`,
    kind: 'defect',
    help: 'keep the value in a namespace and assign to it, as in {% set ns.items = ns.items + [item] %}',
    offset,
  }));

function bound<Self extends Value>(table: Map<string, Method<Self> | undefined>, self: Self, name: string) {
  if (!table.has(name)) return undefined;
  return fn((args, keywords) => {
    const method = keywords.size && name !== 'split' && name !== 'format' ? undefined : table.get(name);
    const isMarkup = isText(self) && self.isMarkup;
    if (!method || (isMarkup && !name.endsWith('strip'))) return unsure(`.${name}()`);
    weigh(self);
    const result = method(self, args, keywords);
    return isMarkup ? markup(str(result)) : result;
  });
}

/** A Python attribute of a string, list or dictionary. */
export function methodOf(self: Value, name: string, offset?: number): Value | undefined {
  if (isText(self)) return bound(OF_TEXT, self, name);
  if (isDict(self)) return CHANGES_DICT.includes(name) ? forbidden(name, offset) : bound(OF_DICT, self, name);
  if (!isPlainList(self)) return undefined;
  return self.type === 'ArrayValue' && CHANGES_LIST.includes(name)
    ? forbidden(name, offset)
    : bound(OF_LIST, self, name);
}

export function callMethod(self: Value, name: string, args: Value[]): Value {
  const method = methodOf(self, name);
  return method?.type === 'FunctionValue' ? method.value(args) : unsure(`.${name}()`);
}
