import { typeDifferences } from '../../data/libraries.js';
import { defineCheck, hasNamedTensors, loadsWrong } from '../../engine/check.js';
import { files, index, tensors } from '../../facts/basic.js';
import { builtInConfig } from '../../facts/model-config.js';
import type { Config } from '../../formats/config.js';
import { asObject, asString } from '../../formats/json/json.js';
import { tensorNames } from '../../tensors/parameters.js';
import { unique } from '../../util/collections.js';
import { AFTER_TYPE, impactIn, joined, olderCheck } from '../older.js';
import { renameTensors } from '../renames.js';

/** From 5.6 a CLIP or SigLIP tower holds its layers itself, and is saved so. */
const BARE_TOWER = /(^|(?:tower|vision_model|encoder)\.)(?=embeddings\.(position|token)_embedding\.weight$)/;
const FUSED_EXPERTS = /\.experts\.(gate_up|down)_proj$/;

interface Described {
  readonly message: string;
  readonly help: string;
  /** The name that older releases load a tensor under. */
  readonly nameOf?: (tensor: string) => string;
}

function describe({ value }: Config, names: readonly string[], isFused: boolean): Described {
  const name = names.find((each) => BARE_TOWER.test(each));
  const types = [value.model_type, asObject(value.vision_config)?.model_type];
  if (!name || !types.some((type) => /clip|siglip/.test(String(type)))) {
    const subject = isFused ? 'the experts are fused, under names' : 'the tensors have names';
    return {
      message: `${subject} that only newer releases load, such as ${names[0]}`,
      help: 'save with save_original_format=True, the default; where that keeps these names, export with the older release',
    };
  }
  const inner = /text_model$/.test(asString(value.model_type) ?? '') ? 'text_model.' : 'vision_model.';
  const tower = name.slice(0, name.lastIndexOf('embeddings.'));
  const nameOf = (tensor: string) => (tensor.startsWith(tower) ? tower + inner + tensor.slice(tower.length) : tensor);
  return {
    nameOf,
    message: `the tower is stored without ${inner} in its names, as in ${name}`,
    help: `put ${inner} back in the tower's names, as in ${nameOf(name)}; newer releases read that too`,
  };
}

export const olderTensorNames = defineCheck({
  ...olderCheck,
  what: 'the names of the tensors',
  appliesTo: hasNamedTensors,
  needs: { config: builtInConfig, tensors, files },
  optional: { index },
  *run({ config, tensors: { series }, ...weights }) {
    const found = typeDifferences(config.value.model_type, 'names').flatMap((range) => {
      const { foreign, prefix } = range.value;
      const names = series
        .filter(({ template }) => foreign.some((name) => template === name || template === `${prefix}.${name}`))
        .flatMap(({ parameters }) => tensorNames(parameters));
      return names.length ? { names, impact: impactIn(range, 'leaves those modules random', loadsWrong) } : [];
    });
    const names = unique(found.flatMap(({ names }) => names));
    if (!names.length) return;
    const isFused =
      names.some((name) => /\.(experts|gate|router)\./.test(name)) &&
      series.some(({ template }) => FUSED_EXPERTS.test(template));
    const { message, help, nameOf } = describe(config, names, isFused);
    yield {
      ...AFTER_TYPE,
      subject: 'names',
      impacts: joined(found.map(({ impact }) => impact)),
      message,
      help,
      ...(nameOf && renameTensors(weights, { title: 'give the tower its older names', safety: 'safe' }, nameOf)),
      tensors: names,
    };
  },
});
