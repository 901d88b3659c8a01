// @huggingface/jinja evaluates macros, calls and literals. Undefined values, operators, scopes and most filters are our
// own, since the library's differ from Jinja2's. A template sees only plain values, and no JavaScript object.
import { Environment, Interpreter } from '@huggingface/jinja';
import { shorten, words } from '../../../util/words.js';
import { type Features, note, typeName } from '../features.js';
import { GENERATION, TEST } from '../tokens.js';
import { type Binary, type Call, calleeOf, type Member, type Name, type Node } from '../tree.js';
import { applyFilter } from './filters.js';
import { GLOBALS } from './globals.js';
import { checkSlice, memberOf } from './members.js';
import { COMPARISONS, operate } from './operators.js';
import { Raised, type Rendering, raise, Unsure, unsure, type Variables } from './rendering.js';
import { Statements } from './statements.js';
import { counted, nested, spend } from './steps.js';
import { passes } from './tests.js';
import {
  bool,
  callable,
  defined,
  dict,
  fromJson,
  isList,
  isNone,
  isTrue,
  isUndefined,
  itemsOf,
  type Key,
  keyOf,
  missing,
  NAMESPACE,
  text,
  tuple,
  type Value,
  view,
  weigh,
} from './values.js';

/** A value in the place of a node, so that the library does not evaluate that twice. */
interface Held {
  readonly type: 'Held';
  readonly value: Value;
}

/** Templates refuse a conversation through names that transformers does not define, too. */
const REFUSES = /raise|exception|error|throw|fail|abort/i;

/** Any other function may come from the caller, as those of a speech model's engine do. */
const OF_PYTHON = words(`
  abs all any bool enumerate filter float format getattr hasattr int isinstance iter len list map max min next print repr
  reversed round set sorted str sum tuple type zip`);

/** Of the library's errors, Jinja2 is certain to share only this one. */
const WRONG_ARGUMENTS = /^macro '\w+' takes (no keyword argument '(?!caller')|not more than)/;

const held = (value: Value): Held => ({ type: 'Held', value });

/**
 * The library's interpreter, with a count of steps. Macros, calls, literals and logic are left to it. The rest is
 * done here, where it differs from Jinja2: it forgives undefined values, and prints values as JavaScript does.
 */
class Renderer extends Interpreter {
  /** Of the last name, string or operator that was reached. */
  offset?: number;
  reached?: Features;
  private callee?: Node;
  private readonly statements = new Statements(this);

  evaluate(node: unknown, scope: Environment): never {
    spend(1);
    return nested(() => this.compute(node as Node, scope)) as never;
  }

  of(node: Node | Held, scope: Environment): Value {
    return this.evaluate(node, scope);
  }

  private byLibrary(node: object | undefined, scope: Environment): Value {
    return super.evaluate(node as never, scope) as unknown as Value;
  }

  private compute(node: Node | Held | undefined, scope: Environment): Value {
    switch (node?.type) {
      case 'Held':
        return node.value;
      case 'Identifier':
        return this.lookUp(node, scope);
      case 'MemberExpression':
        return this.member(node, scope);
      case 'BinaryExpression':
        return this.binary(node, scope);
      case 'CallExpression':
        return this.call(node, scope);
      case 'FilterExpression':
        return this.filter(this.of(node.operand, scope), node.filter, scope);
      case 'ObjectLiteral':
        return dict(
          new Map(
            [...node.value].map(([key, item]) => [
              keyOf(this.of(key, scope)) ?? unsure('such a key'),
              this.of(item, scope),
            ]),
          ),
        );
      case 'Program':
        return this.statements.captured(node.body, scope);
      case 'CallStatement':
        note(this.reached, 'tag call', this.offset);
        return this.byLibrary(node, scope);
      default:
        return this.byLibrary(node, scope);
    }
  }

  private lookUp({ value: name, offset }: Name, scope: Environment): Value {
    this.offset = offset;
    for (let outer: Environment | undefined = scope; outer; outer = outer.parent) {
      const value = outer.variables.get(name) as Value | undefined;
      if (value && value.value !== NAMESPACE.value) return value;
    }
    if (name === 'self') return unsure('self');
    return GLOBALS.get(name) ?? missing(() => ({ cause: `${shorten(name, 40)} is undefined`, offset, variable: name }));
  }

  private member(node: Member, scope: Environment): Value {
    const { property, computed } = node;
    const isCalled = node === this.callee;
    const value = this.of(node.object, scope);
    if (property.type !== 'SliceExpression') {
      const isDotted = !computed && property.type === 'Identifier';
      const name = isDotted ? text(property.value) : this.of(property, scope);
      if (isCalled && isDotted) note(this.reached, `method ${property.value} of ${typeName(value)}`, property.offset);
      return memberOf(value, name, isDotted, (property as Name).offset ?? this.offset);
    }
    const bounds = [property.start, property.stop, property.step].map((bound) => bound && this.of(bound, scope));
    checkSlice(value, bounds);
    weigh(value);
    const [start, stop, step] = bounds.map((bound) => (bound && !isNone(bound) ? held(bound) : undefined));
    const slice = this.byLibrary({ ...node, object: held(value), property: { ...property, start, stop, step } }, scope);
    if (isList(value) && value.view) return view(itemsOf(slice), value.view);
    return value.type === 'TupleValue' ? tuple(itemsOf(slice)) : slice;
  }

