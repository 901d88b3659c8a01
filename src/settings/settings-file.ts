import type { Rule } from '../engine/check.js';
import { positionsOf } from '../engine/locate.js';
import type { Finding, Severity } from '../engine/report.js';
import type { Requirement } from '../facts/checkpoint.js';
import { BYTE_ORDER_MARK, type JsonPath, type JsonText } from '../formats/json/json.js';
import { countKeys, findDuplicateKeys, lineCounter } from '../formats/json/position.js';
import { type SchemaError, schemaErrors } from '../formats/schema.js';
import validate from '../generated/settings-schema.js';
import { parseTargets } from '../loaders/target.js';
import { unusedIgnore } from '../rules/known.js';
import { CannotRun, messageOf } from '../util/errors.js';
import { isHubPath } from '../util/paths.js';
import { shorten } from '../util/words.js';
import { matchingPaths, pathGlob } from './globs.js';
import { BASELINE_REASON, type IgnoreEntry, readIgnores } from './ignores.js';
import type { Settings } from './types.js';

/** What an override can set. */
interface Layer {
  readonly rules?: Record<string, Severity | 'off'>;
  readonly require?: Requirement;
  readonly target?: string | string[];
}

/** As schemas/settings.schema.json describes it. */
interface Stored extends Layer {
  readonly failOn?: Settings['failOn'];
  readonly overrides?: (Layer & { path: string })[];
  readonly exclude?: string[];
  readonly ignore?: IgnoreEntry[];
}

interface Unused extends Pick<Finding, 'subject' | 'message'> {
  readonly key: JsonPath;
  readonly help?: string;
}

const TYPES: Record<string, string> = { array: 'a list', object: 'an object', string: 'a string' };

function wordingOf({ path, keyword, message, params }: SchemaError): string {
  const name = path.join('.') || 'the file';
  if (keyword === 'additionalProperties') {
    const hint =
      params.additionalProperty === 'plugins' ? '; plugins are named only by --plugin or the Action’s input' : '';
    return `unknown setting "${params.additionalProperty}"${hint}`;
  }
  if (keyword === 'enum') return `${name} must be one of: ${params.allowedValues?.join(', ')}`;
  if (keyword === 'minProperties' && path[0] === 'overrides')
    return `${name} needs a path, and require, rules or target`;
  if (keyword === 'minProperties') return `${name} needs a reason, and a rule, a path, a subject or a tensor`;
  if (keyword === 'type')
    return `${name} must be ${[params.type ?? '']
      .flat()
      .map((type) => TYPES[type])
      .join(' or ')}`;
  return keyword === 'pattern' ? `${name} must not be blank` : `${name} ${message}`;
}

function checkedSettings(file: string, { text, value, problems }: JsonText, rules?: readonly Rule[]): Stored {
  const refusal = ({ line, column }: { line: number; column: number }, why: string) =>
    new CannotRun(`${file}:${line}:${column}: ${why}`);
  const refusalAt = (key: JsonPath, why: string) =>
    refusal(positionsOf([{ file, key }], new Map([[file, text]]))[0] ?? { line: 1, column: 1 }, why);
  // No Python reads this file, so the mark that some editors add does no harm.
  const problem = problems.find((found) => found !== BYTE_ORDER_MARK);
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
  const idsIn = (layer: Layer, key: JsonPath) =>
    Object.keys(layer.rules ?? {}).map((id): [string, JsonPath] => [id, [...key, 'rules', id]]);
  const named: [string | undefined, JsonPath][] = [
    ...idsIn(stored, []),
    ...(stored.overrides ?? []).flatMap((override, i) => idsIn(override, ['overrides', i])),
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
  for (const [i, { target = [] }] of [stored, ...(stored.overrides ?? [])].entries()) {
    try {
      parseTargets(target, 'target');
    } catch (error) {
      throw refusalAt(i ? ['overrides', i - 1, 'target'] : ['target'], messageOf(error));
    }
  }
  return stored;
}

function unusedFindings(file: string, text: string, severity: Severity, unused: readonly Unused[]): Finding[] {
  const positions = positionsOf(
    unused.map(({ key }) => ({ file, key })),
    new Map([[file, text]]),
  );
  return unused.map(({ subject, message, help = 'remove the entry' }, i) => ({
    rule: unusedIgnore.id,
    severity,
    message,
    help,
    ...(positions[i] ?? { file, line: 1, column: 1 }),
    tensors: [],
    targets: [],
    subject,
  }));
}

/** `fromRoot` turns a report path into one that starts where the globs do. */
export function parseSettings(
  file: string,
  json: JsonText,
  rules: readonly Rule[] | undefined,
  fromRoot: (path: string) => string,
): Settings {
  const stored = checkedSettings(file, json, rules);
  const { ignore = [], exclude = [], overrides = [] } = stored;
  const ignores = readIgnores(ignore);
  const exclusionsOf = matchingPaths(exclude.map((pattern) => ({ ...pathGlob(pattern), pattern })));
  const usedExclusions = new Set<string>();
  const overridesOf = matchingPaths(overrides.map((override) => ({ ...pathGlob(override.path), ...override })));
  const layersOf = (path: string) => [stored, ...overridesOf(fromRoot(path))];

  function* unusedEntries(): Iterable<Unused> {
    for (const [i, entry] of ignore.entries()) {
      const { rule, reason } = entry;
      if (ignores.used.has(entry) || (rule !== undefined && !rules?.some(({ id }) => id === rule))) continue;
      const key = ['ignore', i, 'reason'];
      if (reason === BASELINE_REASON) {
        const subject = `${rule} ${entry.subject} in ${entry.path}`;
        const help = 'run `shard-lint baseline --write`';
        yield {
          key,
          subject,
          message: `the baseline accepts ${shorten(subject, 200)}, which is no longer found`,
          help,
        };
      } else yield { key, subject: reason, message: `the ignore entry "${shorten(reason, 80)}" matches no finding` };
    }
    for (const [i, pattern] of exclude.entries()) {
      // A search does not enter an excluded folder, or the Hub.
      const isInside = exclusionsOf(pattern).some(
        (other) => other.pattern !== pattern && usedExclusions.has(other.pattern),
      );
      if (usedExclusions.has(pattern) || isInside || isHubPath(pattern)) continue;
      const message = `the exclude entry "${shorten(pattern, 80)}" matches no checkpoint, and no folder that is searched`;
      yield { key: ['exclude', i], subject: `exclude ${pattern}`, message };
    }
  }

  return {
    failOn: stored.failOn,
    severitiesFor: (path) => new Map(layersOf(path).flatMap((layer) => Object.entries(layer.rules ?? {}))),
    targetsFor: (path) => parseTargets(layersOf(path).findLast(({ target }) => target)?.target ?? [], 'target'),
    requirementFor: (path) => layersOf(path).findLast(({ require }) => require)?.require,
    isExcluded(path) {
      const matching = exclude.length ? exclusionsOf(fromRoot(path)) : [];
      for (const { pattern } of matching) usedExclusions.add(pattern);
      return matching.length > 0;
    },
    ignores: (finding, checkpoint, withoutBaseline) =>
      ignores.covers(finding, [finding.file, checkpoint].map(fromRoot), withoutBaseline),
    unusedEntries() {
      const severity = stored.rules?.[unusedIgnore.id] ?? unusedIgnore.severity;
      return severity === 'off' ? [] : unusedFindings(file, json.text, severity, [...unusedEntries()]);
    },
  };
}
