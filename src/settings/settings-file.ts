import picomatch from 'picomatch';
import { CannotRun } from '../base/errors.js';
import { folderOf } from '../base/paths.js';
import { shorten } from '../base/words.js';
import { pathsTo } from '../expect/siblings/kinds.js';
import { positionsOf } from '../findings/locate.js';
import type { Finding } from '../findings/report.js';
import type { Requirement } from '../folder/facts.js';
import { BYTE_ORDER_MARK, type JsonPath, type JsonText } from '../formats/json/json.js';
import { countKeys, findDuplicateKeys, lineCounter } from '../formats/json/position.js';
import { type SchemaError, schemaErrors } from '../formats/schema.js';
import validate from '../generated/settings-schema.js';
import type { RuleInfo } from '../rules/index.js';
import type { Severity } from '../rules/rule.js';
import { unusedIgnore } from '../rules/unused-ignore.js';
import type { Settings } from './settings.js';

/** As schemas/settings.schema.json describes it. */
interface Stored {
  readonly rules?: Record<string, Severity | 'off'>;
  readonly require?: Requirement;
  readonly overrides?: { path: string; require: Requirement }[];
  readonly exclude?: string[];
  readonly ignore?: { rule?: string; path?: string; tensor?: string; reason: string }[];
}

const TYPES: Record<string, string> = { array: 'a list', object: 'an object', string: 'a string' };
const MOST_IN_RANGE = 10_000;

function expandRange(first: string, last: string): string {
  const length = Math.min(Number(last) - Number(first) + 1, MOST_IN_RANGE);
  return `(${Array.from({ length }, (_, i) => String(Number(first) + i).padStart(first.length, '0')).join('|')})`;
}

/** Reads `{3..60,62}` as numbers, the way findings write it. In a list, picomatch needs braces around each run. */
function glob(pattern: string): (text: string) => boolean {
  const spelt = pattern.replace(/\{[\d.]+,[\d.,]+\}/g, (runs) => runs.replace(/\d+\.\.\d+/g, '{$&}'));
  return picomatch(spelt, { dot: true, nonegate: true, expandRange });
}

/** A glob that matches a name or a module that contains it. `a.*` also matches `a`, as a lost layer is named. */
function tensorGlob(pattern: string): (name: string) => boolean {
  // Some part of any name would pass a negation.
  if (pattern.includes('!(')) return glob(pattern);
  const matches = glob(pattern.replace(/(?<=.)\.\*$/, ''));
  return (name) => pathsTo(name).some((path) => matches(path));
}

/** A glob that matches a path, or a folder that contains it. */
function pathGlob(pattern: string): (path: string) => boolean {
  const matches = glob(pattern.replace(/^\.?\/(?=.)|\/$/g, '') || '.');
  const within = (path: string): boolean =>
    path === pattern || matches(path) || (path !== '.' && within(folderOf(path) || '.'));
  return within;
}

function wordingOf({ path, keyword, message, params }: SchemaError): string {
  const name = path.join('.') || 'the file';
  if (keyword === 'additionalProperties') {
    const hint =
      params.additionalProperty === 'plugins' ? '; plugins are named only by --plugin or the Action’s input' : '';
    return `unknown setting "${params.additionalProperty}"${hint}`;
  }
  if (keyword === 'enum') return `${name} must be one of: ${params.allowedValues?.join(', ')}`;
  if (keyword === 'minProperties') return `${name} needs a reason, and a rule, a path or a tensor`;
  if (keyword === 'type') return `${name} must be ${TYPES[params.type ?? '']}`;
  return keyword === 'pattern' ? `${name} must not be blank` : `${name} ${message}`;
}

