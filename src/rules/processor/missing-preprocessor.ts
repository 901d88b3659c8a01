import { inputsOf } from '../../data/libraries.js';
import { breaksSomeUses, defineCheck } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { generation } from '../../facts/generation.js';
import { modelConfig } from '../../facts/model-config.js';
import { processor } from '../../facts/processor.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { isTrainerSave, trainingState } from '../../facts/training-state.js';
import { hasRemoteCode } from '../../formats/config.js';
import { isMainOfTransformers } from '../config/accepted.js';
import { missingPreprocessor } from './rules.js';

/** A part of a pipeline and a trainer's snapshot take their tokenizer from elsewhere. */
const isPart: Fact<boolean> = async ({ folder, facts, ask }) => {
  if ((await ask(isTrainerSave)) || (await ask(trainingState))?.isForResuming) return true;
  return !(await ask(tokenizer)) && (facts.isPart || folder.folders.includes('tokenizer'));
};

export const preprocessorExists = defineCheck({
  rule: missingPreprocessor,
  what: 'whether there is a tokenizer or processor',
  impacts: [breaksSomeUses('transformers')],
  appliesTo: (checkpoint) => isMainOfTransformers(checkpoint) && checkpoint.format !== 'none',
  needs: { config: modelConfig, isPart },
  optional: { tokenizer, processor, generation },
  *run({ checkpoint, config, tokenizer, processor, generation, isPart }) {
    if (isPart) return;
    const { text = generation?.isCausal, image, audio } = inputsOf(config.value.model_type) ?? {};
    // An encoder of images or sound needs its type's tokenizer only under a head that writes text.
    const lacksTokenizer = text && !tokenizer && (!(image || audio) || generation);
    // A model's own code often prepares images and sound itself.
    const lacksProcessor = (image || audio) && !processor && !hasRemoteCode(config);
    const absent = [lacksTokenizer && 'tokenizer', lacksProcessor && 'processor'].filter(Boolean).join(' or ');
    if (!absent) return;
    if (checkpoint.require === 'index') return yield { what: `the ${absent}`, unread: 'there are no such files' };
    const medium = lacksTokenizer ? 'text' : image ? 'images' : 'sound';
    yield {
      subject: 'absent',
      message: `there are no ${absent} files, so the folder alone cannot turn ${medium} into the model's input`,
      help: `call ${lacksProcessor ? 'processor' : 'tokenizer'}.save_pretrained() on this folder, or copy the files from the source model`,
      at: { file: config.path },
      lacks: [lacksTokenizer ? 'tokenizer_config.json' : 'preprocessor_config.json'],
    };
  },
});
