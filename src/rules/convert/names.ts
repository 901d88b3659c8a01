import { defineCheck } from '../../engine/check.js';
import { type Converted, converted, mtpLayersOf } from '../../expect/convert/converted.js';
import { tensorFates } from '../../expect/convert/names.js';
import { tensors } from '../../facts/basic.js';
import { mtpCount } from '../../formats/config.js';
import { asCount } from '../../formats/json/json.js';
import { withoutBlockNumbers } from '../../tensors/parameters.js';
import { nameList } from '../../util/ranges.js';
import { count } from '../../util/words.js';
import { unusedTensors } from '../tensors/rules.js';
import { CONVERTER, convertCheck } from './facts.js';

function adviceFor(names: readonly string[], savedOtherwise: readonly string[]): string {
  if (names.some((name) => savedOtherwise.includes(withoutBlockNumbers(name).replaceAll('language_model.', '')))) {
    const isFused = savedOtherwise.some((name) => /experts\.[a-z]/.test(name));
    return `load the model and save it with save_pretrained(save_original_format=${isFused ? 'True' : 'False'})`;
  }
  return names.some((name) => /scale|qweight|absmax|SCB|zero_point/.test(name))
    ? 'convert the unquantized model, and quantize that with llama-quantize'
    : 'save the model without these tensors, or under the names that transformers gives them';
}

const LAYER = /(?:^|\.)(?:layers|h|blocks)\.(\d+)\./;

/** The number of the first layer that the converter has no names for. */
function endOfLayers(model: Converted): number {
  const depth = asCount(model.value('num_hidden_layers'));
  // Such layers may count as blocks in a class for which that was not learnt.
  const mayCountMore = !model.facts.mtp && mtpCount(model.config);
  return depth && model.isOfType && model.facts.refusesLaterLayers && !mayCountMore
    ? depth + mtpLayersOf(model)
    : Infinity;
}

export const namesInConverter = defineCheck({
  ...convertCheck,
  rule: unusedTensors,
  what: 'the names of the tensors for llama.cpp',
  needs: { converted, tensorFates, tensors },
  *run({ converted, tensorFates, tensors }) {
    const [all, end] = [[...tensors.byName.keys()], endOfLayers(converted)];
    const names = all.filter((name) => tensorFates(name) === 'refused');
    if (names.length) {
      yield {
        subject: 'converter names',
        stage: 'shapes',
        message: `${CONVERTER} cannot map ${nameList(names, 2)}`,
        help: adviceFor(names, converted.facts.refuses ?? []),
        tensors: names,
      };
    }
    const later = all.filter((name) => Number(LAYER.exec(name)?.[1]) >= end && tensorFates(name) === 'mapped');
    if (!later.length) return;
    yield {
      subject: 'converter layers',
      stage: 'names',
      message: `the config counts ${count(end, 'layer')}, and ${CONVERTER} cannot map ${nameList(later, 2)}`,
      help: 'correct the number of layers in the config, or remove the tensors',
      tensors: later,
      explains: [{ about: 'unexpected', tensors: later.flatMap((name) => /^.*?\.\d+(?=\.)/.exec(name) ?? []) }],
    };
  },
});