function checkedSettings(file: string, { text, value, problems }: JsonText, rules?: readonly RuleInfo[]): Stored {
  const refusal = ({ line, column }: { line: number; column: number }, why: string) =>
    new CannotRun(`${file}:${line}:${column}: ${why}`);
  const refusalAt = (key: JsonPath, why: string) =>
    refusal(positionsOf([{ file, key }], new Map([[file, text]]))[0] ?? { line: 1, column: 1 }, why);
  // No Python reads this file, so the mark that some editors add does no harm.
  const problem = problems.find((own) => own !== BYTE_ORDER_MARK);
  if (problem) throw refusal(lineCounter(text)(problem.offset), `the file ${problem.cause}`);
  const [duplicate] = findDuplicateKeys(text, countKeys(value));
  if (duplicate) throw refusal(lineCounter(text)(duplicate.offset), `duplicate key "${duplicate.key}"`);
  const [error] = schemaErrors(validate, value);
  if (error)
    throw refusalAt(
      [...error.path, ...(error.params.additionalProperty ? [error.params.additionalProperty] : [])],
      wordingOf(error),
    );
  const stored = value as Stored;
  const named: [string | undefined, JsonPath][] = [
    ...Object.keys(stored.rules ?? {}).map((id): [string, JsonPath] => [id, ['rules', id]]),
    ...(stored.ignore ?? []).map(({ rule }, i): [string | undefined, JsonPath] => [rule, ['ignore', i, 'rule']]),
  ];
  for (const [id, key] of named) {
    // An id with a slash is a plugin's, which one front end may load and another not.
    if (id && rules && !id.includes('/') && !rules.some((rule) => rule.id === id)) {
      throw refusalAt(
        key,
        `unknown rule "${id}"; \`shard-lint explain\` lists the rules, and a plugin’s need its --plugin`,
      );
    }
  }
  return stored;
}

/** `fromRoot` turns a report path into one that starts where the globs do. */
export function parseSettings(
  file: string,
  json: JsonText,
  rules: readonly RuleInfo[] | undefined,
  fromRoot: (path: string) => string,
): Settings {
  const stored = checkedSettings(file, json, rules);
  const severities = new Map(Object.entries(stored.rules ?? {}));
  const excluded = (stored.exclude ?? []).map(pathGlob);
  const overrides = (stored.overrides ?? []).map(({ path, require }) => ({ matches: pathGlob(path), require }));
  const entries = (stored.ignore ?? []).map(({ rule, path, tensor, reason }, i) => ({
    rule,
    reason,
    key: ['ignore', i, 'reason'],
    inPath: path ? pathGlob(path) : () => true,
    isTensor: tensor ? tensorGlob(tensor) : undefined,
    isUsed: rule !== undefined && !rules?.some(({ id }) => id === rule),
  }));
  return {
    severities,
    requirementFor: (path) => overrides.findLast(({ matches }) => matches(fromRoot(path)))?.require ?? stored.require,
    isExcluded: (path) => excluded.some((matches) => matches(fromRoot(path))),
    ignores({ rule, file: at, tensors }, checkpoint) {
      const fitting = entries.filter(
        (entry) => (entry.rule ?? rule) === rule && [at, checkpoint].some((path) => entry.inPath(fromRoot(path))),
      );
      const matching = fitting.filter(({ isTensor }) => !isTensor || tensors.some((name) => isTensor(name)));
      // One finding may hold many tensors; it goes only when the entries cover them all.
      for (const entry of matching) entry.isUsed = true;
      return matching.length > 0 && tensors.every((name) => matching.some(({ isTensor }) => isTensor?.(name) ?? true));
    },
    unusedIgnores() {
      const severity = severities.get(unusedIgnore.id) ?? unusedIgnore.severity;
      const unused = entries.filter(({ isUsed }) => !isUsed);
      if (severity === 'off') return [];
      return positionsOf(
        unused.map(({ key }) => ({ file, key })),
        new Map([[file, json.text]]),
      ).map((position, i): Finding => {
        const reason = unused[i]?.reason ?? '';
        const message = `the ignore entry "${shorten(reason, 80)}" matches no finding`;
        return {
          rule: unusedIgnore.id,
          severity,
          message,
          help: 'remove the entry',
          ...position,
          tensors: [],
          subject: reason,
        };
      });
    },
  };
}
