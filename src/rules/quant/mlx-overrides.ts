import { defineCheck, loadsWrong } from '../../engine/check.js';
import { asObject } from '../../formats/json/json.js';
import { moduleName } from '../../tensors/parameters.js';
import { bare } from '../../tensors/quant/exclusions.js';
import { nameList } from '../../util/ranges.js';
import { count } from '../../util/words.js';
import { schemeCheck } from './facts.js';
import { contradictionsIn } from './packed-shapes.js';

/** Overrides that name a packed module, but in a spelling that MLX does not look up. */
export const mlxOverrides = defineCheck({
  ...schemeCheck,
  what: 'the names of MLX overrides',
  impacts: [loadsWrong('own')],
  *run({ declared: { forms, quantization } }) {
    const { file, key, method, settings } = quantization;
    if (method !== 'mlx') return;
    const keys = Object.keys(settings).filter((name) => asObject(settings[name]));
    const modules = new Set(keys.length ? forms.flat().map(moduleName) : []);
    const byBareName = new Map(
      [...modules].filter((name) => !Object.hasOwn(settings, name)).map((name) => [bare(name), name]),
    );
    const wrong = keys.filter((name) => !modules.has(name) && byBareName.has(bare(name)));
    const [first] = wrong;
    // Where the shapes show the wrong bits, that finding has the same cause.
    if (first === undefined || contradictionsIn(forms).length) return;
    yield {
      subject: 'override names',
      unproven: true,
      message: `no module has the name of ${count(wrong.length, 'override')}: ${nameList(wrong, 2)}; MLX applies the default bits instead`,
      help: `use the names that the tensors have, such as ${byBareName.get(bare(first))}`,
      at: { file, key: [...key, first] },
    };
  },
});
