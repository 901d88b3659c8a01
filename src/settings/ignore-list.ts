import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import type { IgnoreEntry } from './ignores.js';

const endOf = ({ offset, length }: Node): number => offset + length;

/** On one line, so that a diff has a line for each finding. */
const entryText = (entry: IgnoreEntry): string => JSON.stringify(entry, undefined, 1).replace(/\n */g, ' ');

/** The text of valid settings, less the entries of `ignore` at some places and with more at its end. The rest stays. */
export function withIgnores(text: string, dropped: ReadonlySet<number>, added: readonly IgnoreEntry[]): string {
  const root = parseTree(text) as Node;
  const list = findNodeAtLocation(root, ['ignore']);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  if (!list) {
    const last = root.children?.at(-1);
    const [start, comma, rest] = last ? [endOf(last), ',', endOf(last)] : [root.offset + 1, '', endOf(root) - 1];
    const key = `${comma}${newline}${indent}"ignore": []${last ? '' : newline}`;
    return withIgnores(text.slice(0, start) + key + text.slice(rest), dropped, added);
  }
  // Each entry goes with the white space before it.
  const stored = (list.children ?? []).map((node) => {
    const before = text.slice(list.offset, node.offset);
    return before.slice(before.trimEnd().length) + text.slice(node.offset, endOf(node));
  });
  const lead = /^\s*\n[ \t]*/.exec(stored.at(-1) ?? '')?.[0].replace(/^\s*\n/, newline) ?? newline + indent + indent;
  const entries = [...stored.filter((_, i) => !dropped.has(i)), ...added.map((entry) => lead + entryText(entry))];
  const last = list.children?.at(-1);
  const tail = last ? text.slice(endOf(last), endOf(list) - 1) : newline + indent;
  const items = entries.length ? entries.join(',') + tail : '';
  return text.slice(0, list.offset + 1) + items + text.slice(endOf(list) - 1);
}
