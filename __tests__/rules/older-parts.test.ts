import { describe, expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { modelIndex } from '../../src/rules/pipeline/model-index.js';
import { moduleFiles } from '../../src/rules/pipeline/module-files.js';
import { olderArguments, olderModelArguments } from '../../src/rules/pipeline/older-arguments.js';
import { olderClasses, olderModelClass } from '../../src/rules/pipeline/older-classes.js';
import { olderModules } from '../../src/rules/pipeline/older-modules.js';
import { olderPartTokenizers } from '../../src/rules/pipeline/older-tokenizers.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { editJson } from '../support/files.js';
import { embedder } from '../support/parts.js';

const [INDEX, CONFIG, SCHEDULER] = ['model_index.json', 'config.json', 'scheduler/scheduler_config.json'];
const setAll = (file, fields) => Object.entries(fields).map(([key, value]) => edit.set(file, key, value));
/** The same change, with the last release that minds it and the first that does not. */
const around = (loader, rows) => ({
  valid: rows.map(([, good, change]) => ({
    name: `${good} ${JSON.stringify(change)}`.slice(0, 150),
    target: `${loader}@${good}`,
    change,
  })),
  invalid: rows.map(([bad, , change, expected]) => ({ target: `${loader}@${bad}`, change, ...expected })),
});
const withValid = (cases, valid) => ({ ...cases, valid: [...cases.valid, ...valid] });

// The models have no true weights, which other rules mind.
const ALONE = { others: undefined };

describe('a model of diffusers', () => {
  const from = {
    [CONFIG]: {
      _class_name: 'FluxTransformer2DModel',
      _diffusers_version: '0.44.0',
      in_channels: 64,
      out_channels: null,
    },
    'diffusion_pytorch_model.safetensors': safetensors({ 'proj_out.weight': ['F32', [64, 8]] }),
  };
  const as = (_class_name, fields = {}) => [
    edit.write(CONFIG, { _class_name, _diffusers_version: '0.44.0', ...fields }),
  ];
  // biome-ignore format: a table
  testCheck(olderModelClass, { from, ...ALONE, ...withValid(around('diffusers', [
    ['0.32', '0.33', as('WanTransformer3DModel'), { subjects: ['_class_name'], message: 'no class WanTransformer3DModel, so diffusers 0.30 to 0.32 cannot', help: 'diffusers>=0.33' }],
    ['0.35', '0.36', [...as('Flux2Transformer2DModel'), edit.write('flux2.py', '')], { subjects: ['_class_name'], severity: 'warning' }],
  ]), [
    { name: 'a class that a pipeline had before it was exported', target: 'diffusers@0.42', change: as('LTX2Vocoder') },
    { name: 'a class of its own', target: 'diffusers@0.30', change: as('NovelModel') },
  ]) });
  // biome-ignore format: a table
  testCheck(olderModelArguments, { from, ...ALONE, target: 'diffusers@0.30', ...withValid(around('diffusers', [
    ['0.31', '0.32', [edit.set(CONFIG, 'out_channels', 16)], { subjects: ['out_channels'], message: /out_channels is 16.*0.30 to 0.31 ignores it and fails/ }],
    ['0.30', '0.31', as('SD3Transformer2DModel', { qk_norm: 'rms_norm', dual_attention_layers: [] }), { subjects: ['qk_norm'], message: 'computes something else' }],
    ['0.34', '0.35', as('AutoencoderKLWan', { is_residual: true, patch_size: 2 }), { subjects: ['is_residual'], message: /is_residual is true and patch_size is 2.*0.33 to 0.34/ }],
  ]), [
    { name: 'what the older release works out', change: [edit.set(CONFIG, 'out_channels', 64)] },
    { name: 'a value that is never read', change: setAll(CONFIG, { out_channels: 16, _use_default_values: ['out_channels'] }) },
    { name: 'a key that no release takes', change: [edit.set(CONFIG, 'novel', true)] },
  ]) });
});

describe('a pipeline', () => {
  const vocab = { a: 0, '<|startoftext|>': 1, '<|endoftext|>': 2 };
  const from = {
    [INDEX]: {
      _class_name: 'FluxPipeline',
      _diffusers_version: '0.44.0',
      scheduler: ['diffusers', 'FlowMatchEulerDiscreteScheduler'],
      tokenizer: ['transformers', 'CLIPTokenizer'],
      image_encoder: [null, null],
    },
    [SCHEDULER]: { _class_name: 'FlowMatchEulerDiscreteScheduler', use_beta_sigmas: false },
    'tokenizer/tokenizer_config.json': { model_max_length: 77 },
    'tokenizer/tokenizer.json': { version: '1.0', model: { type: 'BPE', vocab, merges: [] } },
    'tokenizer/vocab.json': vocab,
    'tokenizer/merges.txt': '#version: 0.2\n',
  };
  const scheduler = (name) => edit.set(INDEX, 'scheduler', ['diffusers', name]);
  const tokenizer = (name) => edit.set(INDEX, 'tokenizer', ['transformers', name]);
  const FUTURE = edit.set(INDEX, '_diffusers_version', '9.0.0');
  const DROPPED = [edit.set(INDEX, '_class_name', 'LuminaText2ImgPipeline')];
  const classes = around('diffusers', [
    [
      '0.32',
      '0.33',
      [edit.set(INDEX, '_class_name', 'WanPipeline')],
      { subjects: ['_class_name'], message: 'no class WanPipeline' },
    ],
    ['0.32', '0.33', [scheduler('SCMScheduler')], { subjects: ['scheduler class'] }],
  ]);
  testCheck(olderClasses, {
    from,
    ...ALONE,
    valid: [...classes.valid, { change: [FUTURE, scheduler('NovelScheduler')] }],
    invalid: [
      ...classes.invalid,
      { change: DROPPED, subjects: ['_class_name'], severity: 'warning', help: 'diffusers<0.41' },
      { target: 'diffusers@0.41', change: DROPPED, subjects: ['_class_name'] },
      { target: 'diffusers@0.40', change: [FUTURE, scheduler('NovelScheduler')], subjects: ['scheduler class'] },
      { target: 'transformers@4.57', change: [tokenizer('TokenizersBackend')], subjects: ['tokenizer class'] },
    ],
  });
  // biome-ignore format: a table
  testCheck(olderArguments, { from, ...ALONE, target: 'diffusers@0.30', ...withValid(around('diffusers', [
    ['0.30', '0.31', [scheduler('EulerDiscreteScheduler'), edit.set(SCHEDULER, 'use_beta_sigmas', true)], { subjects: ['scheduler use_beta_sigmas'], file: SCHEDULER }],
    ['0.34', '0.35', setAll(INDEX, { _class_name: 'WanPipeline', boundary_ratio: 0.875 }), { subjects: ['boundary_ratio'] }],
    ['0.31', '0.32', [edit.set(INDEX, 'image_encoder', ['transformers', 'CLIPVisionModel'])], { subjects: ['image_encoder'], severity: 'warning' }],
  ]), [
    { name: 'a setting of a feature that is off', change: [scheduler('UniPCMultistepScheduler'), edit.set(SCHEDULER, 'flow_shift', 3)] },
    { name: 'a setting of another scheduler', change: [scheduler('DDIMScheduler'), edit.set(SCHEDULER, 'use_beta_sigmas', true)] },
  ]) });
  const AS_5_SAVES = [edit.remove('tokenizer/vocab.json'), edit.remove('tokenizer/merges.txt')];
  const LIST = [edit.set('tokenizer/tokenizer_config.json', 'extra_special_tokens', ['a'])];
  // biome-ignore format: a table
  testCheck(olderPartTokenizers, { from, ...ALONE, target: 'transformers@4.57', ...withValid(around('transformers', [
    ['4.57', '5.0', AS_5_SAVES, { subjects: ['tokenizer vocabulary'], message: 'no vocab.json or merges.txt', fix: 'safe', fixed: { 'tokenizer/vocab.json': vocab, 'tokenizer/merges.txt': '#version: 0.2\n' } }],
    ['4.57', '5.0', [tokenizer('GemmaTokenizer')], { subjects: ['tokenizer vocabulary'], message: 'no tokenizer.model', fix: 'safe', fixed: { [INDEX]: { tokenizer: ['transformers', 'GemmaTokenizerFast'] } } }],
    ['4.47', '4.46', LIST, { subjects: ['tokenizer extra_special_tokens'], fix: 'safe' }],
  ]), [{ change: [...AS_5_SAVES, tokenizer('CLIPTokenizerFast')] }]) });

  describe('from a newer release', () => {
    const whole = {
      ...from,
      [INDEX]: {
        _class_name: 'DDPMPipeline',
        _diffusers_version: '9.0.0',
        unet: ['diffusers', 'UNet2DModel'],
        scheduler: ['diffusers', 'DDPMScheduler'],
      },
    };
    testCheck(modelIndex, {
      from: whole,
      ...ALONE,
      valid: [{ change: [scheduler('NovelScheduler')], skipped: 'NovelScheduler' }],
      invalid: [
        { change: [edit.unset(INDEX, 'unet')], subjects: ['unnamed'] },
        {
          change: [edit.unset(INDEX, 'unet'), edit.set(INDEX, 'denoiser', ['diffusers', 'UNet2DModel'])],
          subjects: ['unnamed'],
          severity: 'warning',
        },
        { change: [scheduler('DdpmScheduler')], subjects: ['scheduler class'] },
      ],
    });
  });
});

describe('an embedder', () => {
  const [MODULES, ROUTER, OLD] = ['modules.json', 'router_config.json', 'sentence_transformers.models'];
  const DENSE = safetensors({ 'linear.weight': ['F32', [16, 64]] });
  const from = {
    ...checkpointFiles(llama()),
    [MODULES]: ['Transformer', 'Pooling', 'Normalize'].map((name, idx) => ({
      idx,
      name,
      path: idx ? `${idx}_${name}` : '',
      type: `${OLD}.${name}`,
    })),
    '1_Pooling/config.json': { word_embedding_dimension: 64 },
  };
  const typed = (position, type) => edit.set(MODULES, [position, 'type'], type);
  const [POOLING, NORMALIZE] = ['sentence_transformer.modules.pooling.Pooling', 'base.modules.normalize.Normalize'].map(
    (path) => `sentence_transformers.${path}`,
  );
  const dense = [
    typed(2, `${OLD}.Dense`),
    edit.write('2_Normalize/config.json', { in_features: 64, out_features: 16, bias: false }),
    edit.write('2_Normalize/model.safetensors', DENSE),
  ];
  const router = (type) => [
    typed(1, `${OLD}.Router`),
    edit.write(`1_Pooling/${ROUTER}`, { types: { query: type }, structure: { query: ['query'] }, parameters: {} }),
    edit.write('1_Pooling/query/config.json', { word_embedding_dimension: 64 }),
  ];
  // biome-ignore format: a table
  testCheck(olderModules, { from, ...ALONE, target: 'sentence-transformers@2.7', ...withValid(around('sentence-transformers', [
    ['5.3', '5.4', [typed(1, POOLING), edit.write('1_Pooling/config.json', { embedding_dimension: 64 })], { subjects: [POOLING], message: '2.7 to 5.3 cannot', help: '>=5.4', fix: 'safe', fixed: { [MODULES]: /models\.Pooling"/, '1_Pooling/config.json': { word_embedding_dimension: 64, embedding_dimension: undefined } } }],
    ['5.3', '5.4', [typed(1, POOLING), edit.write('1_Pooling/config.json', { pooling_mode: ['max', 'cls'], embedding_dimension: 64 })], { subjects: [POOLING], fix: false }],
    ['5.3', '5.4', [edit.write('sentence_bert_config.json', { transformer_task: 'fill-mask' })], { subjects: [' transformer_task'], fix: false }],
    ['5.7', '6.0', [typed(2, NORMALIZE)], { subjects: [NORMALIZE], fix: 'safe' }],
    ['5.3', '5.4', [edit.write('1_Pooling/config.json', { embedding_dimension: 64 })], { subjects: ['1_Pooling embedding_dimension'], fix: 'safe' }],
    ['5.3', '5.4', [edit.write('sentence_bert_config.json', { transformer_task: 'feature-extraction' })], { subjects: [' transformer_task'], fix: 'safe' }],
    ['4.1', '5.0', router(`${OLD}.Pooling.Pooling`), { subjects: [`${OLD}.Router`], fix: false }],
    ['5.3', '5.4', router(POOLING), { subjects: [POOLING], file: `1_Pooling/${ROUTER}`, fix: 'safe' }],
    ['2.7', '3.0', dense, { subjects: ['2_Normalize weights'], message: 'safetensors' }],
  ]), [{ change: [typed(1, 'sentence_transformers.novel.Pooling')], skipped: 'no probed release has it' }]) });
  testCheck(moduleFiles, {
    from,
    ...ALONE,
    valid: [{ change: router(POOLING) }],
    invalid: [
      { change: [...router(POOLING), edit.remove('1_Pooling/query/config.json')], subjects: ['1_Pooling/query'] },
    ],
  });

  test('with no target, what the newest release saves loads', async () => {
    const cwd = editJson(embedder(), MODULES, (modules) => Object.assign(modules[3], { type: NORMALIZE }));
    const [{ targets }] = (await lint({ cwd })).checkpoints;
    expect(targets).toContainEqual(
      expect.objectContaining({ target: expect.stringMatching(/^sentence/), status: 'loads' }),
    );
  });
});
