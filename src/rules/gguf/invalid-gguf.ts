import { defineRule } from '../../engine/check.js';
import { gguf, ggufTemplate } from '../../expect/gguf/facts.js';
import { CONVERT, keyProblems, unknownKind } from './key-problems.js';
import { splitProblem } from './split-problems.js';
import { tokenProblems } from './token-problems.js';

export const invalidGguf = defineRule({
  id: 'invalid-gguf',
  severity: 'error',
  needs: ['files', 'headers'],
  asks: { gguf, template: ggufTemplate },
  appliesTo: ({ format }) => format === 'gguf',
  stage: 'index',
  docs: {
    summary: 'The keys or the splits of a GGUF model are not what llama.cpp needs.',
    why: 'A GGUF file carries its own config and tokenizer, and llama.cpp refuses the model for one wrong key.',
    reports: [
      'Splits that are swapped, renamed or from different runs.',
      'A key that is absent or of the wrong type; absent merges; a token that is listed twice; too few scores or token types.',
      'An end-of-text id beyond the tokens, for which llama.cpp takes some other token.',
      'As warnings: an unknown architecture or kind of tokenizer, since forks have more; other special ids beyond the tokens; a chat template that does not compile, or whose turns end with a token that stops nothing.',
    ],
    allows: [
      'Files that are no language model: `mmproj` projectors, adapters, importance matrices and image models. Only their structure is checked.',
      'A first split that holds only keys, and any prefix that all the splits share.',
    ],
  },
  *check({ files, tensors, gguf, template }) {
    const ofSplits = splitProblem(files.shards, tensors);
    if (ofSplits) yield { ...ofSplits, subject: 'splits', explains: [{ about: 'loss' }] };
    if (!gguf) return;
    const { model, isKnown } = gguf;
    if (!model.isLanguageModel) yield { skipped: 'keys: these are not the keys of a language model' };
    else if (!model.architecture)
      yield {
        subject: 'architecture',
        message: 'the header has no general.architecture, so llama.cpp refuses the model',
        help: CONVERT,
      };
    else if (!isKnown) yield unknownKind('architecture', model.architecture);
    else {
      yield* keyProblems(gguf);
      yield* tokenProblems(model, template);
    }
  },
});
