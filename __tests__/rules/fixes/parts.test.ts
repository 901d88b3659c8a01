import { llama } from '../../../scripts/checkpoints.js';
import { chatFiles } from '../../../scripts/tokenizers.js';
import { diffusersFields } from '../../../src/rules/config/diffusers.js';
import { defaultPrompt } from '../../../src/rules/pipeline/default-prompt.js';
import { embedderWidths } from '../../../src/rules/pipeline/embedder-widths.js';
import { maxSeqLength } from '../../../src/rules/pipeline/max-seq-length.js';
import { modelIndex } from '../../../src/rules/pipeline/model-index.js';
import { moduleSettings } from '../../../src/rules/pipeline/module-settings.js';
import { moduleTypes } from '../../../src/rules/pipeline/module-types.js';
import { parts } from '../../../src/rules/pipeline/parts.js';
import { promptLength } from '../../../src/rules/pipeline/prompt-length.js';
import { processorClass } from '../../../src/rules/processor/class.js';
import { processorFit } from '../../../src/rules/processor/fit.js';
import { repeatedSettings } from '../../../src/rules/processor/repeated-settings.js';
import { checkpointFiles, edit, safetensors } from '../../support/checks.js';
import { testFixes, WARNING } from '../../support/fixes.js';
import { llava } from '../../support/models.js';

const [POOLING, DENSE, PROMPTS] = ['1_Pooling/config.json', '2_Dense/config.json', 'config_sentence_transformers.json'];
const OWN = 'sentence_transformers.models';
const embedder = {
  ...checkpointFiles(llama()),
  'modules.json': ['Transformer', 'Pooling', 'Dense'].map((name, idx) => ({
    name: `${idx}`,
    path: idx ? `${idx}_${name}` : '',
    type: `${OWN}.${name}`,
  })),
  [PROMPTS]: { prompts: { search: 'a ' } },
  [POOLING]: { embedding_dimension: 64, pooling_mode: 'mean' },
  [DENSE]: { in_features: 64, out_features: 16, bias: false },
  '2_Dense/model.safetensors': safetensors({ 'linear.weight': ['F32', [16, 64]] }),
};

// biome-ignore format: a table
testFixes(embedderWidths, embedder, DENSE, [
  ['the pooling width', [edit.set(POOLING, 'embedding_dimension', 32)], '1_Pooling width', 'unsafe', undefined, { ...WARNING, fixed: { [POOLING]: { embedding_dimension: 64 } } }],
  ['the outputs', { out_features: 8 }, '2_Dense weights', 'unsafe', { in_features: 64, out_features: 16 }],
  ['a stored bias', [edit.write('2_Dense/model.safetensors', safetensors({ 'linear.weight': ['F32', [16, 64]], 'linear.bias': ['F32', [16]] }))], '2_Dense bias', 'unsafe', { bias: true }],
  ['a lost bias', { bias: true }, '2_Dense bias', false],
]);

// biome-ignore format: a table
testFixes(moduleSettings, embedder, POOLING, [
  ['a mode', { pooling_mode: 'Mean' }, '1_Pooling pooling_mode', 'safe', { pooling_mode: 'mean' }],
  ['a key', { include_promt: false }, '1_Pooling keys', 'unsafe', { include_prompt: false }],
]);

