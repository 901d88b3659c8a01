// Values for an edit that a JavaScript value cannot express.
import type { JsonPath } from './json.js';

export class Literal {
  constructor(readonly source: { readonly text: string } | { readonly key: JsonPath }) {}
}

/** A number that Python reads as a float, such as `10000.0`. */
export const asFloat = (value: number): Literal => new Literal({ text: String(value).replace(/^-?\d+$/, '$&.0') });

/** The value at another key of the same file, spelt as it is there. */
export const writtenAt = (...key: JsonPath): Literal => new Literal({ key });
