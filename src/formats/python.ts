import { isUtf8 } from 'node:buffer';
import { decode } from './text.js';

/** A name in a file's text. */
interface Mention {
  readonly name: string;
  readonly offset: number;
}

/** A Python file as text. Nothing here runs or compiles it. */
export interface PythonFile {
  /** Why transformers cannot read it. */
  readonly damage?: 'encoding' | 'byte-order-mark' | 'conflict';
  /** What follows the first dot of each relative import. transformers wants a file of just that name, with ".py". */
  readonly imports: readonly Mention[];
  /** Every name that it may define or import. Undefined where that could be any. */
  readonly names?: ReadonlySet<string>;
  /** Those at the top level. */
  readonly classes: readonly string[];
}

// transformers goes by lines, so an import counts inside `try` and even in a docstring, but not after a `#`.
const RELATIVE_IMPORT = /^([ \t\f]*from[ \t]+\.)(\S+)[ \t]+import/gm;
const COMMENT_OR_STRING =
  /#.*|("""|''')(?:\\[\s\S]|[\s\S])*?(?:\1|$)|"(?:[^"\\\n]|\\[\s\S])*"?|'(?:[^'\\\n]|\\[\s\S])*'?/g;
const IMPORTED_NAMES = /\bimport\b[ \t]*(\([^()]*\)|(?:.*\\\r?\n)*.*)/g;
const BINDING = /\b(?:class|def)\s+([\p{L}\w]+)|^([\p{L}\w, \t]+)(?::[^=\n]*)?=(?!=)/gmu;
/** Each can give a module any name. */
const DYNAMIC = /\bimport[ \t]*\*|\b(?:globals|exec)\(|\bsys\.modules\b|^def __getattr__\b/m;

/** @limit Relative imports that are followed from one Python file. */
const MAX_IMPORTS = 500;

function namesIn(code: string): Set<string> | undefined {
  if (DYNAMIC.test(code)) return undefined;
  const bindings = [...code.matchAll(BINDING), ...code.matchAll(IMPORTED_NAMES)];
  return new Set(bindings.flatMap(([, first, second]) => (first ?? second ?? '').split(/[\s,;()\\]+/)));
}

export function readPython(bytes: Uint8Array): PythonFile {
  const text = decode(bytes);
  if (!isUtf8(bytes) || text.includes('\0')) return { damage: 'encoding', imports: [], classes: [] };
  const imports = [...text.matchAll(RELATIVE_IMPORT)]
    .slice(0, MAX_IMPORTS)
    .map(({ 1: lead = '', 2: name = '', index }) => ({ name, offset: index + lead.length }));
  const code = text.replace(COMMENT_OR_STRING, '');
  const conflict = /^<{7} /m.test(code) ? 'conflict' : undefined;
  return {
    damage: text.startsWith('\ufeff') ? 'byte-order-mark' : conflict,
    imports,
    names: namesIn(code),
    classes: [...code.matchAll(/^class[ \t]+(\w+)/gm)].map(([, name = '']) => name),
  };
}
