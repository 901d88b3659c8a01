import { structuredPatch } from 'diff';
import type { FileChange } from '../commands/fix/changes.js';
import type { FixReport, ModelFixes } from '../commands/fix/fix.js';
import { roleOf } from '../facts/roles.js';
import { sumOf, unique } from '../util/collections.js';
import { folderOf, nameOf } from '../util/paths.js';
import { printable } from '../util/printable.js';
import { nameList } from '../util/ranges.js';
import { agree, count, shorten } from '../util/words.js';
import { tally } from './wording.js';

/** A longer diff helps nobody, and takes long to work out. */
const MAX_DIFF_LINES = 400;
const MAX_LINE = 2000;
const MAX_RENAMES = 3;

function diffLines({ path, origin, text }: FileChange): string[] {
  if (!text) return [];
  const patch = structuredPatch('', '', text.before, text.after, '', '', { context: 3, maxEditLength: MAX_DIFF_LINES });
  const lineCount = (of: string): string => count(of.trimEnd().split('\n').length, 'line');
  if (!patch) return [`Too many changes to show in ${path}, which will have ${lineCount(text.after)}.`, ''];
  const range = (start: number, length: number): string => `${length ? start : start - 1},${length}`;
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines.map((line) => shorten(line.replace(/\r$/, ''), MAX_LINE)),
  ]);
  return [`--- ${origin ?? '/dev/null'}`, `+++ ${path}`, ...hunks, ''];
}

/** Shards are told together, however many they are. */
function fileLines(files: readonly FileChange[], write?: boolean): string[] {
  const [rename, change] = write ? ['Renamed', 'Wrote'] : ['Would rename', 'Would change'];
  const moves = files.flatMap(({ path, origin = path }) => (origin === path ? [] : `${rename} ${origin} to ${path}`));
  const shards = files.filter(({ tensors }) => tensors).map(({ path }) => path);
  const renames = files.flatMap(({ tensors = [] }) => tensors);
  const examples = renames
    .slice(0, MAX_RENAMES)
    .map(([from, to]) => `    ${shorten(from, 200)} -> ${shorten(to, 200)}`);
  const what = renames.length
    ? `${count(renames.length, 'tensor gets', 'tensors get')} a new name, such as`
    : 'only the metadata';
  return [
    ...(moves.length > MAX_RENAMES + 1
      ? [...moves.slice(0, MAX_RENAMES), `${rename} ${count(moves.length - MAX_RENAMES, 'more file')}`]
      : moves),
    ...(shards.length ? [`${change} ${nameList(shards)}: ${what}`, ...examples] : []),
    ...files.filter(({ text }) => text).map(({ path }) => `${change} ${path}`),
  ];
}

/** The diff of an index that follows its tensors would only repeat their names. */
const isFollowing = ({ path }: FileChange, files: readonly FileChange[]): boolean =>
  roleOf(nameOf(path)) === 'index' &&
  files.some((file) => file.tensors?.length && folderOf(file.path) === folderOf(path));

function modelLines({ applied, left, files, unread, locks = [] }: ModelFixes, write?: boolean): string[] {
  const fixes = applied.flatMap(({ rule, fix: { title, safety, details = [] } }) => [
    `  ${title} [${rule.id}${safety === 'safe' ? '' : ', unsafe'}]`,
    ...details.map((detail) => `    ${detail}`),
  ]);
  const refusals = left.flatMap(({ checkpoint, refusal }) => (refusal ? `Refused in ${checkpoint}: ${refusal}` : []));
  const lines = [
    ...(write ? [] : files.filter((file) => !isFollowing(file, files)).flatMap(diffLines)),
    ...fileLines(files, write),
    ...fixes,
    ...locks.map((path) => `Refreshed ${path}`),
    ...unique(refusals),
    ...(unread ? [`Not checked: ${unread}`] : []),
  ];
  return lines.length ? [...lines, ''] : [];
}

export const hasRefusals = ({ models }: FixReport): boolean =>
  models.some(({ left }) => left.some(({ refusal }) => refusal));

/** `lint` is the command that shows the findings that are left. */
export function fixesText(report: FixReport, { write, lint }: { write?: boolean; lint: string }): string {
  const { models, notes, failure } = report;
  const applied = sumOf(models, (model) => model.applied.length);
  const left = models.flatMap((model) => model.left);
  const unsafe = unique(left.flatMap(({ checkpoint, fix }) => (fix ? `  ${checkpoint}: ${fix.title}` : [])));
  const made = write
    ? `Made ${count(applied, 'fix', 'fixes')}${left.length ? '' : `; \`${lint}\` checks the result`}.`
    : 'Nothing was written; add --write to do so.';
  const stay = write || !applied ? agree(left.length, 'is', 'are') : 'would be';
  const isQuiet = !hasRefusals(report) && !unsafe.length && !notes.length && models.every(({ unread }) => !unread);
  const summary = [
    ...(unsafe.length ? ['With --unsafe it would also choose to:', ...unsafe] : []),
    ...(applied ? [made] : isQuiet ? ['Nothing to change.'] : []),
    ...(left.length ? [`${tally(left)} ${stay} left; see \`${lint}\`.`] : []),
  ];
  const lines = [...notes, ...models.flatMap((model) => modelLines(model, write)), ...(failure ? [] : summary)];
  // A diff keeps its tabs.
  return lines.map((line) => `${line.split('\t').map(printable).join('\t')}\n`).join('');
}
