import { typeDifferences } from '../../data/libraries.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { processor } from '../../facts/processor.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { architectureOf, hasRemoteCode } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { tensorNames } from '../../tensors/parameters.js';
import { quoted } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { processorProblems, tokenizerProblems } from '../tokenizer/older-settings.js';
import { configProblems, unknownSection } from './older-fields.js';
import { unsupportedByTarget } from './rules.js';

const folderNames: Fact<readonly string[]> = ({ folder }) => folder.names;

function* nameProblems(config: Config, { series }: Tensors): Iterable<Problem> {
  const { foreign = [], prefix } = typeDifferences(config.value.model_type)[0] ?? {};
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

export const unsupportedByTargetCheck = legacyCheck({
  rule: unsupportedByTarget,
  needs: [],
  asks: { tokenizer, processor, folderNames },
  appliesTo: ({ format }) => format !== 'gguf',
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
