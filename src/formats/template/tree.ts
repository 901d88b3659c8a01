import { parse } from '@huggingface/jinja';
import type { Piece } from './scan.js';
import { type Token, tokensOf } from './tokens.js';

// The syntax tree of `@huggingface/jinja`, which exports no types for it, with positions.

export interface Name {
  readonly type: 'Identifier' | 'StringLiteral';
  value: string;
  /** The text between tags has none. */
  offset?: number;
}

export interface Call {
  readonly type: 'CallExpression';
  readonly callee: Node;
  readonly args: Node[];
}

export interface Binary {
  readonly type: 'BinaryExpression';
  readonly operator: Token;
  readonly left: Node;
  readonly right: Node;
}

export interface Loop {
  readonly type: 'For';
  readonly loopvar: Node;
  readonly iterable: Node;
  readonly body: Node[];
  readonly defaultBlock: Node[];
}

export interface Member {
  readonly type: 'MemberExpression';
  readonly object: Node;
  readonly property: Node;
  readonly computed: boolean;
}

export type Node =
  | Name
  | Call
  | Binary
  | Loop
  | Member
  | { readonly type: 'Program'; body: Node[] }
  | { readonly type: 'Macro'; readonly name: Name; readonly args: Node[]; body: Node[] }
  | { readonly type: 'CallStatement'; readonly call: Call; readonly callerArgs: Node[] | null; body: Node[] }
  | { readonly type: 'If'; readonly test: Node; readonly body: Node[]; readonly alternate: Node[] }
  | { readonly type: 'Set'; readonly assignee: Node; readonly value: Node | null; readonly body: Node[] }
  | { readonly type: 'FilterStatement'; readonly filter: Node; readonly body: Node[] }
  | { readonly type: 'FilterExpression'; readonly operand: Node; readonly filter: Node }
  | { readonly type: 'SelectExpression'; readonly lhs: Node; readonly test: Node }
  | { readonly type: 'SliceExpression'; readonly start?: Node; readonly stop?: Node; readonly step?: Node }
  | { readonly type: 'KeywordArgumentExpression'; readonly key: Name; readonly value: Node }
  | { readonly type: 'TupleLiteral' | 'ArrayLiteral'; readonly value: Node[] }
  | { readonly type: 'ObjectLiteral'; readonly value: Map<Node, Node> }
  | { readonly type: 'Break' | 'Continue' | 'Ternary' | 'UnaryExpression' | 'IntegerLiteral' | 'FloatLiteral' };

/** A name or string where it stands. A `key` is an attribute, a keyword argument or a string. */
export interface Use {
  readonly node: Name;
  readonly role: 'read' | 'bound' | 'key' | 'filter';
  /** Jinja2 looks a filter up on compiling, unless it stands under an `if` with no loop or other block between. */
  readonly isInBranch: boolean;
  /** The name of the filter or test that is applied to it. */
  readonly filter?: Node;
}

export interface Tree {
  readonly root: Node;
  readonly uses: readonly Use[];
}

type Place = Omit<Use, 'node'> & { readonly node: Node };

/** `and` and `or` count, since Jinja2 drops what follows a constant that decides them. */
const isBranch = (node: Node): boolean =>
  node.type === 'BinaryExpression' ? /^(and|or)$/.test(node.operator.value) : /^(If|Ternary|SelectE)/.test(node.type);

export const calleeOf = (node: Node): Node => (node.type === 'CallExpression' ? node.callee : node);

function roleIn({ node, role }: Place, field: string): Use['role'] {
  if (field === 'filter' || (field === 'callee' && role === 'filter')) return 'filter';
  if (field === 'property') return node.type === 'MemberExpression' && node.computed ? 'read' : 'key';
  if (field === 'key') return role === 'bound' ? role : 'key';
  const isParameter = field === 'callerArgs' || (field === 'args' && node.type === 'Macro');
  if (isParameter || field === 'assignee' || field === 'loopvar' || field === 'name') return 'bound';
  return role === 'bound' && node.type === 'TupleLiteral' ? role : 'read';
}

/** Every node, each before its children. It is a queue, since a chain of filters is as deep as it is long. */
function placesIn(root: Node): Place[] {
  const places: Place[] = [{ node: root, role: 'read', isInBranch: false }];
  for (const place of places) {
    const { node } = place;
    if (node.type === 'Identifier' || node.type === 'StringLiteral') continue;
    const filter = node.type === 'FilterExpression' ? calleeOf(node.filter) : undefined;
    const branches = isBranch(node);
    for (const field in node) {
      const value: unknown = node[field as keyof Node];
      if (typeof value !== 'object' || !value || field === 'operator') continue;
      const role = roleIn(place, field);
      const isInBranch = branches || (place.isInBranch && field !== 'body' && field !== 'defaultBlock');
      const children = value instanceof Map ? [...value].flat() : value;
      if (Array.isArray(children)) for (const child of children) places.push({ node: child, role, isInBranch, filter });
      else places.push({ node: children as Node, role, isInBranch, filter });
    }
  }
  return places;
}

/** The parser reads `a + b ~ c` from the left, but in Jinja2 `~` binds more tightly. */
function rebind(node: Binary): void {
  const { operator, left, right } = node;
  if (operator.value !== '~' || left.type !== 'BinaryExpression') return;
  if (left.operator.group !== operator.group || !/^[-+]$/.test(left.operator.value)) return;
  const outer = { ...left };
  Object.assign(node, outer, { right: Object.assign(left, { operator, left: outer.right, right }) });
}

/** Undefined where the parser fails, which proves nothing: it lacks some of Jinja. */
export function treeOf(pieces: readonly Piece[]): Tree | undefined {
  try {
    const { list, words } = tokensOf(pieces);
    const root = parse(list as never) as Node;
    const places = placesIn(root);
    const uses = new Array<Use | undefined>(words.length);
    for (const place of places.reverse()) {
      const { node } = place;
      if (node.type === 'BinaryExpression') rebind(node);
      // So the library hands the body back to our interpreter whole.
      else if (node.type === 'Macro' || node.type === 'CallStatement')
        node.body = [Object.assign(parse([]), { body: node.body }) as Node];
      else if (node.type === 'Identifier' || node.type === 'StringLiteral') {
        const number = Number(node.value);
        const word = words[number];
        if (!word) return undefined;
        node.value = word.value;
        node.offset = word.offset;
        if (word.offset !== undefined)
          uses[number] =
            node.type === 'Identifier' ? (place as Use) : { node, role: 'key', isInBranch: place.isInBranch };
      }
    }
    return { root, uses: uses.filter((use) => use !== undefined) };
  } catch {
    return undefined;
  }
}