  private binary(node: Binary, scope: Environment): Value {
    const { operator, left } = node;
    if (operator.value === 'and' || operator.value === 'or') return this.byLibrary(node, scope);
    const follows =
      left.type === 'BinaryExpression' && COMPARISONS.has(operator.value) && COMPARISONS.has(left.operator.value);
    if (follows && (left.operator.group === undefined || operator.group === undefined))
      return unsure('a chain with "not in"');
    // `a < b < c` is `a < b and b < c`.
    const isChain = follows && left.operator.group === operator.group;
    if (isChain && !isTrue(this.of(left, scope))) return bool(false);
    const a = this.of(isChain ? left.right : left, scope);
    const b = this.of(node.right, scope);
    this.offset = operator.offset ?? this.offset;
    note(this.reached, `operator ${typeName(a)} ${operator.value} ${typeName(b)}`, this.offset);
    if (isChain && /[<>]/.test(operator.value)) note(this.reached, 'chained comparison', this.offset);
    return operate(operator.value, a, b);
  }

  private call(node: Call, scope: Environment): Value {
    this.callee = node.callee;
    const callee = this.of(node.callee, scope);
    if (node.callee.type === 'Identifier' && callee === GLOBALS.get(node.callee.value))
      note(this.reached, `function ${node.callee.value}`, node.callee.offset);
    const { offset } = this;
    const variable = isUndefined(callee) ? callee.why?.().variable : undefined;
    if (variable && REFUSES.test(variable)) raise(`it calls ${shorten(variable, 40)}()`, { kind: 'refusal' });
    if (variable && node.callee.type === 'Identifier')
      raise(`there is no function ${shorten(variable, 40)}`, {
        kind: 'defect',
        ...(OF_PYTHON.includes(variable)
          ? { help: 'use a filter, such as length or string, or define a macro' }
          : { help: 'define it as a macro, unless every caller passes it', variable }),
      });
    const target = defined(callee);
    if (target.type !== 'FunctionValue') return unsure('a call of something that is no function');
    const located = callable((args) => {
      const last = args.at(-1);
      spend(args.length + (last?.type === 'KeywordArgumentsValue' ? last.value.size : 0));
      this.offset = offset;
      return target.value(args, scope);
    });
    try {
      return this.byLibrary({ ...node, callee: held(located) }, scope);
    } catch (error) {
      // A refusal whose message cannot be made is still meant.
      if (error instanceof Raised && target === GLOBALS.get('raise_exception'))
        raise(error.failure.cause, { kind: 'refusal' });
      if (error instanceof Error && WRONG_ARGUMENTS.test(error.message)) raise(shorten(error.message, 120));
      throw error;
    }
  }

  filter(value: Value, node: Node, scope: Environment): Value {
    const callee = calleeOf(node);
    if (callee.type !== 'Identifier') return unsure('a member of a filter');
    const args: Value[] = [];
    const keywords = new Map<Key, Value>();
    for (const argument of node.type === 'CallExpression' ? node.args : []) {
      if (argument.type === 'KeywordArgumentExpression')
        keywords.set(argument.key.value, this.of(argument.value, scope));
      else args.push(this.of(argument, scope));
    }
    this.offset = callee.offset;
    const test = TEST.exec(callee.value);
    const feature = test ? `test ${test[2]}` : `filter ${callee.value}`;
    note(this.reached, `${feature} of ${typeName(value)}`, callee.offset);
    for (const key of keywords.keys())
      if (isTrue(keywords.get(key))) note(this.reached, `${feature} with ${key}`, callee.offset);
    if (args.length) note(this.reached, `${feature} with an argument`, callee.offset);
    if (test?.[2]) return bool(passes(test[2], value, args) === !test[1]);
    return callee.value === GENERATION ? value : applyFilter(callee.value, value, args, keywords);
  }
}

/** Renders as transformers does, or says why that is not known. */
export const render = (root: Node, variables: Variables, reached?: Features): Rendering =>
  counted(() => {
    const [renderer, scope] = [new Renderer(), new Environment()];
    renderer.reached = reached;
    try {
      for (const [name, value] of Object.entries(variables)) scope.setVariable(name, fromJson(value) as never);
      return { prompt: (renderer.evaluate(root, scope) as Value).value as string };
    } catch (error) {
      if (error instanceof Raised)
        return { failure: { ...error.failure, offset: error.failure.offset ?? renderer.offset } };
      return { unsure: error instanceof Unsure ? error.reason : 'the renderer fails on it' };
    }
  });
