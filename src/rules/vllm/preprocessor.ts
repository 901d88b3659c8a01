import { inputsOf } from '../../data/libraries.js';
import { breaksSomeUses, defineCheck, type Outcome } from '../../engine/check.js';
import { served } from '../../expect/vllm/served.js';
import { modelConfig } from '../../facts/model-config.js';
import { processor } from '../../facts/processor.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { isUnread } from '../../facts/unread.js';
import { hasRemoteCode } from '../../formats/config.js';
import { inEachRelease } from '../each-release.js';
import { invalidProcessor } from '../processor/rules.js';
import { readsCheckpoint, vllmCheck } from './facts.js';

const NO_TOKENIZER = 'vllm tokenizer';

/** Where every release of vLLM wants a tokenizer, one warning serves for transformers too, and missing-preprocessor folds into it. */
function* withTransformers(outcomes: Iterable<Outcome>): Iterable<Outcome> {
  for (const outcome of outcomes) {
    const impacts = !isUnread(outcome) && outcome.subject === NO_TOKENIZER ? (outcome.impacts ?? []) : [];
    const isInAll = impacts.some(({ since, before }) => !since && !before);
    yield isInAll ? { ...outcome, impacts: [...impacts, breaksSomeUses('transformers')] } : outcome;
  }
}

export const preprocessorInVllm = defineCheck({
  ...vllmCheck,
  rule: invalidProcessor,
  what: 'the tokenizer and processor that vLLM needs',
  needs: { readsCheckpoint, config: modelConfig, served },
  optional: { processor, tokenizer },
  run: ({ checkpoint, config, served, processor, tokenizer }) =>
    withTransformers(
      inEachRelease('vllm', served, function* ({ architecture, vllmClass, route }) {
        const { image, audio, text } = inputsOf(config.value.model_type) ?? {};
        // Some models with their own code keep those settings in the config.
        const lacksProcessor = vllmClass?.multimodal && !processor && !hasRemoteCode(config);
        if (route !== 'native' || (tokenizer && !lacksProcessor)) return;
        if (checkpoint.require === 'index') return yield { unread: 'there are no such files' };
        const common = { at: { file: config.path }, explains: [{ about: 'preprocessor' }] } as const;
        if (!lacksProcessor) {
          return yield {
            ...common,
            subject: NO_TOKENIZER,
            effect: 'some-uses',
            message: 'there are no tokenizer files',
            does: 'cannot serve the folder alone',
            help: 'copy them from the source model, or serve with --tokenizer and the name of that model',
            lacks: ['tokenizer_config.json'],
          };
        }
        const isTextOnly = text && !image && !audio;
        yield {
          ...common,
          subject: 'vllm processor',
          unproven: !vllmClass.learnt,
          message: `there is no preprocessor_config.json, which ${architecture} of vLLM needs even to serve text`,
          does: 'does not start',
          help: isTextOnly
            ? `the config is a text model's, so name that model's class in architectures`
            : 'call processor.save_pretrained() on this folder, or copy the files from the source model',
          lacks: isTextOnly ? [] : ['preprocessor_config.json'],
          explains: [
            { about: 'preprocessor' },
            ...(isTextOnly ? [{ about: 'unexpected' } as const, { about: 'missing' } as const] : []),
          ],
        };
      }),
    ),
});
