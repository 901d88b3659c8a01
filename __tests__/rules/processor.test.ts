import { describe, expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { chatModel, withFields } from '../support/chat.js';
import { remove, saved, scratch, write } from '../support/files.js';
import { findings } from '../support/run.js';

const [MAIN, IMAGE] = ['processor_config.json', 'preprocessor_config.json'];
const CROP = { do_center_crop: true, crop_size: { height: 8, width: 8 } };

/** The tensors are a Llama's whatever the config says, so only these rules are heard. */
const said = async (folder) =>
  (await findings(folder))
    .filter(({ rule }) => /processor/.test(rule))
    .map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);

function llava() {
  const folder = write(chatModel({ vocab_size: 7 }, { spare: ['<image>'] }), 'config.json', {
    architectures: ['LlavaForConditionalGeneration'],
    model_type: 'llava',
    image_token_index: 6,
    vision_config: { model_type: 'clip_vision_model', image_size: 8, patch_size: 4 },
  });
  return write(write(folder, MAIN, { processor_class: 'LlavaProcessor', patch_size: 4 }), IMAGE, CROP);
}

const retyped = (type, fields) => withFields(remove(llava(), MAIN), 'config.json', { model_type: type, ...fields });

const whisper = () =>
  write(
    chatModel({ architectures: ['WhisperForConditionalGeneration'], model_type: 'whisper', num_mel_bins: 80 }),
    IMAGE,
    { feature_size: 80 },
  );

describe('invalid-processor', () => {
  test.each([
    ['LLaVA', llava],
    ['nested settings, which win', () => write(withFields(llava(), MAIN, { image_processor: CROP }), IMAGE, '{')],
    [
      'Pixtral under the type of LLaVA',
      () => write(remove(llava(), MAIN), IMAGE, { processor_class: 'PixtralProcessor' }),
    ],
    ['Whisper', whisper],
    [
      'an image model saved with a feature extractor',
      () => withFields(llava(), IMAGE, { feature_extractor_type: 'CLIPFeatureExtractor' }),
    ],
    [
      'the classes of a type that transformers lacks',
      () => write(retyped('multi_modality'), IMAGE, { image_processor_type: 'VLMImageProcessor' }),
    ],
    [
      'a model with its own code and no processor',
      () => remove(retyped('llava', { auto_map: { AutoModel: 'a/b--c.D' } }), IMAGE),
    ],
    [
      'Idefics3, which does not ask the tokenizer for its image token',
      () =>
        withFields(
          write(retyped('idefics3'), MAIN, { processor_class: 'Idefics3Processor' }),
          'tokenizer_config.json',
          { image_token: 'a' },
        ),
    ],
  ])('%s is clean', async (_, make) => {
    expect(await said(make())).toEqual([]);
  });

  test.each([
    ['error', 'is cut short', () => write(llava(), IMAGE, '{')],
    ['error', 'no image settings', () => remove(llava(), IMAGE)],
    ['error', 'no audio settings', () => remove(whisper(), IMAGE)],
    ['error', 'there is no processor_config.json', () => remove(llava(), MAIN)],
    ['error', 'patch_size is 2', () => withFields(llava(), MAIN, { patch_size: 2 })],
    ['error', 'images of 16 × 16', () => withFields(llava(), IMAGE, { crop_size: 16 })],
    ['error', 'image_token_index is 4', () => withFields(llava(), 'config.json', { image_token_index: 4 })],
    ['error', 'feature_size is 128', () => write(whisper(), IMAGE, { feature_size: 128 })],
    [
      'error',
      'a class "Qwen2_5_VLImageProcessor"',
      () => withFields(llava(), IMAGE, { image_processor_type: 'Qwen2_5_VLImageProcessor' }),
    ],
    [
      'error',
      'CLIPFeatureExtractor was withdrawn',
      () => withFields(llava(), IMAGE, { image_processor_type: 'CLIPFeatureExtractor' }),
    ],
    ['error', 'gives the bare tokenizer', () => withFields(llava(), MAIN, { processor_class: 'LavaProcessor' })],
    [
      'warning',
      'a class "OtherPackageProcessor"',
      () => withFields(llava(), MAIN, { processor_class: 'OtherPackageProcessor' }),
    ],
    ['error', 'is no token of the tokenizer', () => withFields(llava(), MAIN, { image_token: '<img>' })],
    [
      'error',
      "needs the tower's patch size",
      () => withFields(remove(llava(), MAIN), 'config.json', { vision_config: {} }),
    ],
    [
      'error',
      'merge_size is 1',
      () => write(retyped('qwen2_vl', { vision_config: { spatial_merge_size: 2 } }), IMAGE, { merge_size: 1 }),
    ],
    [
      'error',
      'image_seq_length is 16',
      () => write(retyped('gemma3', { mm_tokens_per_image: 4 }), MAIN, { image_seq_length: 16 }),
    ],
  ])('%s: %s', async (severity, text, make) => {
    expect(await said(make())).toEqual([expect.stringMatching(`^${severity} invalid-processor: .*${text}`)]);
  });
});

describe('missing-preprocessor', () => {
  const bare = () => saved(llama(), { tokenizer: false });

  test('a model with no tokenizer, or no processor, is warned of', async () => {
    expect(await said(bare())).toEqual([
      expect.stringMatching('^warning missing-preprocessor: there are no tokenizer files'),
    ]);
    expect(await said(remove(llava(), MAIN, IMAGE))).toEqual([expect.stringMatching('there are no processor files')]);
  });

  test('under --require index it is a skip', async () => {
    const [{ findings: none, skipped }] = (await lint({ cwd: bare(), require: 'index' })).checkpoints;
    expect(none).toEqual([]);
    expect(skipped.map(({ rule }) => rule)).toContain('missing-preprocessor');
  });

  test.each([
    ['text_encoder', 'model_index.json'],
    ['checkpoint-500', 'README.md'],
  ])('%s takes its tokenizer from elsewhere', async (part, neighbour) => {
    const folder = write(write(scratch(), neighbour, {}), `${part}/a`, '');
    writeCheckpoint(`${folder}/${part}`, llama(), { tokenizer: false });
    expect(await said(folder)).toEqual([]);
  });
});
