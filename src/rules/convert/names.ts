import { defineCheck } from '../../engine/check.js';
import { converted } from '../../expect/convert/converted.js';
import { spellingOf, tensorFates } from '../../expect/convert/names.js';
import { tensors } from '../../facts/basic.js';
import { nameList } from '../../util/ranges.js';
import { unusedTensors } from '../tensors/rules.js';
import { CONVERTER, convertCheck } from './facts.js';

function adviceFor(names: readonly string[], savedOtherwise: readonly string[]): string {
  if (names.some((name) => savedOtherwise.includes(spellingOf(name).replaceAll('language_model.', '')))) {
    const isFused = savedOtherwise.some((name) => /experts\.[a-z]/.test(name));
    return `load the model and save it with save_pretrained(save_original_format=${isFused ? 'True' : 'False'})`;
  }
  return names.some((name) => /scale|qweight|absmax|SCB|zero_point/.test(name))
    ? 'convert the unquantized model, and quantize that with llama-quantize'
    : 'save the model without these tensors, or under the names that transformers gives them';
}

export const namesInConverter = defineCheck({
  ...convertCheck,
  rule: unusedTensors,
  what: 'the names of the tensors for llama.cpp',
  needs: { converted, tensorFates, tensors },
  *run({ converted, tensorFates, tensors }) {
    const names = [...tensors.byName.keys()].filter((name) => tensorFates(name) === 'refused');
    if (!names.length) return;
    yield {
      subject: 'converter names',
      stage: 'shapes',
      message: `${CONVERTER} cannot map ${nameList(names, 2)}`,
      help: adviceFor(names, converted.facts.refuses ?? []),
      tensors: names,
    };
  },
});
