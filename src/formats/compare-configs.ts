import { unique } from '../util/collections.js';
import { pythonJson } from '../util/words.js';
import { isObject, type JsonObject } from './json/json.js';

/** A field that is null counts as absent, and is undefined here. */
export interface FieldChange {
  /** Such as `text_config.vocab_size`. */
  readonly path: string;
  readonly from: unknown;
  readonly to: unknown;
}

const fieldOf = (object: JsonObject, name: string): unknown =>
  (Object.hasOwn(object, name) ? object[name] : undefined) ?? undefined;

/** The fields in which two configs differ. A nested config that only one of them has is one field. */
export function* fieldChanges(before: JsonObject, after: JsonObject, prefix = ''): Iterable<FieldChange> {
  for (const name of unique([...Object.keys(before), ...Object.keys(after)]).sort()) {
    const [from, to] = [fieldOf(before, name), fieldOf(after, name)];
    if (isObject(from) && isObject(to)) yield* fieldChanges(from, to, `${prefix}${name}.`);
    else if (pythonJson(from) !== pythonJson(to)) yield { path: prefix + name, from, to };
  }
}
