import type { Catalogue } from '../../data/catalogue.js';
import { memberOf } from '../../data/entry.js';
import { newestRelease } from '../../data/releases.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import { architectureOf, type Config } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import { nearest } from '../../util/nearest.js';
import { quoted } from '../../util/words.js';

const withoutDigits = (name: string): string => name.replace(/\d/g, '');

/** A `model_type` that the library lacks. It is an error only where nothing suggests a newer model. */
export function* unknownType(config: Config, catalogue: Catalogue, isNewer: boolean): Iterable<Problem> {
  const type = config.value.model_type;
  const text = asString(type) ?? '';
  const className = architectureOf(config) ?? '';
  const hasClass = (name: string): boolean => !!memberOf(catalogue.entry(name)?.classes, className);
  const owners = /^\w+$/.test(className) ? catalogue.search([`"${className}"`]).map((entry) => entry.type) : [];
  const typo = nearest(text, owners.filter(hasClass));
  const meant = typo ?? owners.find(hasClass) ?? nearest(text, catalogue.types());
  const isNextVersion = /\d/.test(text) && withoutDigits(text) === withoutDigits(typo ?? '');
  const isTypo = typo !== undefined && !isNewer && !isNextVersion;
  const unless = 'if it belongs to a newer version or another library, ignore this';
  yield {
    subject: 'model_type unknown',
    severity: isTypo ? 'error' : 'warning',
    message: `model_type is ${quoted(type)}, which transformers ${newestRelease('transformers')} does not know, and no auto_map brings its code`,
    help: isTypo
      ? `write it as "${typo}"`
      : `${meant ? `did you mean "${meant}"?` : 'restore it or its auto_map;'} ${unless}`,
    at: valueAt(config, 'model_type'),
  };
}
