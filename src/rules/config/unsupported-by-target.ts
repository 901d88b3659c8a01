import { typeIn4 } from '../../data/libraries.js';
import { defineRule, type Problem, valueAt } from '../../engine/check.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { processor } from '../../facts/processor.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { architectureOf, hasRemoteCode } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { tensorNames } from '../../tensors/parameters.js';
import { quoted } from '../../util/words.js';
import { processorProblems, tokenizerProblems } from '../tokenizer/older-settings.js';
import { configProblems, unknownSection } from './older-fields.js';

const folderNames: Fact<readonly string[]> = ({ folder }) => folder.names;

function* nameProblems(config: Config, { series }: Tensors): Iterable<Problem> {
  const { foreign = [], prefix } = typeIn4(config.value.model_type) ?? {};
  const isForeign = (name: string): boolean => foreign.some((mark) => name === mark || name === `${prefix}.${mark}`);
  const tensors = series
    .filter(({ template }) => isForeign(template))
    .flatMap(({ parameters }) => tensorNames(parameters));
  if (!tensors.length) return;
  yield {
    subject: 'names',
    message: `the tensors are laid out as only transformers 5 names them, as ${tensors[0]} shows, so 4.57 leaves those modules random`,
    help: 'save with save_original_format=True, the default; where that keeps these names, export with transformers 4',
    tensors,
  };
}

export const unsupportedByTarget = defineRule({
  id: 'unsupported-by-target',
  severity: 'error',
  needs: [],
  asks: { tokenizer, processor, folderNames },
  appliesTo: ({ target, format }) => target === 'transformers@4' && format !== 'gguf',
  docs: {
    summary: 'Under `--target transformers@4`, the folder has something that only transformers 5 reads.',
    why: 'transformers 5 saves some things in forms that 4.57 refuses, and others in forms that it silently passes over.',
    reports: [
      'A model type, or a tokenizer or processor class, that 4.57 lacks.',
      'Config fields that it misreads: `rope_parameters`, a top-level `tie_word_embeddings`, renamed fields and layer types, infinity as an object.',
      'Tokenizer settings: `extra_special_tokens` as a list, and a bos or eos token that only `tokenizer.json` adds or leaves out.',
      'Tensor names that only 5 loads, such as fused experts.',
    ],
    allows: ["`rope_parameters` that equal 4.57's defaults, or with the older fields beside them."],
  },
  *check({ checkpoint, config, tensors, tokenizer, processor, folderNames }) {
    const model = config && !hasRemoteCode(config) && checkpoint.loader !== 'diffusers' ? config : undefined;
    const unknown = model && unknownSection({ key: [], value: model.value });
    if (model && tensors && !unknown) yield* nameProblems(model, tensors);
    if (!checkpoint.isMain) return;
    if (model && unknown) {
      yield {
        subject: 'model_type',
        message: `transformers 4.57 has no model type ${quoted(unknown.value.model_type)}, and fails`,
        help: 'require transformers 5, or publish the code with an auto_map',
        at: valueAt(model, ...unknown.key, 'model_type'),
        explains: [{ about: 'target' }],
      };
    } else if (model) {
      const canHaveHead = tensors && /Generation|CausalLM/.test(architectureOf(model) ?? '');
      const hasHead = canHaveHead
        ? tensors.series.some(({ template }) => /(^|\.)lm_head\.weight$/.test(template))
        : undefined;
      yield* configProblems(model, hasHead);
    }
    const ofPreprocessors = [
      ...(tokenizer ? tokenizerProblems(tokenizer, folderNames) : []),
      ...(processor ? processorProblems(processor) : []),
    ];
    for (const problem of ofPreprocessors) yield { ...problem, stage: 'values', about: 'target' };
  },
});
