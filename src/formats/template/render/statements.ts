import { Environment } from '@huggingface/jinja';
import type { Loop, Node } from '../tree.js';
import { checkAttribute } from './globals.js';
import { raise, unsure } from './rendering.js';
import { nested, spend } from './steps.js';
import { bool, fn, integer, isTrue, itemsOf, type Key, missing, namespace, str, text, type Value } from './values.js';

type Jump = 'Break' | 'Continue' | undefined;

interface Expressions {
  of(node: Node, scope: Environment): Value;
  filter(value: Value, node: Node, scope: Environment): Value;
}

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

/** The library's own keep a loop's variables from one pass to the next, and drop what was written before a `continue`. */
export class Statements {
  constructor(private readonly expressions: Expressions) {}

  private assign(target: Node, value: Value, scope: Environment): void {
    if (target.type === 'Identifier') scope.setVariable(target.value, value as never);
    else if (target.type === 'TupleLiteral') {
      const items = itemsOf(value);
      if (items.length !== target.value.length)
        raise(`${items.length} values are unpacked into ${target.value.length}`);
      for (const [i, part] of target.value.entries()) this.assign(part, items[i] as Value, scope);
    } else if (target.type === 'MemberExpression' && !target.computed && target.property.type === 'Identifier') {
      const owner = this.expressions.of(target.object, scope);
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
    const all = itemsOf(this.expressions.of(select?.lhs ?? iterable, outer));
    const isWanted = (item: Value): boolean => !select || isTrue(this.expressions.of(select.test, scopeOf(item)));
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
        return this.write(isTrue(this.expressions.of(node.test, scope)) ? node.body : node.alternate, scope, output);
      case 'For':
        return this.loop(node, scope, output);
      case 'Set':
        this.assign(
          node.assignee,
          node.value ? this.expressions.of(node.value, scope) : this.captured(node.body, new Environment(scope)),
          scope,
        );
        return undefined;
      case 'Macro':
        spend(node.args.length);
        this.expressions.of(node, scope);
        return undefined;
      case 'FilterStatement':
        output.push(str(this.expressions.filter(this.captured(node.body, new Environment(scope)), node.filter, scope)));
        return undefined;
      default:
        output.push(str(this.expressions.of(node, scope)));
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

  captured(body: readonly Node[], scope: Environment): Value {
    // A macro's scope holds its parameters, which the library has just bound.
    spend(scope.variables.size);
    const output: string[] = [];
    if (this.write(body, scope, output)) unsure('a jump out of a block');
    return text(output.join(''));
  }
}
