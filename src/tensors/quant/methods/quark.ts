import { asObject, asStrings, type JsonObject } from '../../../formats/json/json.js';
import { wildcard } from '../entries.js';
import { anySpelling, listedIn } from '../exclusions.js';
import type { Recipe } from '../types.js';
import { entriesOf, lowerCase, type Method, UNCHECKED } from './settings.js';

function quarkRecipe({ weight, input_tensors }: JsonObject): Recipe {
  if (weight === null) return UNCHECKED;
  const [weights, input] = [asObject(weight), asObject(input_tensors)];
  return {
    schemes: ['scaled'],
    conditions: {
      staticInput: input?.is_dynamic === false || undefined,
      asymmetric: (weights?.symmetric === false && /^u?int/.test(lowerCase(weights.dtype, ''))) || undefined,
    },
  };
}

export const quark: Method = (settings) => {
  const layers = entriesOf(settings.layer_quant_config).map(
    ([key, override]) => [anySpelling([wildcard(key)]), quarkRecipe(override)] as const,
  );
  const global = quarkRecipe(asObject(settings.global_quant_config) ?? {});
  // Files do not record classes, so settings by class leave open what any module has.
  const isOpen = entriesOf(settings.layer_type_quant_config).length > 0 || (global === UNCHECKED && layers.length > 0);
  return {
    recipe: isOpen ? { schemes: ['scaled'] } : global,
    overrideFor: layers.length ? (module) => layers.find(([matches]) => matches(module))?.[1] : undefined,
    otherSchemes: ['modelopt-fused'],
    exclusions: isOpen ? undefined : listedIn('exclude', asStrings(settings.exclude), 'wildcards'),
    allowsPlain: global === UNCHECKED,
  };
};
