import { typeDifferences } from '../../data/libraries.js';
import { defineCheck, hasNamedTensors, loadsWrong } from '../../engine/check.js';
import { tensors } from '../../facts/basic.js';
import { builtInConfig } from '../../facts/model-config.js';
import { tensorNames } from '../../tensors/parameters.js';
import { unique } from '../../util/collections.js';
import { AFTER_TYPE, impactIn, joined, olderCheck } from './older.js';

export const olderTensorNames = defineCheck({
  ...olderCheck,
  what: 'the names of the tensors',
  appliesTo: hasNamedTensors,
  needs: { config: builtInConfig, tensors },
  *run({ config, tensors: { series } }) {
    const found = typeDifferences(config.value.model_type).flatMap((differences) => {
      const { foreign = [], prefix } = differences;
      const names = series
        .filter(({ template }) => foreign.some((name) => template === name || template === `${prefix}.${name}`))
        .flatMap(({ parameters }) => tensorNames(parameters));
      return names.length ? { names, impact: impactIn(differences, 'leaves those modules random', loadsWrong) } : [];
    });
    const names = unique(found.flatMap(({ names }) => names));
    if (!names.length) return;
    yield {
      ...AFTER_TYPE,
      subject: 'names',
      impacts: joined(found.map(({ impact }) => impact)),
      message: `the tensors have names that only newer releases load, such as ${names[0]}`,
      help: 'save with save_original_format=True, the default; where that keeps these names, export with the older release',
      tensors: names,
    };
  },
});
