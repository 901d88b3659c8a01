import { getOrInsert } from '../util/collections.js';
import { type Expression, memberOf } from './entry.js';
import { FUNCTIONS, itemOf, MAX_ITEMS, negation, OPERATORS, sliceOf, truthOf } from './operations.js';

/** The value of a field or of a loop's variable; undefined if it is unknown. */
export type Scope = (name: string) => unknown;

type Formula = (scope: Scope) => unknown;

const TOKEN = /\d+(?:\.\d*)?(?:e[+-]?\d+)?|'[^']*'|(?:not in|is not)\b|[A-Za-z_][\w.]*|\*\*|\/\/|[=!<>]=|\S/g;
const CONSTANTS = { True: true, False: false, None: null, unknown: undefined };

/** From the loosest to the tightest. */
const LEVELS = ['if', 'or', 'and', 'not', '==,!=,<,<=,>,>=,in,not in,is,is not', '+,-', '*,/,//,%', 'sign', '**'];
const POWERS = new Map(LEVELS.flatMap((level, power) => level.split(',').map((operator) => [operator, power])));
const powerOf = (token = ''): number => POWERS.get(token) ?? -1;

/** Unknown if any operand is. */
const applied =
  (operation: (...values: unknown[]) => unknown, operands: readonly Formula[]): Formula =>
  (scope) => {
    const values = operands.map((operand) => operand(scope));
    return values.includes(undefined) ? undefined : operation(...values);
  };

const choice =
  (test: Formula, yes: Formula | undefined, no: Formula | undefined): Formula =>
  (scope) => {
    const value = test(scope);
    const branch = truthOf(value) ? yes : no;
    return value === undefined || !branch ? value : branch(scope);
  };

const comprehension =
  (item: Formula, variable: string, count: Formula): Formula =>
  (scope) => {
    const length = count(scope);
    if (typeof length !== 'number' || !Number.isInteger(length) || length > MAX_ITEMS) return undefined;
    const items = Array.from({ length }, (_, i) => item((name) => (name === variable ? i : scope(name))));
    return items.includes(undefined) ? undefined : items;
  };

function parse(text: Expression): Formula {
  const tokens = (text.match(TOKEN) ?? []).toReversed();
  const fail = (token = 'the end'): never => {
    throw new Error(`${token} is out of place in "${text}"`);
  };
  const next = (): string => tokens.pop() ?? fail();
  const takes = (token: string): boolean => tokens.at(-1) === token && Boolean(tokens.pop());
  const need = (...wanted: string[]): void => {
    for (const token of wanted) if (!takes(token)) fail(tokens.at(-1));
  };

  function closedBy(token: string, inner = expression()): Formula {
    need(token);
    return inner;
  }

  function items(first: Formula, close: string): Formula[] {
    const all = [first];
    while (takes(',')) all.push(expression());
    need(close);
    return all;
  }

  function list(): Formula {
    if (takes(']')) return () => [];
    const first = expression();
    if (!takes('for')) return applied((...values) => values, items(first, ']'));
    const variable = next();
    need('in', 'range', '(');
    return comprehension(first, variable, closedBy(']', closedBy(')')));
  }

  function atom(): Formula {
    const token = next();
    if (token === '(') return closedBy(')');
    if (token === '[') return list();
    if (token === 'not') return applied(negation, [expression(powerOf('not'))]);
    if (token === '-') return applied((value) => OPERATORS['-']?.(0, value), [expression(powerOf('sign'))]);
    if (/^\d|^'.*'$/.test(token)) {
      const value = token.startsWith("'") ? token.slice(1, -1) : Number(token);
      return () => value;
    }
    if (!/^\w/.test(token)) fail(token);
    if (Object.hasOwn(CONSTANTS, token)) return () => memberOf(CONSTANTS, token);
    if (takes('(')) return applied(memberOf(FUNCTIONS, token) ?? fail(token), items(expression(), ')'));
    return (scope) => scope(token);
  }

  function subscript(whole: Formula): Formula {
    const bound = (after: string): Formula => (tokens.at(-1) === after ? () => null : expression());
    const start = bound(':');
    return closedBy(']', takes(':') ? applied(sliceOf, [whole, start, bound(']')]) : applied(itemOf, [whole, start]));
  }

  function expression(least = 0): Formula {
    let left = atom();
    while (takes('[')) left = subscript(left);
    while (powerOf(tokens.at(-1)) >= least) {
      const operator = next();
      const right = expression(operator === '**' ? powerOf('sign') : powerOf(operator) + 1);
      if (operator === 'if') {
        need('else');
        left = choice(right, left, expression());
      } else if (operator === 'and') left = choice(left, right, undefined);
      else if (operator === 'or') left = choice(left, undefined, right);
      else left = applied(memberOf(OPERATORS, operator) ?? fail(operator), [left, right]);
    }
    return left;
  }

  const whole = expression();
  return tokens.length ? fail(tokens.at(-1)) : whole;
}

const formulas = new Map<Expression, Formula>();

/** Throws if the text is no expression. */
export const compile = (text: Expression): Formula => getOrInsert(formulas, text, parse);

/** Undefined if the value is unknown. */
export const evaluate = (text: Expression, scope: Scope): unknown => compile(text)(scope);

/** Whether a condition holds, as an absent one does. Undefined if that is unknown. */
export const holds = (condition: Expression | undefined, scope: Scope): boolean | undefined =>
  condition === undefined || truthOf(evaluate(condition, scope));
