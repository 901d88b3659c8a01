import { inputsOf } from '../../data/libraries.js';
import { defineCheck, fails } from '../../engine/check.js';
import { builtInConfig } from '../../facts/model-config.js';
import { processor } from '../../facts/processor.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { architectureOf, type Config } from '../../formats/config.js';
import { restoreAdvice } from '../advice.js';
import { isMainOfTransformers } from '../config/accepted.js';
import { invalidProcessor } from './rules.js';

/** Unlike a model with a language model inside, it is of no use for text alone. */
const isSpeechRecogniser = (config: Config): boolean =>
  /^(Whisper|Moonshine|Speech2Text)ForConditionalGeneration$|ForCTC$/.test(architectureOf(config) ?? '');

export const processorSettings = defineCheck({
  rule: invalidProcessor,
  what: 'the processor',
  impacts: [fails('transformers')],
  appliesTo: isMainOfTransformers,
  // Most models have no processor, so an unread config is no skip here.
  optional: { config: builtInConfig, processor, tokenizer },
  *run({ checkpoint, config, processor, tokenizer }) {
    const { image, audio } = inputsOf(config?.value.model_type) ?? {};
    if (!config || !(image || audio) || processor?.main?.value.auto_map) return;
    const lacksSettings = processor
      ? processor.main && processor.files.length === 1 && !processor.image && !processor.audio && !processor.video
      : tokenizer && isSpeechRecogniser(config);
    if (!lacksSettings) return;
    const absence = `there is no preprocessor_config.json${processor ? ', and processor_config.json has none nested' : ''}`;
    if (checkpoint.require === 'index') return yield { unread: absence };
    yield {
      subject: 'absent',
      message: `${absence}, so the processor has no ${image ? 'image' : 'audio'} settings and fails to load`,
      help: restoreAdvice('preprocessor_config.json'),
      at: processor?.main && { file: processor.main.file.path },
      lacks: ['preprocessor_config.json'],
      explains: processor ? [] : [{ about: 'preprocessor' }],
    };
  },
});
