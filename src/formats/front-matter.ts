import { type ErrorCode, isMap, isScalar, isSeq, parseDocument } from 'yaml';

/** A value in a model card's YAML, and its place there. */
export interface CardValue {
  readonly value: unknown;
  readonly offset: number;
  readonly length: number;
}

export interface FrontMatter {
  /** Why no YAML parser takes it as a mapping. It continues a sentence that starts with "the front matter". */
  readonly fault?: { readonly cause: string; readonly offset: number };
  /** It has an error that other parsers may forgive, such as a quoted text whose lines are not indented. */
  readonly isDoubtful?: boolean;
  /** The value at a key, or each item of the list there. */
  valuesAt(key: string): CardValue[];
}

/** The errors that PyYAML raises too. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'has a colon in a value that is not quoted',
  TAB_AS_INDENT: 'is indented with a tab',
  BAD_SCALAR_START: 'has a value that starts with a reserved character',
  BAD_DQ_ESCAPE: 'has a backslash that starts no escape between double quotes',
};

export function readFrontMatter(yaml: string): FrontMatter {
  // The search for duplicate keys is quadratic.
  const { contents, errors } = parseDocument(yaml, { uniqueKeys: false, logLevel: 'silent', prettyErrors: false });
  const valuesAt = (key: string): CardValue[] => {
    const node: unknown = !errors.length && isMap(contents) ? contents.get(key, true) : undefined;
    return (isSeq(node) ? node.items : [node])
      .filter((item) => isScalar(item))
      .map(({ value, range }) => ({ value, offset: range?.[0] ?? 0, length: range ? range[1] - range[0] : 1 }));
  };
  const [error] = errors;
  if (error) {
    const cause = CAUSES[error.code];
    return cause ? { valuesAt, fault: { cause, offset: error.pos[0] } } : { valuesAt, isDoubtful: true };
  }
  const isOther = isSeq(contents) || (isScalar(contents) && contents.value !== null);
  return isOther ? { valuesAt, fault: { cause: 'is not a mapping of keys to values', offset: 0 } } : { valuesAt };
}
