import { llama } from '../../../scripts/checkpoints.js';
import { defaultPrompt } from '../../../src/rules/pipeline/default-prompt.js';
import { embedderWidths } from '../../../src/rules/pipeline/embedder-widths.js';
import { modelIndex } from '../../../src/rules/pipeline/model-index.js';
import { moduleSettings } from '../../../src/rules/pipeline/module-settings.js';
import { moduleTypes } from '../../../src/rules/pipeline/module-types.js';
import { processorFit } from '../../../src/rules/processor/fit.js';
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
