import { gguf, ggufTemplate } from '../../expect/gguf/facts.js';
import { legacyCheck } from '../legacy.js';
import { CONVERT, keyProblems, unknownKind } from './key-problems.js';
import { invalidGguf } from './rules.js';
import { splitProblem } from './split-problems.js';
import { tokenProblems } from './token-problems.js';

export const invalidGgufCheck = legacyCheck({
  rule: invalidGguf,
  needs: ['files', 'headers'],
  asks: { gguf, template: ggufTemplate },
  appliesTo: ({ format }) => format === 'gguf',
  *check({ files, tensors, gguf, template }) {
    const ofSplits = splitProblem(files.shards, tensors);
    if (ofSplits) yield { ...ofSplits, subject: 'splits', explains: [{ about: 'missing' }] };
    if (!gguf) return;
    const { model, isKnown } = gguf;
    if (!model.isLanguageModel) yield { unread: 'keys: these are not the keys of a language model' };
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
