import type { Remedy, Unread } from '../facts/unread.js';
/** Who runs the lint, which decides how an option is given. */
export type FrontEnd = 'command' | 'hook' | 'action';
export declare const withRemedy: (text: string, remedy: Remedy | undefined, frontEnd?: FrontEnd) => string;
export declare const skipText: ({ what, unread, remedy }: Unread<unknown>, frontEnd?: FrontEnd) => string;
