import type { Setting } from '../../data/fields.js';
import type { Problem } from '../../engine/problem.js';
import type { Location } from '../../engine/report.js';
import { type Comparison, openNames } from '../../expect/compare.js';
import { allDifferences, type Cause } from '../../expect/comparison.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Unread } from '../../facts/unread.js';
import { architectureOf, typeOf } from '../../formats/config.js';
import { asObject, isObject, valueIn } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { maxBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count, list, quoted, shorten } from '../../util/words.js';

// Wording that the tensor checks share.

export const TOWER_HELP = 'copy its tensors from the source model, or publish with a text-only config';

const fieldName = ({ key }: Setting): string => key.join('.');

const valueText = (value: unknown): string =>
  isObject(value) ? count(Object.keys(value).length, 'entry', 'entries') : quoted(value);

export function settingText(setting: Setting): string {
  const { stated, value } = setting;
  const name = fieldName(setting);
  if (stated === undefined || stated === null) {
    return `${name} is ${stated === null ? 'null' : 'absent'}${value === null ? '' : `, so it is taken as ${valueText(value)}`}`;
  }
  if (isObject(stated)) return `${name} has ${valueText(stated)}`;
  return `${name} is ${valueText(stated)}${valueText(stated) === valueText(value) ? '' : `, which is taken as ${valueText(value)}`}`;
}

export const typeLine = ({ path, value }: Config): Location => ({
  file: path,
  key: ['model_type' in value ? 'model_type' : '_class_name'],
});

/** A field's line or, for an absent one, that of what gives it its default. */
export function settingLine(config: Config, { key, stated }: Setting): Location {
  if (stated !== undefined) return { file: config.path, key };
  return key.length > 1 && isObject(config.value[key[0] ?? ''])
    ? { file: config.path, key: key.slice(0, 1) }
    : typeLine(config);
}

export const causeSubject = (cause: Cause): string => (cause.code === 'field' ? fieldName(cause.setting) : 'type');

export const causeLine = (config: Config, cause: Cause): Location =>
  cause.code === 'field' ? settingLine(config, cause.setting) : typeLine(config);

/** Where a list is wrong in some items: their places, and the values that they have and should have. */
function changedItems({ value }: Setting, wanted: unknown) {
  const [have, want]: unknown[][] = Array.isArray(value) && Array.isArray(wanted) ? [value, wanted] : [];
  return (have ?? []).flatMap((item, i) =>
    item === want?.[i] ? [] : { i, is: valueText(item), wanted: valueText(want?.[i]) },
  );
}

export function causeText(config: Config, cause: Cause): string {
  if (cause.code === 'field') {
    const { setting, wanted } = cause;
    const [item] = setting.stated ? changedItems(setting, wanted) : [];
    return item
      ? `${fieldName(setting)}[${item.i}] is ${item.is}; the tensors say ${item.wanted}`
      : `${settingText(setting)}; the tensors say ${valueText(wanted)}`;
  }
  const [first, ...others] = cause.fits.map(({ type }) => type);
  return `model_type is ${typeOf(config)}, but the tensors fit ${first}${others.length ? ` (also ${list(others, 2)})` : ''}`;
}

/** The lists beside a number of layers that have an item for each. */
export function perLayerLists(config: Config, { key, value }: Setting): [string, unknown[]][] {
  const section = /layer/.test(String(key.at(-1))) && asObject(valueIn(config.value, key.slice(0, -1).map(String)));
  return Object.entries(section || {}).flatMap(([name, items]) =>
    /layer/.test(name) && Array.isArray(items) && items.length === value ? [[name, items]] : [],
  );
}

/** The loader refuses a config whose lists do not have one item a layer. */
export function listsAdvice(config: Config, setting: Setting): string {
  const names = perLayerLists(config, setting);
  return names.length ? `, with one item a layer in ${list(names.map(([name]) => name))}` : '';
}

export function causeAdvice(config: Config, cause: Cause): string {
  if (cause.code === 'type')
    return `set model_type to "${cause.fits[0]?.type}" and architectures to ["${cause.fits[0]?.className}"]`;
  const { setting, wanted } = cause;
  const items = setting.stated ? changedItems(setting, wanted) : [];
  if (items.length)
    return `set ${list(
      items.map((item) => `${fieldName(setting)}[${item.i}] to ${item.wanted}`),
      8,
    )}`;
  if (isObject(wanted)) return `give ${fieldName(setting)} ${valueText(wanted)}`;
  return `set ${fieldName(setting)} to ${JSON.stringify(wanted)}${listsAdvice(config, setting)}`;
}

/** One wrong field is one finding: the first that has it for a cause accounts for the others. */
export function effectsOf(comparison: Comparison, cause?: Cause): NonNullable<Problem['explains']> {
  const tensors = cause
    ? allDifferences(comparison).flatMap((difference) => (difference.cause === cause ? difference.tensors : []))
    : [];
  return (['shape', 'unexpected', 'size'] as const).flatMap((about) =>
    !cause ? [] : about === 'size' ? { about } : { about, tensors },
  );
}

/** The stored tensor whose name starts most like an absent one, to point at in its place. */
export function nearestTo({ byName }: Tensors, absent: string): Location {
  function likeness(name: string): number {
    let length = 0;
    while (length < absent.length && name[length] === absent[length]) length++;
    return length;
  }
  return { tensor: maxBy(byName.keys(), (name) => likeness(name) + Number(name.startsWith(`${absent}.`))) ?? '' };
}

/** What the catalogue could not say of a model. */
export function* unknownSkips(
  { model, catalogueDiff }: Pick<Comparison, 'model' | 'catalogueDiff'>,
  config?: Config,
): Iterable<Unread> {
  if (!config) return;
  const type = shorten(typeOf(config), 60) || 'this model';
  if ('unknown' in model) {
    const why = {
      'no-config': 'has no config',
      'other-loader': 'is not for transformers or diffusers',
      'own-code': 'brings its own code',
      type: 'is not in the catalogue',
      class: `has no class ${shorten(architectureOf(config) ?? '', 60)} in the catalogue`,
      draft: 'is here a draft model for speculative decoding',
      settings: 'has settings here that the catalogue does not cover',
    }[model.unknown];
    // An adapter, or another library's model, is no gap in the catalogue.
    const isUnlearnt = model.unknown !== 'other-loader';
    return yield { what: 'exact modules and shapes', unread: `${type} ${why}, so only general checks ran`, isUnlearnt };
  }
  const open = catalogueDiff ? openNames(catalogueDiff.match) : [];
  if (open.length)
    yield {
      what: `exact modules and shapes of ${nameList(open, 2)}`,
      unread: 'the catalogue does not cover them under this config, so only general checks ran there',
      isUnlearnt: [...(catalogueDiff?.match.expectation.unknown ?? [])].length > 0,
    };
}
