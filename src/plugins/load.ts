import { isAbsolute, posix, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Entry } from '../data/entry.js';
import { hasNamedTensors, type Outcome, type Rule } from '../engine/check.js';
import type { Checkpoint, Facts } from '../facts/checkpoint.js';
import { asObject, asString } from '../formats/json/json.js';
import { unsafeShardName } from '../formats/shard-index.js';
import { knownRules } from '../rules/index.js';
import { CannotRun, codeOf, messageOf } from '../util/errors.js';
import { isHubPath, joinPath } from '../util/paths.js';

const FACTS = Object.keys({
  checkpoint: 0,
  indexFile: 0,
  index: 0,
  configFiles: 0,
  config: 0,
  files: 0,
  headers: 0,
  tensors: 0,
  base: 0,
} satisfies Record<keyof Facts, 0>);

/** What a plugin sees unless it asks for more: sharded weights, and single safetensors files. */
const isFamiliar = (checkpoint: Checkpoint): boolean =>
  hasNamedTensors(checkpoint) && (checkpoint.form !== 'single' || checkpoint.format === 'safetensors');

function faultIn(rule: unknown, others: readonly Rule[]): string | undefined {
  const { id, severity, needs, docs, check, reads = [], appliesTo = isFamiliar } = asObject(rule) ?? {};
  if (typeof id !== 'string' || !/^[a-z][a-z0-9/-]*$/.test(id)) {
    return 'export a rule or a list of rules as the default, each with an id in lower case with hyphens';
  }
  if (knownRules(others).some((other) => other.id === id)) return `the id ${id} is taken`;
  if (severity !== 'error' && severity !== 'warning') return `${id} needs a severity, "error" or "warning"`;
  if (!Array.isArray(needs) || !needs.every((fact) => FACTS.includes(fact)))
    return `${id} needs "needs", a list from: ${FACTS.join(', ')}`;
  if (!Array.isArray(reads) || reads.some((name) => typeof name !== 'string' || unsafeShardName(name)))
    return `${id} has "reads", which must be a list of files inside the model's folder`;
  if (typeof appliesTo !== 'function') return `${id} has "appliesTo", which must be a function`;
  const { summary, why } = asObject(docs) ?? {};
  if (typeof summary !== 'string' || typeof why !== 'string') return `${id} needs docs with a summary and a why`;
  return typeof check === 'function' ? undefined : `${id} needs a check function`;
}

async function importPlugin(file: string, cwd: string): Promise<{ default?: unknown; entries?: unknown }> {
  const url = pathToFileURL(resolve(cwd, file)).href;
  try {
    return await import(/* webpackIgnore: true */ url);
  } catch (error) {
    const isAbsent = codeOf(error) === 'ERR_MODULE_NOT_FOUND' && (error as { url?: string }).url === url;
    throw new CannotRun(`plugin ${file} cannot be loaded: ${isAbsent ? 'there is no such file' : messageOf(error)}`);
  }
}

/** A plugin names a file from the model's folder, or by the path that the facts give. */
function pathOf(file: string, { checkpoint, base, documents }: Parameters<Rule['check']>[0]): string {
  const read = [...(documents?.values() ?? [])].find(({ path }) => path === file) ?? documents?.get(file);
  if (read) return read.path;
  const isInFolder = [checkpoint, base?.checkpoint].some((known) => known && file.startsWith(`${known.folder}/`));
  if (isHubPath(file) || isAbsolute(file)) return file;
  if (isInFolder || file === checkpoint.folder) return posix.normalize(file);
  const path = joinPath(checkpoint.folder, posix.normalize(file));
  return isHubPath(path) ? path : posix.normalize(path);
}

function ref(outcome: unknown, facts: Parameters<Rule['check']>[0]): Outcome {
  const at = asObject(asObject(outcome)?.at);
  const file = asString(at?.file);
  return (file ? { ...asObject(outcome), at: { ...at, file: pathOf(file, facts) } } : outcome) as Outcome;
}

/** Makes whatever the rule throws name its file. */
const attributed = (rule: Rule, file: string): Rule => ({
  ...rule,
  asks: undefined,
  appliesTo(checkpoint) {
    try {
      return (rule.appliesTo ?? isFamiliar)(checkpoint);
    } catch (error) {
      throw new CannotRun(`plugin ${file} threw: ${messageOf(error)}`);
    }
  },
  *check(facts) {
    try {
      const outcomes: unknown = rule.check(facts);
      if (outcomes instanceof Promise) outcomes.catch(() => {});
      if (!(Symbol.iterator in Object(outcomes)))
        throw new Error('check must be a generator or return a list, and not be async');
      for (const outcome of outcomes as Iterable<unknown>) yield ref(outcome, facts);
    } catch (error) {
      throw new Error(`plugin ${file} threw: ${messageOf(error)}`);
    }
  },
});

async function checkedEntries(exported: unknown, file: string): Promise<Entry[]> {
  const { faultInEntry } = await import('../data/check.js');
  return [exported].flat().map((entry, i) => {
    const fault = faultInEntry(entry);
    if (fault) throw new CannotRun(`plugin ${file}: entry ${asString(asObject(entry)?.type) ?? i + 1}: ${fault}`);
    return entry as Entry;
  });
}

export async function loadPlugins(
  files: readonly string[],
  cwd: string,
  given: readonly Rule[] = [],
): Promise<{ rules: Rule[]; entries: Entry[] }> {
  const rules: Rule[] = [];
  const entries: Entry[] = [];
  const add = (rule: unknown, file: string): void => {
    const fault = faultIn(rule, rules);
    if (fault) throw new CannotRun(`plugin ${file}: ${fault}`);
    rules.push(attributed(rule as Rule, file));
  };
  for (const rule of given) add(rule, 'given in `rules`');
  for (const file of new Set(files)) {
    const plugin = await importPlugin(file, cwd);
    if (plugin.entries) entries.push(...(await checkedEntries(plugin.entries, file)));
    for (const rule of [plugin.default ?? (plugin.entries && [])].flat()) add(rule, file);
  }
  return { rules, entries };
}
