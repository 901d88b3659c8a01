import { inputsOf } from '../../data/libraries.js';
import { defineRule, oncePerFolder } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { generation } from '../../facts/generation.js';
import { processor } from '../../facts/processor.js';
import { MODEL_INDEX, TRAINER_SAVE } from '../../facts/roles.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { nameOf } from '../../util/paths.js';

/** A part of a pipeline and a trainer's snapshot take their tokenizer from elsewhere. */
const isPart: Fact<boolean> = async ({ folder, ask }) => {
  if (await ask(tokenizer)) return false;
  if (TRAINER_SAVE.test(nameOf(folder.path))) return true;
  if (folder.folders.includes('tokenizer')) return true;
  const { names, folders } = await folder.at('..');
  return names.includes(MODEL_INDEX) || (folders.includes('scheduler') && folders.includes('vae'));
};

export const missingPreprocessor = defineRule({
  id: 'missing-preprocessor',
  severity: 'warning',
  needs: [],
  asks: { tokenizer, processor, generation, isPart },
  appliesTo: (checkpoint) =>
    oncePerFolder(checkpoint) && checkpoint.loader === 'transformers' && checkpoint.format !== 'none',
  stage: 'values',
  about: 'preprocessor',
  docs: {
    summary: 'A transformers model has no tokenizer or processor files at all.',
    why: '`model.save_pretrained` writes neither, and without them `pipeline` and the servers cannot use the folder.',
    reports: ['No tokenizer for a model that takes text.', 'No processor for a model that takes images or sound.'],
    allows: [
      "An adapter, a diffusers model, a part of a pipeline, and a trainer's `checkpoint-N` folder.",
      'A model whose type shows no need of either. Under `--require index` it is a skip.',
    ],
  },
  *check({ checkpoint, config, tokenizer, processor, generation, isPart }) {
    if (!config || isPart) return;
    const { text = generation?.isCausal, image, audio } = inputsOf(config.value.model_type) ?? {};
    // An encoder of images or sound needs its type's tokenizer only under a head that writes text.
    const lacksTokenizer = text && !tokenizer && (!(image || audio) || generation);
    const lacksProcessor = (image || audio) && !processor;
    const absent = [lacksTokenizer && 'tokenizer', lacksProcessor && 'processor'].filter(Boolean).join(' or ');
    if (!absent) return;
    if (checkpoint.require === 'index') yield { skipped: `the ${absent}: there are no such files` };
    else {
      const medium = lacksTokenizer ? 'text' : image ? 'images' : 'sound';
      yield {
        subject: 'absent',
        message: `there are no ${absent} files, so the folder alone cannot turn ${medium} into the model's input`,
        help: `call ${lacksProcessor ? 'processor' : 'tokenizer'}.save_pretrained() on this folder, or copy the files from the source model`,
        at: { file: config.path },
        lacks: [lacksTokenizer ? 'tokenizer_config.json' : 'preprocessor_config.json'],
      };
    }
  },
});
