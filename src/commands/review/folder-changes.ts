import type { Change, Diff } from '../../engine/diff-types.js';
import { EMBEDDER_SETTINGS } from '../../facts/embedder.js';
import { roleOf } from '../../facts/roles.js';
import { objectIn } from '../../formats/json/json.js';
import type { Tokens } from '../../formats/tokenizer/tokens.js';
import { ADAPTER_CONFIG } from '../../loaders/peft.js';
import { groupBy, namesOf, unique } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { count, digits, list, shorten } from '../../util/words.js';
import { settingChanges } from './config-changes.js';
import { type Contents, differs } from './contents.js';
import { stopText, tokenText } from './folder-text.js';
import { type Sides, sideThat } from './sides.js';

// What became of a folder's tokenizer, templates, adapter, parts and other small files.

const EXCERPT_LEAD = 12;
const EXCERPT_LENGTH = 48;
/** Fields with a line of their own, and those that every save rewrites. */
const SHOWN_ELSEWHERE = new Map([
  [
    ADAPTER_CONFIG,
    /^(r|lora_alpha|peft_type|use_dora|target_modules|base_model_name_or_path|peft_version|inference_mode)$/,
  ],
  ['generation_config.json', /^(eos_token_id|_from_model_config)$/],
  [
    'tokenizer_config.json',
    /_token(\.|$)|^(chat_template|added_tokens_decoder)|_special_tokens$|^(name_or_path|is_local)$/,
  ],
  [EMBEDDER_SETTINGS, /^__version__/],
]);
/** The others are too large to compare by field, or are lists. */
const BY_FIELD = ['config', 'tokenizerConfig', 'generationConfig', 'processorConfig', 'adapterConfig', 'partConfig'];

function* valueChange(
  kind: Change['kind'],
  label: string,
  from?: string | number,
  to?: string | number,
): Iterable<Change> {
  const [before, after] = [from, to].map((value) => shorten(String(value ?? 'none'), 80));
  if (from !== to) yield { kind, summary: `${label}: ${before} to ${after}`, from: before, to: after };
}

function* namesChange(kind: Change['kind'], noun: string, what: string, names: readonly string[]): Iterable<Change> {
  const summary = `${count(names.length, noun)} ${what}: ${list(names.map(tokenText), 4)}`;
  if (names.length) yield { kind, summary, count: names.length, names };
}

const onlyIn = (names: Iterable<string>, others: Iterable<string>): string[] => {
  const known = new Set(others);
  return [...names].filter((name) => !known.has(name));
};

function* tokenizerChanges(before: Contents, after: Contents): Iterable<Change> {
  const [old, fresh] = [before.tokens, after.tokens];
  if (!old !== !fresh) yield { kind: 'tokenizer', summary: `tokenizer ${fresh ? 'added' : 'removed'}` };
  if (!old || !fresh) return;
  const [from, to] = [before.outline.vocabulary, after.outline.vocabulary];
  if (from && to && from !== to)
    yield {
      kind: 'tokenizer',
      summary: `vocabulary: ${count(from, 'token')} to ${digits(to)}`,
      from: `${from}`,
      to: `${to}`,
    };
  const [oldSpecial, special] = [before, after].map(
    ({ outline }) => new Map(Object.entries(outline.specialTokens ?? {})),
  );
  for (const role of unique([...(oldSpecial?.keys() ?? []), ...(special?.keys() ?? [])])) {
    const [was, is] = [oldSpecial?.get(role), special?.get(role)];
    yield* valueChange('tokenizer', shorten(role, 40), was && tokenText(was), is && tokenText(is));
  }
  // With a vocabulary that was not read on one side only, its added tokens are not all known.
  if (!from !== !to) return;
  const unknownTo = (other: Tokens, { added }: Tokens) =>
    [...added.keys()].filter((text) => other.idOf(text) === undefined);
  yield* namesChange('tokenizer', 'token', 'added', unknownTo(old, fresh));
  yield* namesChange('tokenizer', 'token', 'removed', unknownTo(fresh, old));
  const moved = [...fresh.added].filter(([text, id]) => (old.idOf(text) ?? id) !== id).map(([text]) => text);
  yield* namesChange('tokenizer', 'token', 'with another id', moved);
}

function* stopChange({ outline: before }: Contents, { outline: after }: Contents): Iterable<Change> {
  const [from, to] = [before.stopTokens, after.stopTokens];
  const idsOf = (tokens: typeof from): string =>
    unique(tokens?.map(({ id }) => id) ?? [])
      .sort()
      .join();
  if (from && to && idsOf(from) !== idsOf(to))
    yield* valueChange('generation', 'stops at', stopText(from), stopText(to));
}

