import { asCount, type JsonObject } from '../../../formats/json/json.js';
import { byModule, listedIn } from '../exclusions.js';
import type { Recipe } from '../types.js';
import { entriesOf, listAmong, lowerCase, type Method, schemesOf } from './settings.js';

function modeloptRecipe({ quant_algo, group_size }: JsonObject): Recipe {
  const algorithm = lowerCase(quant_algo, '');
  if (algorithm.includes('nvfp4'))
    return { schemes: ['modelopt-nvfp4', 'modelopt-fused'], groupSize: asCount(group_size) };
  if (algorithm === 'w4a8_awq') return { schemes: ['modelopt-w4a8', 'modelopt-fused'] };
  if (algorithm === 'mixed_precision') return { schemes: ['scaled', 'fp8', 'modelopt-w4a8', 'modelopt-fused'] };
  return { schemes: /fp8|w8a|w4a16_awq/.test(algorithm) ? ['scaled', 'modelopt-fused'] : [] };
}

export const modelopt: Method = (settings) => {
  const layers = entriesOf(settings.quantized_layers).map(
    ([module, override]) => [module, modeloptRecipe(override)] as const,
  );
  const overrideFor = byModule(layers);
  const { field, entries, aliases } = listAmong(settings, ['exclude_modules', 'ignore']);
  const listed = listedIn(field, entries, 'wildcards', aliases);
  const isMixed = lowerCase(settings.quant_algo, '') === 'mixed_precision';
  return {
    recipe: modeloptRecipe(settings),
    overrideFor: layers.length ? overrideFor : undefined,
    otherSchemes: schemesOf(layers),
    exclusions: isMixed ? { ...listed, covers: (module) => !overrideFor(module) || listed.covers(module) } : listed,
    convertsAll: true,
    convertsExperts: true,
    allowsPlain: !settings.quant_algo,
  };
};
