import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isSeq, parseDocument, stringify } from 'yaml';
import { asObject } from '../../formats/json/json.js';
import { REPOSITORY, VERSION } from '../../util/project.js';

export const HOOK_CONFIG = '.pre-commit-config.yaml';

const HOOK_IDS: unknown[] = ['shard-lint', 'shard-lint-node'];

const ENTRY = { repo: `https://github.com/${REPOSITORY}`, rev: `v${VERSION}`, hooks: [{ id: 'shard-lint' }] };

export const HOOK_ENTRY = stringify([ENTRY]);

const parsed = (text: string) => parseDocument(text, { logLevel: 'silent', uniqueKeys: false });

/** Undefined where pre-commit would not take it. */
function contentOf(text: string): { repos: unknown[] } | undefined {
  const document = parsed(text);
  try {
    const whole = document.errors.length ? undefined : asObject(document.toJS() ?? {});
    const repos = whole?.repos ?? [];
    return whole && Array.isArray(repos) ? { ...whole, repos } : undefined;
  } catch {
    // An alias with no anchor, or too many of them.
    return undefined;
  }
}

const hasHook = (repo: unknown): boolean =>
  [asObject(repo)?.hooks].flat().some((hook) => HOOK_IDS.includes(asObject(hook)?.id));

/** Inserts text and does not print the document again, which would change its quotes and indentation. */
function inserted(text: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const block = (indent: number): string => HOOK_ENTRY.replace(/(.+)\n/g, `${' '.repeat(indent)}$1${newline}`);
  function afterLine(source: string, offset: number, lines: string): string {
    const end = source.indexOf('\n', offset) + 1;
    return end ? source.slice(0, end) + lines + source.slice(end) : `${source}${source && newline}${lines}`;
  }
  const { contents } = parsed(text);
  const repos: unknown = isMap(contents) ? contents.get('repos', true) : undefined;
  if (!isNode(repos) || !repos.range) return afterLine(text, text.length - 1, `repos:${newline}${block(2)}`);
  const [start, end] = repos.range;
  if (!isSeq(repos) || !repos.items.length) {
    const before = text.slice(0, start).replace(/ +$/, '');
    return afterLine(before + text.slice(start === end ? before.length : end), before.length, block(2));
  }
  if (!repos.flow) return afterLine(text, end - 1, block(start - text.lastIndexOf('\n', start) - 1));
  const last = repos.items.at(-1);
  const at = (isNode(last) && last.range?.[1]) || end;
  return `${text.slice(0, at)}, ${JSON.stringify(ENTRY)}${text.slice(at)}`;
}

/** The config of pre-commit with the hook in it, or undefined if it cannot be added without changing something else. */
export function withHook(text: string): string | undefined {
  const old = contentOf(text);
  if (!old) return undefined;
  if (old.repos.some(hasHook)) return text;
  const edited = inserted(text);
  return isDeepStrictEqual(contentOf(edited), { ...old, repos: [...old.repos, ENTRY] }) ? edited : undefined;
}