/** A template is often one long line, so the first difference is quoted. */
function editedTemplate(label: string, before: string, after: string): Change {
  let first = 0;
  while (before[first] === after[first]) first++;
  const start = Math.max(first - EXCERPT_LEAD, after.lastIndexOf('\n', first - 1) + 1, 0);
  const [from = '', to = ''] = [before, after].map((text) =>
    text.slice(Math.min(start, first), start + EXCERPT_LENGTH),
  );
  const shown = (text: string): string =>
    text.trim() ? `\`${text.replaceAll('\n', '\\n').replaceAll('`', "'").trim()}\`` : 'nothing';
  const line = after.slice(0, first).split('\n').length;
  return {
    kind: 'template',
    summary: `${label} changed, first in line ${line}: ${shown(from)} to ${shown(to)}`,
    from,
    to,
  };
}

function* templateChanges({ templates: before }: Contents, { templates: after }: Contents): Iterable<Change> {
  for (const name of unique([...before.keys(), ...after.keys()])) {
    const label = name === 'default' ? 'chat template' : `chat template ${shorten(name, 40)}`;
    // Jinja reads any line end as a newline.
    const [from, to] = [before, after].map((templates) => templates.get(name)?.replaceAll('\r\n', '\n'));
    if (before.has(name) !== after.has(name))
      yield { kind: 'template', summary: `${label} ${after.has(name) ? 'added' : 'removed'}` };
    else if (from !== undefined && to !== undefined && from !== to) yield editedTemplate(label, from, to);
  }
}

function* adapterChanges(
  { outline: { adapter: from } }: Contents,
  { outline: { adapter: to } }: Contents,
): Iterable<Change> {
  if (!from || !to) return;
  yield* valueChange('adapter', 'adapter method', from.method, to.method);
  yield* valueChange('adapter', 'adapter rank', from.rank, to.rank);
  yield* valueChange('adapter', 'adapter alpha', from.alpha, to.alpha);
  yield* namesChange('adapter', 'adapter target', 'added', onlyIn(to.targets ?? [], from.targets ?? []));
  yield* namesChange('adapter', 'adapter target', 'removed', onlyIn(from.targets ?? [], to.targets ?? []));
  yield* valueChange('adapter', 'base model', from.base, to.base);
}

function* partChanges({ outline: before }: Contents, { outline: after }: Contents): Iterable<Change> {
  if (!before.parts || !after.parts) return;
  yield* valueChange('part', 'pipeline', before.pipeline, after.pipeline);
  const [from, to] = [before.parts, after.parts].map((parts) => new Map(parts.map((part) => [part.name, part.class])));
  for (const name of unique([...before.parts, ...after.parts].map((part) => part.name)))
    yield* valueChange('part', `part ${shorten(name, 40)}`, from?.get(name), to?.get(name));
}

/** Each setting that changed, then the names of the files, so that no change goes unmentioned. */
async function fileChanges(before: Contents, after: Contents, sides: Sides) {
  const [changes, edited, unread]: [Change[], string[], { name: string; side?: string }[]] = [[], [], []];
  for (const name of after.files.filter((name) => before.files.includes(name))) {
    if (!(await differs(before.folder, after.folder, name))) continue;
    const role = roleOf(nameOf(name));
    const isByField = BY_FIELD.includes(role ?? '') && !/^(special_tokens_map|added_tokens)/.test(nameOf(name));
    const files = isByField ? [await before.folder.json(name), await after.folder.json(name)] : [];
    const [from, to] = files.map(objectIn);
    if (from && to) changes.push(...settingChanges('settings', name, from, to, SHOWN_ELSEWHERE.get(name)));
    edited.push(name);
    const [old, fresh] = [await before.folder.file(name), await after.folder.file(name)];
    if ((old.standIn || fresh.standIn) && !(from && to))
      unread.push({ name, side: sideThat(sides, Boolean(old.standIn && !from), Boolean(fresh.standIn && !to)) });
  }
  changes.push(
    ...namesChange('file', 'file', 'added', onlyIn(after.files, before.files)),
    ...namesChange('file', 'file', 'removed', onlyIn(before.files, after.files)),
    ...namesChange('file', 'file', 'changed', edited),
  );
  return { changes, unread };
}

export async function folderChanges(
  before: Contents,
  after: Contents,
  sides: Sides,
): Promise<Pick<Diff, 'changes' | 'skipped'>> {
  const comparisons = [adapterChanges, partChanges, tokenizerChanges, stopChange, templateChanges];
  const { changes, unread } = await fileChanges(before, after, sides);
  return {
    changes: [...comparisons.flatMap((compare) => [...compare(before, after)]), ...changes],
    skipped: [...groupBy(unread, ({ side }) => side)].map(
      ([side, files]) =>
        `what changed in ${list(namesOf(files))}, where a pointer stands in for the content${side ? ` of ${side}` : ''}`,
    ),
  };
}
