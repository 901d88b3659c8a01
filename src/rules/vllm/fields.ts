// The fields that vLLM's classes need and those that they do not follow, as the experiments found them.

import type { Fields } from '../../data/fields.js';
import { defineCheck, safeFix, setKey, valueAt } from '../../engine/check.js';
import { modelOf } from '../../expect/model-class.js';
import { usualHeadDim } from '../../expect/model-settings.js';
import { vllmKeys } from '../../expect/vllm/keys.js';
import { served } from '../../expect/vllm/served.js';
import { tensors } from '../../facts/basic.js';
import { modelConfig } from '../../facts/model-config.js';
import type { Config } from '../../formats/config.js';
import { valueIn } from '../../formats/json/json.js';
import type { Tensors } from '../../tensors/model.js';
import { withoutWeight } from '../../tensors/parameters.js';
import { LANGUAGE_HEAD } from '../../tensors/roles.js';
import { quoted } from '../../util/words.js';
import { type InRelease, inEachRelease } from '../each-release.js';
import { advised } from '../edits.js';
import { readsCheckpoint, vllmCheck } from './facts.js';

const headDimAt = (fields: Fields, path: string): number | undefined =>
  usualHeadDim((name) => fields.setting(path.replace('head_dim', name)).value);

function lacking(architecture: string, path: string, example: unknown, config: Config, fields: Fields): InRelease[] {
  const key = path.split('.');
  const stated = valueIn(config.value, key);
  if (stated !== undefined && stated !== null) return [];
  const known = fields.setting(path).value ?? (path.endsWith('head_dim') ? headDimAt(fields, path) : undefined);
  const advice =
    known === undefined || known === null
      ? { help: `set ${path} to the source model's value, such as ${quoted(example)}` }
      : advised(safeFix(`set ${path} to ${quoted(known)}`, setKey(config, key, known)));
  return [
    {
      subject: `vllm ${path}`,
      unproven: stated === null,
      message: `${path} is ${quoted(stated)}, and ${architecture} of vLLM needs it though transformers does not`,
      does: 'fails to build or load the model',
      ...advice,
      at: { file: config.path, key },
    },
  ];
}

function isSetTo(path: string, value: unknown, fields: Fields, tensors?: Tensors): boolean {
  const { key, value: actual } = fields.setting(path);
  // Under another name it is the class's own width, with a rule of its own.
  if (value === 'other' && key.at(-1) !== 'head_dim') return false;
  if (value === 'other') return typeof actual === 'number' && actual !== (headDimAt(fields, path) ?? actual);
  // A class that never ties takes a stored head.
  const mayHaveHead = () =>
    !tensors || tensors.series.some(({ template }) => LANGUAGE_HEAD.test(withoutWeight(template)));
  return actual === value && !(path.endsWith('tie_word_embeddings') && value && mayHaveHead());
}

export const configFieldsInVllm = defineCheck({
  ...vllmCheck,
  what: 'the fields that vLLM needs and follows',
  needs: { readsCheckpoint, config: modelConfig, served, model: modelOf, keysOf: vllmKeys },
  optional: { tensors },
  run: ({ config, served, model, keysOf, tensors }) =>
    inEachRelease('vllm', served, function* (built) {
      const { architecture, vllmClass, isPooling } = built;
      // The experiments gave each class the config of its own type.
      if ('unknown' in model || !(vllmClass?.backend || model.classes.includes(architecture))) return;
      const { fields } = model;
      // `topk_method` only makes a place for the routers' bias.
      const isDense = tensors && !tensors.series.some(({ key }) => key.endsWith('e_score_correction_bias'));
      for (const [path, example] of Object.entries(vllmClass?.needs ?? {}))
        if (!(isDense && path.endsWith('topk_method'))) yield* lacking(architecture, path, example, config, fields);
      for (const [path, outcomes] of Object.entries(vllmClass?.fixed ?? {})) {
        const [, outcome] = outcomes.find(([value]) => isSetTo(path, value, fields, tensors)) ?? [];
        if (!outcome || (isPooling && path.endsWith('tie_word_embeddings'))) continue;
        // Weights that do not follow the field either may be just what vLLM builds.
        const { missing = [], unexpected = [] } = keysOf(built)?.match ?? {};
        const addsTensors = path.includes('bias') || (path.endsWith('tie_word_embeddings') && outcome === 'wrong');
        if (addsTensors && missing.length + unexpected.length) continue;
        const { key, value } = fields.setting(path);
        yield {
          subject: `vllm ${path}`,
          effect: outcome === 'fails' ? 'fails' : 'loads-wrong',
          message: `${path} is ${quoted(value)}, which ${architecture} of vLLM does not follow`,
          does: outcome === 'fails' ? 'fails' : 'loads the model wrong',
          help: 'the weights depend on it, so do not edit it: try --model-impl transformers, or serve the model with transformers',
          at: valueAt(config, ...key),
          explains: path.includes('bias') ? [{ about: 'unexpected' }] : [],
        };
      }
    }),
});
