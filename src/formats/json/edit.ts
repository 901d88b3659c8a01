// Edits of valid JSON text that leave every other character as it is. jsonc-parser's `modify` does not: it formats
// the lines around an edit, takes the first of duplicate keys, and stumbles over Python's NaN.
import { createScanner } from 'jsonc-parser';
import { CannotEdit } from '../../util/errors.js';
import type { JsonPath } from './json.js';
import { Literal } from './literals.js';
import { commaOf, containerText, type Style, stringText, styleOf } from './style.js';
import { TOKEN } from './syntax.js';

interface Range {
  readonly start: number;
  readonly end: number;
}

/** A property or an item. */
interface Member extends Range {
  readonly name: string;
  readonly keyEnd: number;
  readonly value: Range;
}

function membersOf(text: string, container: Range): Member[] {
  const opener = text[container.start];
  if (opener !== '{' && opener !== '[') return [];
  const scanner = createScanner(text, true);
  scanner.setPosition(container.start + 1);
  const members: Member[] = [];
  for (let token: number = scanner.scan(), depth = 0; depth >= 0 && token !== TOKEN.end; token = scanner.scan()) {
    if (token === TOKEN.closeBrace || token === TOKEN.closeBracket) break;
    const [start, keyEnd] = [scanner.getTokenOffset(), scanner.getPosition()];
    const name = opener === '{' ? scanner.getTokenValue() : String(members.length);
    if (opener === '{' && scanner.scan()) token = scanner.scan();
    const value = { start: scanner.getTokenOffset(), end: start };
    for (; token !== TOKEN.end && (depth || token !== TOKEN.comma); token = scanner.scan()) {
      if (token === TOKEN.openBrace || token === TOKEN.openBracket) depth++;
      if ((token === TOKEN.closeBrace || token === TOKEN.closeBracket) && --depth < 0) break;
      value.end = scanner.getPosition();
    }
    members.push({ name, start, keyEnd, end: value.end, value });
  }
  return members;
}

function rootOf(text: string): Range {
  const scanner = createScanner(text, true);
  scanner.setPosition(text.startsWith('\ufeff') ? 1 : 0);
  scanner.scan();
  return { start: scanner.getTokenOffset(), end: text.trimEnd().length };
}

/** The value at as much of a path as there is, and the rest of the path. Of duplicate keys the last counts. */
function descend(text: string, key: JsonPath): { found: Range; rest: JsonPath } {
  let found = rootOf(text);
  for (const [depth, step] of key.entries()) {
    const member = membersOf(text, found).findLast(({ name }) => name === String(step));
    if (!member) return { found, rest: key.slice(depth) };
    found = member.value;
  }
  return { found, rest: [] };
}

const splice = (text: string, { start, end }: Range, by: string): string => text.slice(0, start) + by + text.slice(end);

const marginAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';

function valueText(value: unknown, style: Style, margin: string): string {
  if (value instanceof Literal) return value.text;
  if (typeof value === 'string') return stringText(value, style);
  // NaN and Infinity come out as Python writes them.
  if (typeof value !== 'object' || !value) return String(value ?? null);
  const inner = (child: unknown): string => valueText(child, style, margin + (style.indent ?? ''));
  if (Array.isArray(value)) return containerText('[]', value.map(inner), style, margin);
  const members = Object.entries(value).flatMap(([name, child]) =>
    child === undefined ? [] : stringText(name, style) + style.colon + inner(child),
  );
  return containerText('{}', members, style, margin);
}

/** A value for a message, with its numbers as an edit would write them. */
export const inlineText = (value: unknown): string => valueText(value, { eol: '\n', colon: ':', isAscii: false }, '');

const nested = (key: JsonPath, value: unknown): unknown =>
  key.reduceRight((inner, step) => (typeof step === 'number' ? [inner] : { [step]: inner }), value);

const onOneLine = (style: Style): Style => ({ ...style, indent: undefined });

function replaced(text: string, old: Range, value: unknown): string {
  const isInline = /^[[{][^\n]*[^\s[{][^\n]*[\]}]$/.test(text.slice(old.start, Math.min(old.end, old.start + 200)));
  const style = isInline ? onOneLine(styleOf(text)) : styleOf(text);
  return splice(text, old, valueText(value, style, marginAt(text, old.start)));
}

/** A new key goes last or, among sorted keys, where the library that sorted them would put it. */
export function setIn(text: string, key: JsonPath, value: unknown): string {
  const { found, rest } = descend(text, key);
  const [step, ...deeper] = rest;
  const members = step === undefined ? [] : membersOf(text, found);
  const [first, last] = [members[0], members.at(-1)];
  const isList = text[found.start] === '[';
  const isObjectOrNull = /^(null|\{)/.test(text.slice(found.start, found.start + 4));
  if (step !== undefined && (isList ? step !== members.length : !isObjectOrNull))
    throw new CannotEdit(`has no place for ${key.join('.')}`);
  if (!first || !last) return replaced(text, found, nested(rest, value));
  const isInline = !text.slice(found.start, first.start).includes('\n');
  const style = isInline ? onOneLine(styleOf(text)) : styleOf(text);
  const margin = marginAt(text, first.start);
  const label = isList ? '' : stringText(String(step), style) + style.colon;
  const member = label + valueText(nested(deeper, value), style, margin);
  const comma = isInline ? commaOf(style) : `,${style.eol}${margin}`;
  const isSorted =
    !isList && members.length > 2 && members.every(({ name }, i) => (members[i - 1]?.name ?? '') <= name);
  const next = isSorted ? members.find(({ name }) => name > String(step)) : undefined;
  if (next) return splice(text, { start: next.start, end: next.start }, member + comma);
  return splice(text, { start: last.end, end: last.end }, comma + member);
}

export function unsetIn(text: string, key: JsonPath): string {
  const { found, rest } = descend(text, key.slice(0, -1));
  const members = rest.length ? [] : membersOf(text, found);
  const at = members.findLastIndex(({ name }) => name === String(key.at(-1)));
  const [previous, member, next] = [members[at - 1], members[at], members[at + 1]];
  if (!member) return text;
  const inside = { start: found.start + 1, end: found.end - 1 };
  const gone = next
    ? { start: member.start, end: next.start }
    : previous
      ? { start: previous.end, end: member.end }
      : inside;
  const left = splice(text, gone, '');
  // A duplicate would take its place.
  return members.some((other) => other !== member && other.name === member.name) ? unsetIn(left, key) : left;
}

/** Renames the keys of one object. No two may end up with one name. */
export function renameKeysIn(text: string, key: JsonPath, nameOf: (name: string) => string): string {
  const { found, rest } = descend(text, key);
  if (rest.length || text[found.start] !== '{') throw new CannotEdit(`has no object at ${key.join('.')}`);
  const style = styleOf(text);
  const oldNames = new Map<string, string>();
  const pieces: string[] = [];
  let done = 0;
  for (const { name, start, keyEnd } of membersOf(text, found)) {
    const renamed = nameOf(name);
    const rival = oldNames.get(renamed) ?? name;
    if (rival !== name) throw new CannotEdit(`has both ${rival} and ${name}, which would get one name`);
    oldNames.set(renamed, name);
    if (renamed === name) continue;
    pieces.push(text.slice(done, start), stringText(renamed, style));
    done = keyEnd;
  }
  return pieces.join('') + text.slice(done);
}
