// Whether the files settle a cause, so that the config may be changed to fit. A config can be made to fit a checkpoint
// that has lost tensors, too: with fewer layers, a tied head, no biases or another type. That would hide the loss.
import type { Catalogue } from '../data/catalogue.js';
import { type Entry, fieldNames, memberOf } from '../data/entry.js';
import { asStrings, type JsonObject } from '../formats/json/json.js';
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

/** Whether `layer_types` already has an item for each of the layers that a change counts. */
function isListed({ setting: { key }, wanted }: FieldCause, { expectation: { fields } }: Match): boolean {
  const section = key.length > 1 ? fields.section(key.slice(0, -1).join('.')) : fields;
  const kinds = section?.setting('layer_types').stated;
  return section?.entry?.config?.layerTypes?.count === key.at(-1) && Array.isArray(kinds) && kinds.length === wanted;
}

/** As many key-value heads as heads is what a config has by default, so it is that number which was not set. */
function isGroupingLost({ setting: { key, value } }: FieldCause, { expectation: { fields } }: Match): boolean {
  const heads = fields.setting([...key.slice(0, -1), 'num_attention_heads'].join('.'));
  return key.at(-1) === 'num_key_value_heads' && value === heads.value;
}

/** `left` is what differs after all the steps. */
export function isSettled({ change, fixed, hasRival }: Step, steps: readonly Step[], left: Match): boolean {
  const isMixed = steps.length > 1 && steps.some((step) => WIDTH.test(String(step.change.setting.key.at(-1))));
  const isOtherType = left.missing.length > 0 && left.unexpected.length > 0;
  if ((hasRival && !isGroupingLost(change, left)) || isMixed || isOtherType) return false;
  if (fixed.every((difference) => difference.startsWith('mismatched'))) return !left.mismatched.length;
  // That a tensor is absent proves nothing. One that is stored does, and so does a list of the layers.
  const isProven = fixed.some((difference) => !difference.startsWith('missing')) || isListed(change, left);
  return isProven && !differencesOf(left).length;
}

/** A head of pretraining may be all that is left where the trained one was lost, so it proves no class. */
const FOR_TASK = /Classification$|ForQuestionAnswering$/;

/** The one class of the type whose whole head is stored. Its number of labels may still be wrong. */
export function settledClass(
  declared: Match,
  { entry }: Model,
  compare: (className: string) => Match,
): string | undefined {
  const spare = new Set(
    declared.placements.flatMap(({ expectedTensor, stored }) => (expectedTensor ? [] : stored.name)),
  );
  if (!spare.size || !declared.missing.length || declared.missing.some(({ loop }) => loop)) return undefined;
  const [only, other] = Object.keys(entry.classes ?? {}).filter((className) => {
    const found = FOR_TASK.test(className) && compare(className);
    if (!found || found.missing.length || found.incomplete.length || found.unexpected.length) return false;
    return found.placements.some(({ expectedTensor, stored }) => expectedTensor && spare.has(stored.name));
  });
  return other ? undefined : only;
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
