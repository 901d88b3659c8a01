import { isUtf8 } from 'node:buffer';
import { decode } from './json/json.js';

/** A name in a file's text. */
export interface Mention {
  readonly name: string;
  readonly offset: number;
}

/** A Python file as text. Nothing here runs or compiles it. */
export interface PythonFile {
  readonly text: string;
  /** Why transformers cannot read it. */
  readonly damage?: 'encoding' | 'byte-order-mark' | 'conflict';
  /** What follows the first dot of each relative import. transformers wants a file of just that name, with ".py". */
  readonly imports: readonly Mention[];
  /** The text less its comments and strings. */
  readonly code: string;
}

// transformers goes by lines, so an import counts inside `try` and even in a docstring, but not after a `#`.
const RELATIVE_IMPORT = /^([ \t\f]*from[ \t]+\.)(\S+)[ \t]+import/gm;
const COMMENT_OR_STRING =
  /#.*|("""|''')(?:\\[\s\S]|[\s\S])*?(?:\1|$)|"(?:[^"\\\n]|\\[\s\S])*"?|'(?:[^'\\\n]|\\[\s\S])*'?/g;
const IMPORTED_NAMES = /\bimport\b[ \t]*(\([^()]*\)|(?:.*\\\r?\n)*.*)/g;
const BINDING = /\b(?:class|def)\s+([\p{L}\w]+)|^[ \t]*([\p{L}\w, ]+)(?::[^=\n]*)?=(?!=)/gmu;
/** Each can give a module any name. */
const DYNAMIC = /\bimport[ \t]*\*|\b(?:globals|exec)\(|\bsys\.modules\b|^def __getattr__\b/m;

export function readPython(bytes: Uint8Array): PythonFile {
  const text = decode(bytes);
  if (!isUtf8(bytes) || text.includes('\0')) return { text: '', damage: 'encoding', imports: [], code: '' };
  const imports = [...text.matchAll(RELATIVE_IMPORT)].map(({ 1: lead = '', 2: name = '', index }) => ({
    name,
    offset: index + lead.length,
  }));
  const code = text.replace(COMMENT_OR_STRING, '');
  const conflict = /^<{7} /m.test(code) ? 'conflict' : undefined;
  return { text, damage: text.startsWith('\ufeff') ? 'byte-order-mark' : conflict, imports, code };
}

/** False only where the file certainly neither defines nor imports the name. */
export function mayDefine({ code }: PythonFile, name: string): boolean {
  if (DYNAMIC.test(code)) return true;
  const bindings = [...code.matchAll(BINDING), ...code.matchAll(IMPORTED_NAMES)];
  return bindings.some(([, first, second]) => (first ?? second ?? '').split(/[\s,;()\\]+/).includes(name));
}

/** The classes at the top level. */
export const classesIn = ({ code }: PythonFile): string[] =>
  [...code.matchAll(/^class[ \t]+(\w+)/gm)].map(([, name = '']) => name);
