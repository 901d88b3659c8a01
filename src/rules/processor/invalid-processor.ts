import { inputsOf, isKnownClass } from '../../data/libraries.js';
import { type Outcome, oncePerFolder } from '../../engine/check.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import type { Checkpoint, Config } from '../../facts/checkpoint.js';
import { type Processor, processor } from '../../facts/processor.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { architectureOf, hasRemoteCode } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { legacyCheck } from '../legacy.js';
import { jsonOutcomes } from '../small-files.js';
import { fitProblems } from './fit.js';
import { invalidProcessor } from './rules.js';

function absentSettings(medium: string, { require }: Checkpoint, processor?: Processor): Outcome {
  const absence = `there is no preprocessor_config.json${processor ? ', and processor_config.json has none nested' : ''}`;
  if (require === 'index') return { unread: `the processor: ${absence}` };
  return {
    subject: 'absent',
    message: `${absence}, so the processor has no ${medium} settings and fails to load`,
    help: restoreAdvice('preprocessor_config.json'),
    at: processor?.main && { file: processor.main.file.path },
    lacks: ['preprocessor_config.json'],
    explains: processor ? [] : [{ about: 'preprocessor' }],
  };
}

function* unknownClasses({ main, image, audio }: Processor): Iterable<Problem> {
  for (const { file, key, value } of new Set([main, image, audio].filter((part) => part !== undefined))) {
    for (const field of value.auto_map || main?.value.auto_map
      ? []
      : ['image_processor_type', 'feature_extractor_type']) {
      const name = asString(value[field]);
      if (!name || isKnownClass(name)) continue;
      yield {
        subject: field,
        severity: 'warning',
        message: `there is no class ${quoted(name)} and no auto_map for it, so the processor fails to load, unless a newer transformers has it`,
        help: 'correct the name, or add auto_map and its code',
        at: valueAt(file, ...key, field),
      };
    }
  }
}

/** Unlike a model with a language model inside, it is of no use for text alone. */
const isSpeechRecogniser = (config: Config): boolean =>
  /^(Whisper|Moonshine|Speech2Text)ForConditionalGeneration$|ForCTC$/.test(architectureOf(config) ?? '');

export const invalidProcessorCheck = legacyCheck({
  rule: invalidProcessor,
  needs: [],
  asks: { processor, tokenizer },
  appliesTo: oncePerFolder,
  *check({ checkpoint, config, processor, tokenizer }) {
    for (const file of processor?.files ?? []) yield* jsonOutcomes(file, checkpoint, 'the processor');
    if (!config || hasRemoteCode(config) || processor?.main?.value.auto_map) return;
    const { image, audio } = inputsOf(config.value.model_type) ?? {};
    const lacksSettings = processor
      ? processor.main && processor.files.length === 1 && !processor.image && !processor.audio && !processor.video
      : tokenizer && isSpeechRecogniser(config);
    if ((image || audio) && lacksSettings && checkpoint.loader === 'transformers') {
      yield absentSettings(image ? 'image' : 'audio', checkpoint, processor);
    }
    if (processor) yield* [...unknownClasses(processor), ...fitProblems(processor, config, tokenizer)];
  },
});