// biome-ignore format: a table
testFixes(moduleTypes, embedder, 'modules.json', [
  ['a typo', [edit.set('modules.json', [1, 'type'], `${OWN}.Poling`)], `type ${OWN}.Poling`, 'unsafe', /models\.Pooling"/],
]);

// biome-ignore format: a table
testFixes(defaultPrompt, embedder, PROMPTS, [
  ['capitals', { default_prompt_name: 'Search' }, 'default_prompt_name', 'safe', { default_prompt_name: 'search' }],
  ['a lost prompt', { default_prompt_name: 'passage' }, 'default_prompt_name', false],
]);

const SETTINGS = 'sentence_bert_config.json';
const bert = { ...embedder, 'config.json': { model_type: 'bert', max_position_embeddings: 512 }, [SETTINGS]: {} };

testFixes(maxSeqLength, bert, SETTINGS, [
  ['too long', { max_seq_length: 1024 }, 'max_seq_length', 'unsafe', { max_seq_length: 512 }, WARNING],
]);

const INDEX = 'model_index.json';
const [UNET, SCHEDULER] = [
  ['diffusers', 'UNet2DModel'],
  ['diffusers', 'DDPMScheduler'],
];
const pipeline = {
  [INDEX]: { _class_name: 'DDPMPipeline', unet: UNET, scheduler: SCHEDULER },
  'scheduler/scheduler_config.json': { _class_name: 'DDPMScheduler' },
  'unet/config.json': { _class_name: 'UNet2DModel' },
  'unet/diffusion_pytorch_model.safetensors': safetensors({ 'conv_in.weight': ['F32', [4]] }),
};

// biome-ignore format: a table
testFixes(modelIndex, pipeline, INDEX, [
  ['the class', { _class_name: 'DdpmPipeline' }, '_class_name', 'safe', { _class_name: 'DDPMPipeline' }],
  ['the class of a part', { unet: ['diffusers', 'Unet2DModel'] }, 'unet class', 'safe', { unet: UNET }],
  ['a part with no entry', { scheduler: undefined }, 'unnamed', 'safe', { scheduler: SCHEDULER }],
]);

// biome-ignore format: a table
testFixes(parts, pipeline, INDEX, [
  ['the class that a part was saved as', { unet: ['diffusers', 'AutoencoderKL'] }, 'unet', 'unsafe', { unet: UNET }],
]);

testFixes(diffusersFields, pipeline, 'unet/config.json', [
  ['a number in quotes', { in_channels: '3' }, 'in_channels', 'safe', { in_channels: 3 }, WARNING],
]);

const LENGTH = 'tokenizer/tokenizer_config.json';
const prompted = {
  [INDEX]: {
    _class_name: 'StableDiffusionPipeline',
    tokenizer: ['transformers', 'CLIPTokenizer'],
    text_encoder: ['transformers', 'CLIPTextModel'],
  },
  'text_encoder/config.json': { model_type: 'clip_text_model', max_position_embeddings: 77 },
  'tokenizer/tokenizer.json': chatFiles()['tokenizer.json'],
  [LENGTH]: { model_max_length: 77 },
};

testFixes(promptLength, prompted, LENGTH, [
  ['too long', { model_max_length: 99 }, 'tokenizer length', 'unsafe', { model_max_length: 77 }],
]);

const [MAIN, IMAGE] = ['processor_config.json', 'preprocessor_config.json'];
const COUNTING = { patch_size: 2, num_additional_image_tokens: 1, vision_feature_select_strategy: 'default' };
const sized = (side) => ({ crop_size: { height: side, width: side }, size: { shortest_edge: side } });
const multimodal = { ...checkpointFiles(llava()), [MAIN]: COUNTING, [IMAGE]: { do_center_crop: true, ...sized(4) } };

// biome-ignore format: a table
testFixes(processorFit, multimodal, MAIN, [
  ['the patches', { patch_size: 14 }, 'patch size', 'unsafe', COUNTING],
  ['no file', [edit.remove(MAIN)], 'patch size', 'unsafe', COUNTING],
  ['no file, for a release that refuses one', [edit.remove(MAIN)], 'patch size', false, undefined, { target: 'transformers@4.40+', help: '4.42 cannot load the processor' }],
  ['the class token', { num_additional_image_tokens: 0 }, 'image tokens', 'unsafe', COUNTING],
  ['the images', [edit.write(IMAGE, { do_center_crop: true, ...sized(8) })], 'image size', 'unsafe', undefined, { fixed: { [IMAGE]: sized(4) } }],
]);

const ofType = (fields) => ({ ...multimodal, 'config.json': { ...multimodal['config.json'], ...fields } });
const marked = { ...ofType({ image_token_index: 6 }), ...chatFiles({ spare: ['<image>'] }) };
const whisper = { ...ofType({ model_type: 'whisper', num_mel_bins: 80 }), [IMAGE]: { feature_size: 80 }, [MAIN]: {} };

// biome-ignore format: a table
testFixes(processorFit, marked, 'config.json', [
  ['the image token', { image_token_index: 2 }, 'image token', 'unsafe', { image_token_index: 6 }],
  ['a saved length', [edit.set('tokenizer.json', 'truncation', { direction: 'Right', max_length: 8, strategy: 'LongestFirst', stride: 0 })], 'truncation', 'unsafe', undefined, { ...WARNING, fixed: { 'tokenizer.json': { truncation: null } } }],
  ['the mel bins', [edit.set(IMAGE, 'feature_size', 128)], 'mel bins', 'unsafe', undefined, { from: whisper, fixed: { [IMAGE]: { feature_size: 80 } } }],
]);

// biome-ignore format: a table
testFixes(processorClass, multimodal, IMAGE, [
  ['a typo', { image_processor_type: 'CLIPImageProcesor' }, 'image_processor_type', 'unsafe', { image_processor_type: 'CLIPImageProcessor' }],
]);

testFixes(repeatedSettings, ofType({ model_type: 'gemma3', mm_tokens_per_image: 4 }), MAIN, [
  ['the tokens of an image', { image_seq_length: 8 }, 'repeated settings', 'unsafe', { image_seq_length: 4 }],
]);
