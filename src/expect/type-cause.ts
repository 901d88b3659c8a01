// Whether the tensors are a whole model of another type.
import type { Entry } from '../data/entry.js';
import { fieldsOf } from '../data/fields.js';
import type { JsonObject } from '../formats/json/json.js';
import { outermost } from '../tensors/parameters.js';
import { sumOf, unique } from '../util/collections.js';
import type { Experiment } from './causes.js';
import type { Cause } from './comparison.js';
import { type Expectation, expectationOf } from './expectation.js';
import { differencesOf, type Inventory, type Match, match, type Stored } from './match.js';
import { counterparts } from './model-class.js';
import { settledType } from './settled.js';

/** A dozen types have its tensors, and compute something else with them. */
const MAX_COPIED = 'llama';

/** Whether the first layer alone rules a class out, which is much quicker than comparing them all. */
function failsAtOnce(expectation: Expectation, inventory: Inventory): boolean {
  const { missing, mismatched, unchecked } = match(expectation, inventory);
  return missing.length + mismatched.length + unchecked.length > 0;
}

/** A config keeps the fields of the type that wrote it, saving leaves tied copies out, and common types have most heads. */
function likelihoodOf(
  { type, defaults, derived, auto = {} }: Entry,
  { expectation, placements }: Match,
  config: JsonObject,
): number {
  const fields = sumOf(Object.keys({ ...defaults, ...derived }), (field) =>
    Number(field in config && !field.endsWith('_token_id')),
  );
  const tied = placements.filter(({ expectedTensor }) => expectedTensor && expectation.ties.has(expectedTensor.name));
  return fields + Object.keys(auto).length + (type === MAX_COPIED ? 3 : 0) - (tied.length > 1 ? 3 : 0);
}

/** The other model types that take these tensors as they are, under the same config. The likeliest comes first. */
export function typeCause(
  first: Match,
  { model, config, catalogue, inventory, compare }: Experiment,
): Cause | undefined {
  const { className } = first.expectation;
  const stored = inventory.stored.flatMap(({ name, parameters: [one] }): Stored[] => {
    const { number, stack } = outermost(one.block);
    return number === 0 || (stack?.blocks.length ?? 0) < 4 ? [{ name, parameters: [one] }] : [];
  });
  const modules = unique(stored.flatMap(({ name }) => /([A-Za-z]\w*)\.weight$/.exec(name)?.[1] ?? []));
  const fits = (modules.length > 2 ? catalogue.search(modules) : []).flatMap((entry) => {
    const [name] = counterparts(className, model.entry, entry);
    if (!name || entry === model.entry) return [];
    const fields = fieldsOf(entry, config, catalogue);
    if (failsAtOnce(expectationOf(name, fields, 1), { ...inventory, stored })) return [];
    const found = compare(name, fields);
    if (differencesOf(found).length || found.unchecked.length) return [];
    return [{ entry, type: entry.type, className: name, likelihood: likelihoodOf(entry, found, config) }];
  });
  if (!fits.length) return undefined;
  const settled = settledType(
    fits.map(({ entry }) => entry),
    first,
    model,
    config,
    catalogue,
  );
  const rank = ({ entry, likelihood }: (typeof fits)[number]): number => (entry === settled ? Infinity : likelihood);
  fits.sort((a, b) => rank(b) - rank(a) || a.type.length - b.type.length);
  return { code: 'type', fits, isSettled: Boolean(settled) };
}
