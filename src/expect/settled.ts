// Whether the files settle a cause, so that the config may be changed to fit. A config can be made to fit a checkpoint
// that has lost tensors, too: with fewer layers, a tied head, no biases or another type. That would hide the loss.
import type { Catalogue } from '../data/catalogue.js';
import { type Entry, fieldNames, memberOf } from '../data/entry.js';
import type { Setting } from '../data/fields.js';
import { asObject, asStrings, type JsonObject, valueIn } from '../formats/json/json.js';
import type { FieldCause } from './comparison.js';
import { differencesOf, type Match } from './match.js';
import { type Model, ownersOf } from './model-class.js';

/** A change, and the values of `differencesOf` that it ends. */
export interface Step {
  readonly change: FieldCause;
  readonly fixed: readonly string[];
  /** A change of another field does as well, as with more heads or fewer key-value heads. */
  readonly hasRival: boolean;
}

/** With another size wrong as well, the config is another model's, or the tensors are one rank's slices. */
const WIDTH = /head|^(hidden_size|d_model|n_embd|dim)$/;

/** The lists beside a number of layers that have this many items. */
export function perLayerLists(config: JsonObject, { key }: Setting, length: unknown): [string, unknown[]][] {
  const section = /layer/.test(String(key.at(-1))) && asObject(valueIn(config, key.slice(0, -1).map(String)));
  return Object.entries(section || {}).flatMap(([name, items]) =>
    /layer/.test(name) && Array.isArray(items) && items.length === length ? [[name, items]] : [],
  );
}

/** `left` is what differs after all the steps. */
export function isSettled({ change, fixed, hasRival }: Step, steps: readonly Step[], left: Match, config: JsonObject) {
  const isMixed = steps.length > 1 && steps.some((step) => WIDTH.test(String(step.change.setting.key.at(-1))));
  if (hasRival || isMixed) return false;
  if (fixed.every((difference) => difference.startsWith('mismatched'))) return !left.mismatched.length;
  // That a tensor is absent proves nothing. One that is stored does, and so does a list of the layers.
  const isProven =
    fixed.some((difference) => !difference.startsWith('missing')) ||
    perLayerLists(config, change.setting, change.wanted).length > 0;
  return isProven && !differencesOf(left).length;
}

/** One stray field, such as `head_dim`, is common. */
const MIN_OWN_FIELDS = 2;

/** Of the types that take the tensors, the one that the config names by its class, or that wrote its fields. */
export function settledType(
  fits: readonly Entry[],
  found: Match,
  model: Model,
  config: JsonObject,
  catalogue: Catalogue,
) {
  const [architecture = ''] = asStrings(config.architectures);
  const owners = memberOf(model.entry.classes, architecture) ? [] : ownersOf(architecture, catalogue);
  const named = fits.filter((entry) => owners.includes(entry));
  if (named.length === 1) return named[0];
  if (fits.length === 1 && found.unexpected.length) return fits[0];

  const statedOf = (entry: Entry): string[] =>
    fieldNames(entry).filter((name) => name in config && !name.endsWith('_token_id'));
  const usual = statedOf(model.entry);
  const writers = fits.flatMap((entry) => {
    const stated = statedOf(entry);
    const isWriter = usual.every((name) => stated.includes(name)) && stated.length - usual.length >= MIN_OWN_FIELDS;
    const absent = Object.keys(entry.defaults ?? {}).filter((name) => !(name in config));
    return isWriter ? { entry, stated: stated.length, absent: absent.length } : [];
  });
  const [best, next] = writers.sort((a, b) => b.stated - a.stated || a.absent - b.absent);
  return best?.stated === next?.stated && best?.absent === next?.absent ? undefined : best?.entry;
}
