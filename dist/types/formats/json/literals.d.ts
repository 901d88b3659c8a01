/** A value for an edit, as its JSON text, where a JavaScript value cannot express the spelling. */
export declare class Literal {
    readonly text: string;
    constructor(text: string);
}
/** A number that Python reads as a float, such as `10000.0`. */
export declare const asFloat: (value: number) => Literal;
