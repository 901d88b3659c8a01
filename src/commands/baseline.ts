import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Report } from '../engine/report.js';
import { hasDetails } from '../engine/without-details.js';
import { LIMITS } from '../formats/limits.js';
import { loadPlugins } from '../plugins/load.js';
import { knownRules } from '../rules/known.js';
import { entryFor, unescaped } from '../settings/baseline.js';
import { withIgnores } from '../settings/ignore-list.js';
import { BASELINE_REASON, type IgnoreEntry } from '../settings/ignores.js';
import type { LintOptions } from '../settings/options.js';
import { settingsPath } from '../settings/settings.js';
import { topFolder } from '../sources/work-tree.js';
import { CannotRun } from '../util/errors.js';
import { isHubPath, rebase } from '../util/paths.js';
import { byteSize } from '../util/words.js';
import { runLint } from './lint.js';
import { replaceFile } from './replace-file.js';

export interface Baseline {
  /** The settings file. */
  readonly path: string;
  readonly added: readonly IgnoreEntry[];
  readonly dropped: readonly IgnoreEntry[];
  /** How many findings rest on files outside the linted tree, and so may not be quoted. */
  readonly withheld: number;
}

const keyOf = ({ rule, path, subject, tensor, items, severity }: IgnoreEntry): string =>
  JSON.stringify([rule, path, subject, tensor, items, severity]);

/** Whether the run shows what is found at a path from the root: it checked what is there, or nothing is. */
function coverageOf({ checkpoints }: Report, cwd: string): (path: string) => boolean {
  const root = topFolder(cwd);
  const checked = checkpoints.filter(({ status }) => status !== 'not-checked');
  const paths = new Set(checked.map(({ path }) => rebase(path, cwd, root)));
  return (path) => paths.has(path) || (!isHubPath(path) && !existsSync(resolve(root, path)));
}

/** Accepts each of today's findings in the settings, and drops what it accepted earlier and no longer finds. */
export async function baseline(options: LintOptions & { cwd: string }, write = false): Promise<Baseline> {
  const { cwd } = options;
  const path = settingsPath(cwd, options.settings);
  const file = resolve(cwd, path);
  const entry = lstatSync(file, { throwIfNoEntry: false });
  if (entry?.isSymbolicLink()) throw new CannotRun(`${path} is a link; name the file behind it with --settings`);
  const report = await runLint({ ...options, isForBaseline: true });
  const root = topFolder(cwd);
  const wanted = new Map(
    report.checkpoints
      .flatMap(({ path, findings }) => findings.filter(hasDetails).map((one) => entryFor(one, rebase(path, cwd, root))))
      .map((entry) => [keyOf(entry), entry]),
  );
  // The lint has refused settings that are not valid.
  const text = entry ? readFileSync(file, 'utf8') : '{}\n';
  const stored: IgnoreEntry[] = JSON.parse(text.trim()).ignore ?? [];
  const rules = knownRules((await loadPlugins(options.plugins ?? [], cwd)).checks);
  const isCovered = coverageOf(report, cwd);
  const isStale = (entry: IgnoreEntry): boolean =>
    entry.reason === BASELINE_REASON &&
    !wanted.has(keyOf(entry)) &&
    rules.some(({ id }) => id === entry.rule) &&
    isCovered(unescaped(entry.path ?? ''));
  const known = new Set(stored.map(keyOf));
  const added = [...wanted].flatMap(([key, entry]) => (known.has(key) ? [] : entry));
  const stale = new Set(stored.flatMap((entry, i) => (isStale(entry) ? i : [])));
  if (added.length || stale.size) {
    const edited = withIgnores(text, stale, added);
    if (Buffer.byteLength(edited) > LIMITS.configBytes)
      throw new CannotRun(`${path} would pass the limit of ${byteSize(LIMITS.configBytes)}; exclude some folders`);
    if (write) await replaceFile(cwd, path, edited);
  }
  const withheld = report.checkpoints.flatMap(({ findings }) => findings).filter((one) => !hasDetails(one)).length;
  return { path, added, dropped: stored.filter((_, i) => stale.has(i)), withheld };
}
