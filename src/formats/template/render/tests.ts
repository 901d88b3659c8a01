import { shorten } from '../../../util/words.js';
import { unknownCall } from '../calls.js';
import { COMPARISONS, equals, operate } from './operators.js';
import { raise, unsure } from './rendering.js';
import { integer, isDict, isList, isNone, isNumeric, isText, isUndefined, type Value } from './values.js';

const ALIASES = new Map(
  Object.entries({
    eq: '==',
    equalto: '==',
    ne: '!=',
    lt: '<',
    lessthan: '<',
    le: '<=',
    gt: '>',
    greaterthan: '>',
    ge: '>=',
  }),
);

const leaves = (value: Value, divisor: Value, rest: number): boolean =>
  equals(operate('%', value, divisor), integer(rest));
const isIterable = (value: Value): boolean =>
  value.type === 'NamespaceValue'
    ? unsure('a namespace as a list')
    : isText(value) || isList(value) || isDict(value) || isUndefined(value);

const TESTS = new Map<string, (value: Value, other: Value) => boolean>(
  Object.entries({
    defined: (value: Value) => !isUndefined(value),
    undefined: (value: Value) => isUndefined(value),
    none: (value: Value) => isNone(value),
    true: ({ value }: Value) => value === true,
    false: ({ value }: Value) => value === false,
    boolean: ({ type }: Value) => type === 'BooleanValue',
    integer: ({ type }: Value) => type === 'IntegerValue',
    float: ({ type }: Value) => type === 'FloatValue',
    number: (value: Value) => isNumeric(value),
    string: (value: Value) => isText(value),
    mapping: (value: Value) => isDict(value),
    iterable: isIterable,
    sequence: (value: Value) => isIterable(value) && !(isList(value) && (value.pull || value.view === 'dict')),
    callable: (value: Value) => value.type === 'FunctionValue' || isUndefined(value),
    odd: (value: Value) => leaves(value, integer(2), 1),
    even: (value: Value) => leaves(value, integer(2), 0),
    divisibleby: (value: Value, other: Value) => leaves(value, other, 0),
    sameas: (value: Value, other: Value) =>
      isNone(other) || other.type === 'BooleanValue'
        ? value.type === other.type && value.value === other.value
        : unsure('the test sameas'),
  }),
);

/** Whether a value passes the test of that name. */
export function passes(name: string, value: Value, args: readonly Value[]): boolean {
  const test = TESTS.get(name) ?? COMPARISONS.get(ALIASES.get(name) ?? name);
  const error = TESTS.has(name) ? undefined : unknownCall('test', name);
  if (error) return raise(error.cause, { ...error, kind: 'defect' });
  const arity = test && (TESTS.has(name) ? test.length : 2);
  return test && arity === args.length + 1 ? test(value, args[0] as Value) : unsure(`the test ${shorten(name, 40)}`);
}
