import { type Expression } from './entry.js';
/** The value of a field or of a loop's variable; undefined if it is unknown. */
export type Scope = (name: string) => unknown;
type Formula = (scope: Scope) => unknown;
/** Throws if the text is no expression. */
export declare const compile: (text: Expression) => Formula;
/** Undefined if the value is unknown. */
export declare const evaluate: (text: Expression, scope: Scope) => unknown;
/** Whether a condition holds, as an absent one does. Undefined if that is unknown. */
export declare const holds: (condition: Expression | undefined, scope: Scope) => boolean | undefined;
export {};
