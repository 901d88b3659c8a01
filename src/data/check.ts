import { schemaErrors } from '../formats/schema.js';
import validate from '../generated/entry-schema.js';
import { messageOf } from '../util/errors.js';
import type { Entry } from './entry.js';
import { compile } from './expression.js';

/** Why a value is no entry, if it is none. Plugins are plain JavaScript, so nothing else has checked theirs. */
export function errorInEntry(value: unknown): string | undefined {
  const [error] = schemaErrors(validate, value);
  if (error) {
    const { path, message, params } = error;
    return `${path.join('.') || 'it'} ${params.additionalProperty ? `has the unknown key ${params.additionalProperty}` : message}`;
  }
  const { derived = {}, classes = {}, conversions = {} } = value as Entry;
  const models = Object.values(classes);
  const expressions = models.flatMap(({ loops = {}, tensors = [], parts = [], ties = [], unknown = [] }) => [
    ...Object.values(loops),
    ...tensors.flatMap(({ shape = [] }) => shape),
    ...[...tensors, ...parts, ...ties, ...unknown].map((item) => item.if),
  ]);
  const patterns = [
    ...models.flatMap(({ ignoreMissing = [], ignoreUnused = [] }) => [...ignoreMissing, ...ignoreUnused]),
    ...Object.values(conversions).flatMap((rules) =>
      rules.flatMap(({ from, to, back = [], steps }) => [...from, ...(steps ? to : []), ...back.slice(0, 1)]),
    ),
  ];
  try {
    for (const expression of [...Object.values(derived), ...expressions])
      if (typeof expression === 'string') compile(expression);
    for (const pattern of patterns) new RegExp(pattern);
  } catch (cause) {
    return messageOf(cause);
  }
  return undefined;
}
