import { printable } from '../util/printable.js';

/** JSON.stringify escapes the ASCII controls, but leaves others that a log or a terminal would act on. */
export function jsonText(value: unknown): string {
  const text = JSON.stringify(value, undefined, 2);
  const isRisky = text.includes('##[') || /[^\n -~]/.test(text);
  return `${isRisky ? text.split('\n').map(printable).join('\n') : text}\n`;
}
