// Folders that one real release writes and another reads, linted with that reader as the target.
// The writer records logits, token ids, the rendered chat and pixel values, or an image or embeddings. The reader must
// get the same ids and text, and numbers within 0.1% of the largest. Missing keys or a lost template count as wrong.
// With --keep DIR the answers stay in DIR/releases/.answers, beside verdicts.txt, and a later run starts a release only
// for a new row. Delete them after changing the trial's Python.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { figureBy } from './figures.js';
import { lint } from './lint.js';
import { environment, folderOf, read, verdictOf, write } from './releases/ask.js';
import { BOUNDARIES } from './releases/boundaries.js';
import { draw } from './releases/drawn.js';
import { withFields } from './releases/edits.js';
import { sidesOf } from './releases/ranges.js';

/** Each `{ label, folder, reader }` to be judged. Those of the table also have their `boundary` and `isInRange`. */
function rowsOf(root, seed, only) {
  const table = Object.entries(BOUNDARIES).map(([label, boundary]) => ({
    label,
    boundary,
    folder: folderOf(label, environment(...boundary.writer.split(' ')), boundary.recipe),
  }));
  const cases = [...table, ...draw(seed)].filter(({ label }) => only.test(label));
  const failures = write(
    root,
    cases.map(({ folder }) => folder),
  );
  return cases.flatMap(({ label, folder, boundary, readers }, i) => {
    if (failures[i]) {
      const text = `${folder.writer} cannot write ${label}: ${failures[i]}`;
      if (boundary) throw new Error(text);
      console.error(`Left out, since ${text}`);
      return [];
    }
    if (!boundary) return readers.map((reader) => ({ label, folder, reader }));
    const edited = boundary.edit ? withFields(root, folder, boundary.edit) : folder;
    return sidesOf(boundary).map(({ release, isInRange }) => {
      const reader = environment(release, ...(boundary.beside ? [boundary.beside] : []));
      return { label, folder: edited, reader, boundary, isInRange };
    });
  });
}

function withErrors(root, rows) {
  return [...new Set(rows.map(({ reader }) => reader.join()))].flatMap((target) => {
    const group = rows.filter(({ reader }) => reader.join() === target);
    const names = [...new Set(group.map(({ folder }) => folder.name))];
    const reports = lint(root, names, ['--target', target]);
    return group.map((row) => {
      const { findings } = reports[names.indexOf(row.folder.name)];
      return { ...row, errors: findings.filter(({ severity }) => severity === 'error') };
    });
  });
}

const describe = (row) =>
  `${row.folder.name}, from ${row.folder.writer} to ${row.reader}: ${verdictOf(row)}; ` +
  (row.errors.map(({ message }) => message).join('; ') || 'no error');

const figure = figureBy(describe);

const isBroken = ({ faults }) => faults.length > 0;
const isSound = (row) => !isBroken(row);
const isRefused = ({ errors }) => errors.length > 0;
const passes = (row) => !isRefused(row);
const showsCause = ({ faults, boundary }) => faults.some(({ part }) => part === (boundary.part ?? part));
const namesCause = ({ errors, boundary }) => errors.some(({ message }) => boundary.message.test(message));

export function trial({ folder: root, seed, only }) {
  const rows = withErrors(root, read(root, rowsOf(root, seed, only)));
  writeFileSync(join(root, 'verdicts.txt'), `${rows.map(describe).sort().join('\n')}\n`);
  const sides = rows.filter(({ boundary }) => boundary);
  const inRange = sides.filter(({ isInRange }) => isInRange);
  const drawn = rows.filter(({ boundary }) => !boundary);
  return [
    figure('Boundaries: the real release confirms the range', 100, sides, (row) => showsCause(row) === row.isInRange),
    figure('Boundaries, broken: an error names the cause', 100, inRange.filter(showsCause), namesCause),
    figure('Boundaries, sound: no error', 100, sides.filter(isSound), passes),
    figure('Drawn, broken: an error', 93, drawn.filter(isBroken), isRefused),
    figure('Drawn, sound: no error', 100, drawn.filter(isSound), passes),
  ];
}
