// Has real releases write and read folders. Every answer is kept in a file, and is not asked for again.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { askPython, hashOf, packagesOf, pinsOf } from '../../environments.js';

const TOLERANCE = 1e-3;
const QUIET = { PYTHONWARNINGS: 'ignore' };

/** `peft@0.14` with the transformers that is pinned for it, unless another is named. That comes first, so its pins win. */
export function environment(...releases) {
  const isTransformers = (release) => release.startsWith('transformers@');
  const pinned = () => pinsOf(releases[0]).find((pin) => pin.startsWith('transformers=='));
  const transformers = releases.find(isTransformers) ?? pinned().replace(/==(\d+\.\d+).*/, '@$1');
  return [transformers, ...releases.filter((release) => !isTransformers(release))];
}

/** A folder to be written. Its name changes with all that decides its content. */
export function folderOf(label, writer, recipe) {
  const words = label.toLowerCase().match(/[a-z\d]+/g);
  return { name: `${words.join('-')}-${hashOf([writer, recipe]).slice(0, 6)}`, writer, recipe };
}

const recordOf = (root, { name }, reader) => join(root, '.answers', `${name} ${reader ?? 'written'}.json`);
const answerOf = (...args) => JSON.parse(readFileSync(recordOf(...args), 'utf8'));

/** Each task is a folder and, unless it is to be written, a reader. One job holds all the tasks of one environment. */
function run(root, tasks) {
  mkdirSync(join(root, '.answers'), { recursive: true });
  const open = new Map(tasks.map((task) => [recordOf(root, task.folder, task.reader), task]));
  const jobs = new Map();
  for (const [record, { folder, reader }] of open) {
    if (existsSync(record)) continue;
    if (!reader) rmSync(join(root, folder.name), { recursive: true, force: true });
    const releases = reader ?? folder.writer;
    const name = releases.join();
    if (!jobs.has(name)) jobs.set(name, { name, releases, packages: packagesOf(releases), tasks: [] });
    const action = reader ? 'read' : 'write';
    jobs.get(name).tasks.push({ action, recipe: folder.recipe, folder: join(root, folder.name), record });
  }
  const start = (releases, batch) =>
    batch.length && askPython(releases, 'accuracy.releases', [], { input: JSON.stringify(batch), env: QUIET });
  // A fork cannot replace the numpy that torch has imported.
  const pinsNumpy = ({ packages }) => packages.some((path) => basename(path).startsWith('numpy-'));
  const shared = [...jobs.values()].filter((job) => !pinsNumpy(job));
  start([], shared);
  for (const job of [...jobs.values()].filter(pinsNumpy)) start(job.releases, [job]);
  const unanswered = [...open.keys()].filter((record) => !existsSync(record));
  if (unanswered.length) throw new Error(`A release ended without these answers:\n${unanswered.join('\n')}`);
}

/** Writes the folders, after the bases of adapters. Returns for each why its writer failed, if it did. */
export function write(root, folders) {
  const asTasks = (list) => list.map((folder) => ({ folder }));
  run(root, asTasks(folders.flatMap(({ recipe }) => recipe.base ?? [])));
  run(root, asTasks(folders));
  return folders.map((folder) => {
    const outputs = answerOf(root, folder);
    return [outputs, ...Object.values(outputs)].find((part) => part.error)?.error;
  });
}

function agree(written, read) {
  if (!written.numbers) return JSON.stringify(written) === JSON.stringify(read);
  const margin = TOLERANCE * Math.max(...written.numbers.map(Math.abs));
  const isClose = (number, i) => Math.abs(number - read.numbers[i]) <= margin;
  return String(written.shape) === String(read.shape) && written.numbers.every(isClose);
}

/** A lost template raises only when a chat is rendered, so it counts as silent. */
function faultsOf(written, read) {
  return Object.keys(written).flatMap((part) => {
    const error = read.error ?? read[part].error;
    const isLost = part === 'chat' && !read.ids?.error;
    if (error) return { part, verdict: isLost ? 'SILENT-WRONG' : 'LOAD-ERROR', why: error };
    if (agree(written[part], read[part])) return [];
    return { part, verdict: 'SILENT-WRONG', why: part === 'missing keys' ? read[part][0] : 'not as written' };
  });
}

/**
 * Adds `faults` to each `{ folder, reader }`: one for each part that fails or differs from what the writer computed.
 * An edited copy of a folder is held against its `original`.
 */
export function read(root, rows) {
  run(root, rows);
  return rows.map((row) => ({
    ...row,
    faults: faultsOf(answerOf(root, row.folder.original ?? row.folder), answerOf(root, row.folder, row.reader)),
  }));
}

export function verdictOf({ faults }) {
  const fault = faults.find(({ verdict }) => verdict === 'LOAD-ERROR') ?? faults[0];
  return fault ? `${fault.verdict} (${fault.part}: ${fault.why})` : 'OK';
}
