import type { Value } from './render/values.js';
import type { Piece } from './scan.js';

// Names for the features of Jinja, so that a template can be held against what another engine has.

/** Each with the offset of its first use, such as "filter count of list" or "tag with". */
export type Features = Map<string, number | undefined>;

const TYPES: Partial<Record<Value['type'], string>> = {
  StringValue: 'string',
  ArrayValue: 'list',
  TupleValue: 'list',
  ObjectValue: 'dictionary',
  IntegerValue: 'integer',
  FloatValue: 'float',
  BooleanValue: 'boolean',
  NullValue: 'none',
};

export const typeName = ({ type }: Value): string => TYPES[type] ?? 'other';

export function note(features: Features | undefined, name: string, offset?: number): void {
  if (features && !features.has(name)) features.set(name, offset);
}

/** Those that show in the text, whether or not a chat reaches them. */
export function writtenFeatures(text: string, pieces: readonly Piece[]): Features {
  const features: Features = new Map();
  for (const piece of pieces) {
    if (piece.kind === 'text') {
      if (piece.rawAt !== undefined) note(features, 'tag raw', piece.rawAt);
      continue;
    }
    if (piece.kind === 'statement') note(features, `tag ${piece.lexemes[0]?.text}`, piece.offset);
    if (text.startsWith('{%+', piece.offset)) note(features, 'sign {%+', piece.offset);
    for (const { kind, text: lexeme, offset } of piece.lexemes) {
      if (kind === 'sign') note(features, `sign ${lexeme}`, offset);
      else if (kind === 'string')
        for (const [pair] of lexeme.matchAll(/\\./g)) note(features, `escape ${pair}`, offset);
    }
  }
  return features;
}
