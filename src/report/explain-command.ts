import { knownRules } from '../rules/known.js';
import { commandLine, flagArguments } from '../util/shell.js';

/** The command that prints a rule's page. Undefined for a plugin's rule whose module is not known. */
export function explainCommand(rule: string, plugins: readonly string[] = []): string | undefined {
  if (knownRules().some(({ id }) => id === rule)) return commandLine(['explain', rule]);
  return plugins.length ? commandLine(['explain', rule, ...flagArguments({ plugin: plugins })]) : undefined;
}
