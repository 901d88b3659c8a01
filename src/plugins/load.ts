import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Entry } from '../data/entry.js';
import { asObject, asString } from '../formats/json/json.js';
import { knownRules } from '../rules/known.js';
import { CannotRun, codeOf, messageOf } from '../util/errors.js';
import { asCheck, type PluginCheck } from './as-check.js';
import type { Rule } from './types.js';

async function importPlugin(file: string, cwd: string): Promise<{ default?: unknown; entries?: unknown }> {
  const url = pathToFileURL(resolve(cwd, file)).href;
  try {
    return await import(/* webpackIgnore: true */ url);
  } catch (error) {
    const isAbsent = codeOf(error) === 'ERR_MODULE_NOT_FOUND' && (error as { url?: string }).url === url;
    throw new CannotRun(`plugin ${file} cannot be loaded: ${isAbsent ? 'there is no such file' : messageOf(error)}`);
  }
}

async function checkedEntries(exported: unknown, file: string): Promise<Entry[]> {
  const { errorInEntry } = await import('../data/check.js');
  return [exported].flat().map((entry, i) => {
    const error = errorInEntry(entry);
    if (error) throw new CannotRun(`plugin ${file}: entry ${asString(asObject(entry)?.type) ?? i + 1}: ${error}`);
    return entry as Entry;
  });
}

export async function loadPlugins(
  files: readonly string[],
  cwd: string,
  given: readonly Rule[] = [],
): Promise<{ checks: PluginCheck[]; entries: Entry[] }> {
  const checks: PluginCheck[] = [];
  const entries: Entry[] = [];
  const add = (rule: unknown, file: string) => checks.push(asCheck(rule, file, knownRules(checks)));
  for (const rule of given) add(rule, 'given in `rules`');
  for (const file of new Set(files)) {
    const plugin = await importPlugin(file, cwd);
    if (plugin.entries) entries.push(...(await checkedEntries(plugin.entries, file)));
    for (const rule of [plugin.default ?? (plugin.entries && [])].flat()) add(rule, file);
  }
  return { checks, entries };
}
