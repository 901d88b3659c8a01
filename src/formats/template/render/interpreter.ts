// @huggingface/jinja evaluates macros, calls and literals. Undefined values, operators, scopes and most filters are our
// own, since the library's differ from Jinja2's. A template sees only plain values, and no JavaScript object.
import { Environment, Interpreter } from '@huggingface/jinja';
import { shorten, words } from '../../../util/words.js';
import { type Features, note, typeName } from '../features.js';
import { GENERATION, TEST } from '../tokens.js';
import { type Binary, type Call, calleeOf, type Loop, type Member, type Name, type Node } from '../tree.js';
import { applyFilter } from './filters.js';
import { checkAttribute, GLOBALS } from './globals.js';
import { checkSlice, memberOf } from './members.js';
import { COMPARISONS, operate } from './operators.js';
import { Raised, type Rendering, raise, Unsure, unsure, type Variables } from './rendering.js';
import { counted, nested, spend } from './steps.js';
import { passes } from './tests.js';
import {
  bool,
  callable,
  defined,
  dict,
  fn,
  fromJson,
  integer,
  isList,
  isNone,
  isTrue,
  isUndefined,
  itemsOf,
  type Key,
  keyOf,
  missing,
  NAMESPACE,
  namespace,
  str,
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

type Jump = 'Break' | 'Continue' | undefined;

/** Templates refuse a conversation through names that transformers does not define, too. */
const REFUSES = /raise|exception|error|throw|fail|abort/i;

/** Any other function may come from the caller, as those of a speech model's engine do. */
const OF_PYTHON = words(`
  abs all any bool enumerate filter float format getattr hasattr int isinstance iter len list map max min next print repr
  reversed round set sorted str sum tuple type zip`);

/** Of the library's errors, Jinja2 is certain to share only this one. */
const WRONG_ARGUMENTS = /^macro '\w+' takes (no keyword argument '(?!caller')|not more than)/;

const held = (value: Value): Held => ({ type: 'Held', value });

const NO_NEIGHBOUR = missing(() => ({ cause: 'a loop has no item before its first or after its last' }));

function loopValue(items: readonly Value[], i: number): Value {
  const { length } = items;
  return namespace(
    new Map<Key, Value>()
      .set('index', integer(i + 1))
      .set('index0', integer(i))
      .set('revindex', integer(length - i))
      .set('revindex0', integer(length - i - 1))
      .set('length', integer(length))
      .set('first', bool(i === 0))
      .set('last', bool(i === length - 1))
      .set('previtem', items[i - 1] ?? NO_NEIGHBOUR)
      .set('nextitem', items[i + 1] ?? NO_NEIGHBOUR)
      .set('depth', integer(1))
      .set('depth0', integer(0))
      .set(
        'cycle',
        fn((args) => args[i % args.length] ?? unsure('an empty cycle')),
      )
      .set(
        'changed',
        fn(() => unsure('loop.changed()')),
      ),
  );
}

/**
 * The library's interpreter, with a count of steps. Macros, calls, literals and logic are left to it. The rest is
 * done here, where it differs from Jinja2: it forgives undefined values, keeps a loop's variables from one pass to the
 * next, drops what was written before a `continue`, and prints values as JavaScript does.
 */
class Renderer extends Interpreter {
  /** Of the last name, string or operator that was reached. */
  offset?: number;
  reached?: Features;
  private callee?: Node;

  evaluate(node: unknown, scope: Environment): never {
    spend(1);
    return nested(() => this.compute(node as Node, scope)) as never;
  }

  private of(node: Node | Held, scope: Environment): Value {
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
        return this.captured(node.body, scope);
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

  private filter(value: Value, node: Node, scope: Environment): Value {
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

  private assign(target: Node, value: Value, scope: Environment): void {
    if (target.type === 'Identifier') scope.setVariable(target.value, value as never);
    else if (target.type === 'TupleLiteral') {
      const items = itemsOf(value);
      if (items.length !== target.value.length)
        raise(`${items.length} values are unpacked into ${target.value.length}`);
      for (const [i, part] of target.value.entries()) this.assign(part, items[i] as Value, scope);
    } else if (target.type === 'MemberExpression' && !target.computed && target.property.type === 'Identifier') {
      const owner = this.of(target.object, scope);
      if (owner.type !== 'NamespaceValue') raise('an attribute is set on something that is no namespace');
      checkAttribute(target.property.value);
      owner.value.set(target.property.value, value);
    } else unsure('such an assignment');
  }

  private loop({ loopvar, iterable, body, defaultBlock }: Loop, outer: Environment, output: string[]): Jump {
    const scopeOf = (item: Value): Environment => {
      const scope = new Environment(outer);
      this.assign(loopvar, item, scope);
      return scope;
    };
    const select = iterable.type === 'SelectExpression' ? iterable : undefined;
    const all = itemsOf(this.of(select?.lhs ?? iterable, outer));
    const isWanted = (item: Value): boolean => !select || isTrue(this.of(select.test, scopeOf(item)));
    const items = all.filter(isWanted);
    let hasEnded = false;
    for (const [i, item] of items.entries()) {
      spend(4);
      // Jinja2 tests each item only when its turn comes, so the body may have changed the answer.
      if (!isWanted(item)) unsure('a loop that changes its own condition');
      const scope = scopeOf(item);
      scope.setVariable('loop', loopValue(items, i) as never);
      const jump = this.write(body, scope, output);
      hasEnded ||= !jump;
      if (jump === 'Break') break;
    }
    if (select && all.filter(isWanted).length > items.length) unsure('a loop that changes its own condition');
    return hasEnded ? undefined : this.write(defaultBlock, new Environment(outer), output);
  }

  private statement(node: Node, scope: Environment, output: string[]): Jump {
    switch (node.type) {
      case 'Break':
      case 'Continue':
        return node.type;
      case 'If':
        return this.write(isTrue(this.of(node.test, scope)) ? node.body : node.alternate, scope, output);
      case 'For':
        return this.loop(node, scope, output);
      case 'Set':
        this.assign(
          node.assignee,
          node.value ? this.of(node.value, scope) : this.captured(node.body, new Environment(scope)),
          scope,
        );
        return undefined;
      case 'Macro':
        spend(node.args.length);
        this.of(node, scope);
        return undefined;
      case 'FilterStatement':
        output.push(str(this.filter(this.captured(node.body, new Environment(scope)), node.filter, scope)));
        return undefined;
      default:
        output.push(str(this.of(node, scope)));
        return undefined;
    }
  }

  private write(body: readonly Node[], scope: Environment, output: string[]): Jump {
    for (const node of body) {
      spend(1);
      const jump = nested(() => this.statement(node, scope, output));
      if (jump) return jump;
    }
    return undefined;
  }

  private captured(body: readonly Node[], scope: Environment): Value {
    // A macro's scope holds its parameters, which the library has just bound.
    spend(scope.variables.size);
    const output: string[] = [];
    if (this.write(body, scope, output)) unsure('a jump out of a block');
    return text(output.join(''));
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
