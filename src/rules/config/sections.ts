import { type Fields, fieldsOf } from '../../data/fields.js';
import { catalogueOf } from '../../expect/model-class.js';
import type { Fact } from '../../facts/context.js';
import { asString } from '../../formats/json/json.js';
import { hasOwnCode } from './accepted.js';

/** The config and its towers, as far as their types are known. */
export const knownSections = (fields: Fields | undefined): Fields[] =>
  fields?.entry
    ? [fields, ...Object.keys(fields.entry.sections ?? {}).flatMap((name) => knownSections(fields.section(name)))]
    : [];

/** The whole config first. Absent unless one of the library's classes reads it. */
export const configSections: Fact<[Fields, ...Fields[]] | undefined> = async ({ facts: { config }, ask }) => {
  const catalogue = await ask(catalogueOf);
  const entry = catalogue.entry(asString(config?.value.model_type) ?? '');
  if (!config || !entry?.config || hasOwnCode(config)) return undefined;
  return knownSections(fieldsOf(entry, config.value, catalogue)) as [Fields, ...Fields[]];
};
