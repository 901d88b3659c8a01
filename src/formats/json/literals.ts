/** A value for an edit, as its JSON text, where a JavaScript value cannot express the spelling. */
export class Literal {
  constructor(readonly text: string) {}
}

/** A number that Python reads as a float, such as `10000.0`. */
export const asFloat = (value: number): Literal => new Literal(String(value).replace(/^-?\d+$/, '$&.0'));
