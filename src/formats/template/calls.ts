import { shorten, words } from '../../util/words.js';
import { asObject, asString, type JsonObject } from '../json/json.js';
import type { TemplateError } from './scan.js';

const FILTERS = new Set(
  words(`
  abs attr batch capitalize center count d default dictsort e escape filesizeformat first float forceescape format
  groupby indent int items join last length list lower map max min pprint random reject rejectattr replace reverse round
  safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper urlencode urlize
  wordcount wordwrap xmlattr`),
);
const TESTS = new Set(
  words(`
  boolean callable defined divisibleby eq equalto escaped even false filter float ge greaterthan gt in integer iterable
  le lessthan lower lt mapping ne none number odd sameas sequence string test true undefined upper`),
);
/** The sandbox refuses these methods of lists and dictionaries. */
const MUTATORS = new Set(words('append clear extend insert pop popitem remove reverse setdefault sort update'));

const BRANCHES = new Set(words('If Ternary SelectExpression'));

interface CallError extends TemplateError {
  /** The filter, test or method. */
  readonly name: string;
  /** It fails only for the conversations that reach it. */
  readonly isConditional: boolean;
}

const nameOf = (node: unknown): string | undefined => {
  const named = asObject(asObject(node)?.callee ?? node);
  return named?.type === 'Identifier' ? asString(named.value) : undefined;
};

function errorIn(node: JsonObject): Omit<CallError, 'isConditional'> | undefined {
  const [what, known] = node.type === 'TestExpression' ? ['test', TESTS] : ['filter', FILTERS];
  const name = what === 'test' || node.filter ? nameOf(node[what]) : undefined;
  if (name && !known.has(name)) {
    return { name, cause: `there is no ${what} ${shorten(name, 40)}`, help: `use a ${what} that Jinja2 has` };
  }
  const callee = asObject(node.callee);
  const method = callee?.type === 'MemberExpression' && !callee.computed ? nameOf(callee.property) : undefined;
  if (!method || !MUTATORS.has(method)) return undefined;
  const help = 'keep the value in a namespace and assign to it, as in {% set ns.items = ns.items + [item] %}';
  return { name: method, cause: `the sandbox forbids .${method}()`, help };
}

/** The unknown filters and tests and the forbidden methods in a syntax tree of `@huggingface/jinja`. */
export function* callErrors(root: unknown): Iterable<CallError> {
  // A stack, since a chain of filters is as deep as it is long.
  const pending = [{ tree: root, isInBranch: false, isInMacro: false }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { tree, isInBranch, isInMacro } = next;
    if (typeof tree !== 'object' || !tree) continue;
    const node = tree as JsonObject;
    const error = errorIn(node);
    // Jinja2 looks filters up on compiling, unless under an `if`; methods it looks up on calling.
    if (error) yield { ...error, isConditional: isInBranch || (isInMacro && MUTATORS.has(error.name)) };
    const isBranch = BRANCHES.has(String(node.type)) || /^(and|or)$/.test(String(asObject(node.operator)?.value));
    const place = { isInBranch: isInBranch || isBranch, isInMacro: isInMacro || node.type === 'Macro' };
    for (const child of (tree instanceof Map ? [...tree] : Object.values(tree)).reverse())
      pending.push({ tree: child, ...place });
  }
}
