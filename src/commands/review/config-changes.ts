import type { Change } from '../../engine/diff-types.js';
import type { SomeFacts } from '../../facts/checkpoint.js';
import { type FieldChange, fieldChanges } from '../../formats/compare-configs.js';
import { isObject, type JsonObject } from '../../formats/json/json.js';
import { count, pythonJson, shorten } from '../../util/words.js';

const MAX_VALUE = 40;

// Every save rewrites the first three, and the architecture has a line to itself.
const NOISE = /(^|\.)(transformers_version|_diffusers_version|_name_or_path)$|^(architectures|_class_name)$/;

function valueText(value: unknown): string {
  if (value === undefined) return 'absent';
  if (isObject(value)) return 'set';
  const text = pythonJson(value);
  return Array.isArray(value) && text.length > MAX_VALUE ? count(value.length, 'item') : shorten(text, MAX_VALUE);
}

/** A new value says more than a field that one version of a library writes and another leaves out. */
const interestOf = ({ path, from, to }: FieldChange): number =>
  2 * Number(from !== undefined && to !== undefined) + Number(/layers|experts|_size|heads|_config$|tie_/.test(path));

/** The fields in which two versions of a JSON file differ, the most telling first. */
export function* settingChanges(
  kind: Change['kind'],
  label: string,
  before: JsonObject,
  after: JsonObject,
  leftOut?: RegExp,
): Iterable<Change> {
  const changes = [...fieldChanges(before, after)].filter(({ path }) => !NOISE.test(path) && !leftOut?.test(path));
  for (const change of changes.sort((a, b) => interestOf(b) - interestOf(a))) {
    const [from, to] = [valueText(change.from), valueText(change.to)];
    const summary = `${label} ${shorten(change.path, 80)}: ${from === to ? 'changed' : `${from} to ${to}`}`;
    yield { kind, summary, from, to, names: [change.path] };
  }
}

export function* configChanges(before: SomeFacts, after: SomeFacts): Iterable<Change> {
  const [old, fresh] = [before, after].map(({ configFiles }) => configFiles?.[0]?.state === 'absent');
  if (fresh ? before.config : old && after.config) {
    yield { kind: 'config', summary: `config.json ${fresh ? 'removed' : 'added'}` };
  }
  if (before.config && after.config) yield* settingChanges('config', 'config', before.config.value, after.config.value);
}
