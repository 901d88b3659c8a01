import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { embedderWidths } from '../../src/rules/pipeline/embedder-widths.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { editJson, editText, read, remove, write } from '../support/files.js';
import { embedder, POINTER, pipeline, sayings } from '../support/parts.js';
import { commit, findings, git, initRepository } from '../support/run.js';

const RULE = ['invalid-pipeline'];
const INDEX = 'model_index.json';

const set = (name, fields) => (folder) => editJson(folder, name, (value) => Object.assign(value, fields));
const gone =
  (...names) =>
  (folder) =>
    remove(folder, ...names);
const put = (name, content) => (folder) => write(folder, name, content);
const moved = (from, to) => (folder) => {
  renameSync(join(folder, from), join(folder, to));
  return folder;
};
const expectSayings = (make) => async (_, edits, expected) => {
  const folder = edits.reduce((made, change) => change(made), make());
  expect(await sayings(folder, RULE)).toEqual(expected.map((one) => expect.stringMatching(one)));
};

describe('diffusers', () => {
  const WEIGHTS = 'unet/diffusion_pytorch_model.safetensors';
  const XL = [
    set(INDEX, {
      _class_name: 'StableDiffusionXLPipeline',
      text_encoder_2: ['transformers', 'CLIPTextModelWithProjection'],
    }),
    put('text_encoder_2/config.json', { model_type: 'clip_text_model', hidden_size: 48 }),
  ];
  const FLUX = [
    set(INDEX, {
      _class_name: 'FluxPipeline',
      transformer: ['diffusers', 'FluxTransformer2DModel'],
      text_encoder_2: ['transformers', 'T5EncoderModel'],
      tokenizer_2: ['transformers', 'ByT5Tokenizer'],
    }),
    put('transformer/config.json', {
      in_channels: 16,
      out_channels: null,
      joint_attention_dim: 48,
      pooled_projection_dim: 32,
    }),
    put('text_encoder_2/config.json', { model_type: 't5', d_model: 48 }),
    put('tokenizer_2/tokenizer_config.json', {}),
  ];
  // biome-ignore format: a table
  test.each([
    ['as it is saved', [], []],
    ['a folder that nothing names', [put('vae_1_0/config.json', {})], []],
    ['an entry that the class does not take', [set(INDEX, { controlnet: ['diffusers', 'ControlNetModel'] })], []],
    ['a class of its own', [set(INDEX, { _class_name: 'NovelPipeline', vae: undefined }), set('unet/config.json', { cross_attention_dim: 8 })], []],
    ['a subclass in a part’s config', [set('unet/config.json', { _class_name: 'MyUNet' })], []],
    ['a scheduler beside the index', [moved('scheduler/scheduler_config.json', 'scheduler_config.json'), gone('scheduler')], []],
    ['a projection before the attention', [set('unet/config.json', { cross_attention_dim: 8, encoder_hid_dim: 32 })], []],
    ['a learned variance', [set('unet/config.json', { out_channels: 8 }), set('scheduler/scheduler_config.json', { variance_type: 'learned_range' })], []],
    ['two encoders side by side', [...XL, set('unet/config.json', { cross_attention_dim: 80 })], []],
    ['a refiner', [...XL, set(INDEX, { text_encoder: [null, null] }), set('unet/config.json', { cross_attention_dim: 48 })], []],
    ['an export that splits the VAE', [gone('vae', WEIGHTS), put('unet/model.onnx', 'x'), put('vae_decoder/model.onnx', 'x')], []],
    ['packed latents', FLUX, []],
    ['packed latents of another VAE', [...FLUX, set('vae/config.json', { latent_channels: 16 })], [/^error: latent_channels is 16 in vae, but in_channels is 16 in transformer, which unpack to 4/]],
    ['T5 in the place of CLIP', [put('text_encoder/config.json', { model_type: 't5', d_model: 48, architectures: ['T5EncoderModel'] })], [/^error: .* its config is that of T5EncoderModel/]],
    ['an encoder without its projection', [...XL, set('unet/config.json', { cross_attention_dim: 80 }), set('text_encoder_2/config.json', { architectures: ['CLIPTextModel'] })], [/^error: .* built as CLIPTextModelWithProjection/]],
    ['two encoders for the width of one', XL, [/^error: cross_attention_dim is 32 in unet, but hidden_size is 32 in text_encoder and hidden_size is 48/]],
    ['no folder', [gone('vae')], [/^error: model_index.json names vae, but there is no such folder/]],
    ['a folder with nothing of a model', [gone('vae'), put('vae/README.md', '')], [/^error: .* vae\/ has no config.json/]],
    ['no entry', [set(INDEX, { vae: undefined })], [/^error: StableDiffusionPipeline needs vae/]],
    ['no entry nor folder, from a later release', [set(INDEX, { vae: undefined, _diffusers_version: '0.99.0' }), gone('vae')], [/^error: /]],
    ['a null entry', [set(INDEX, { vae: [null, null] })], [/^warning: .* unless the caller passes it in/]],
    ['an entry that is no pair', [set(INDEX, { safety_checker: null })], [/^error: safety_checker is null, not a library and a class/]],
    ['no class', [set(INDEX, { _class_name: undefined })], [/^error: _class_name is absent/]],
    ['a mistyped pipeline', [set(INDEX, { _class_name: 'stablediffusionpipeline ' })], [/^error: _class_name is "stablediffusionpipeline "/]],
    ['a mistyped part', [set(INDEX, { vae: ['diffusers', 'AutoEncoderKL'] })], [/^error: vae is of the class "AutoEncoderKL"/]],
    ['an unknown part', [set(INDEX, { scheduler: ['diffusers', 'NovelScheduler'] })], [/^warning: scheduler is of the class/]],
    ['the same from a later release', [set(INDEX, { scheduler: ['diffusers', 'NovelScheduler'], _diffusers_version: '1.0.0' })], []],
    ['another class of model', [set(INDEX, { vae: ['diffusers', 'UNet2DModel'] })], [/^error: .* its config is that of AutoencoderKL/]],
    ['a misnamed scheduler config', [moved('scheduler/scheduler_config.json', 'scheduler/config.json')], [/^error: .* has no scheduler_config.json/]],
    ['a scheduler config with a trailing comma', [put('scheduler/scheduler_config.json', '{"a": 1,}')], [/^error: scheduler\/scheduler_config.json/]],
    ['no vocabulary', [gone('tokenizer/vocab.json', 'tokenizer/merges.txt')], [/^error: in tokenizer\/, there is neither/]],
    ['no merges', [gone('tokenizer/merges.txt')], [/^error: in tokenizer\/, .*merges.txt/]],
    ['nothing of a tokenizer', [gone('tokenizer'), put('tokenizer/README.md', '')], [/^error: .* tokenizer\/ has no vocabulary/]],
    ['no model_max_length', [set('tokenizer/tokenizer_config.json', { model_max_length: undefined })], [/^error: model_max_length is absent/]],
    ['weights under the other library’s name', [moved(WEIGHTS, 'unet/model.safetensors')], [/^error: the weights in unet\/ are named model/]],
    ['only a variant', [moved(WEIGHTS, WEIGHTS.replace('.', '.fp16.'))], [/^warning: unet has only .* variant="fp16"/]],
    ['another text width', [set('text_encoder/config.json', { hidden_size: 16 })], [/^error: cross_attention_dim is 32 in unet/]],
    ['other latents', [set('vae/config.json', { latent_channels: 16 })], [/^error: latent_channels is 16 in vae/]],
    ['no index', [gone(INDEX)], [/^warning: .* there is no model_index.json/]],
    ['an index with a byte-order mark', [(folder) => editText(folder, INDEX, (text) => `\ufeff${text}`)], [/^error: .*byte-order mark/]],
    ['an index that is a list', [put(INDEX, '[]'), put('config.json', { model_type: 'llama', hidden_size: 8 })], [/^error: .* not a JSON object/]],
  ])('%s', expectSayings(pipeline));

  test.each([
    ['loads', { vae: [null, null] }],
    ['unknown', { _class_name: 'NovelPipeline' }],
    ['unknown', { scheduler: ['diffusers', 'NovelScheduler'] }],
    ['fails', { vae: undefined }],
  ])('the verdict is "%s" with %j', async (status, fields) => {
    const [{ targets }] = (await lint({ cwd: set(INDEX, fields)(pipeline()) })).checkpoints;
    expect(targets).toMatchObject([{ target: expect.stringMatching(/^diffusers@/), status }]);
  });

  test('an index that is a pointer is a skip, unless weights are required', async () => {
    const cwd = write(pipeline(), INDEX, POINTER);
    const [{ findings: found, skipped }] = (await lint({ cwd })).checkpoints;
    expect(found).toEqual([]);
    expect(skipped).toContainEqual({
      rule: RULE[0],
      reason: expect.stringContaining('model_index.json is an LFS pointer'),
    });
    expect(await sayings(cwd, RULE, { require: 'weights' })).toEqual([
      expect.stringMatching(/^error: .*LFS (stand-in|pointer)/),
    ]);
  });

  test.each([
    ['a part’s config', set('text_encoder/config.json', { hidden_size: 16 }), 'unet/config.json'],
    ['a deleted part', gone('vae'), INDEX],
    ['a deleted index', gone(INDEX), 'unet/diffusion_pytorch_model.safetensors'],
    ['a scheduler', put('scheduler/scheduler_config.json', '{'), 'scheduler/scheduler_config.json'],
  ])('a change to %s gets the pipeline linted', async (_, change, file) => {
    const cwd = initRepository(pipeline());
    const base = commit(cwd);
    commit(change(cwd));
    const found = await findings(cwd, { base });
    expect(found.filter(({ rule }) => RULE.includes(rule))).toMatchObject([{ file, severity: 'error', new: true }]);
  });

  test('a part that is only unstaged gets that advice', async () => {
    const cwd = initRepository(pipeline());
    git(cwd, 'add', '--', '.', ':!vae');
    const found = await findings(cwd, { staged: true });
    expect(found.filter(({ rule }) => RULE.includes(rule))).toMatchObject([
      { help: expect.stringContaining('git add') },
    ]);
  });
});

describe('sentence-transformers', () => {
  const POOLING = '1_Pooling/config.json';
  const DENSE = '2_Dense/config.json';
  const SETTINGS = 'config_sentence_transformers.json';
  const entry = (position, fields) => (folder) =>
    editJson(folder, 'modules.json', (list) => Object.assign(list[position], fields));
  const BERT = set('config.json', { model_type: 'roberta', max_position_embeddings: 514 });
  // biome-ignore format: a table
  test.each([
    ['as it is saved, with no folder for Normalize', [], []],
    ['a mode by name', [put(POOLING, { embedding_dimension: 64, pooling_mode: 'cls' })], []],
    ['a module of another library', [entry(1, { type: 'other.models.Pooling' }), gone('1_Pooling')], []],
    ['a built-in prompt', [put(SETTINGS, { prompts: {}, default_prompt_name: 'query' })], []],
    ['all the positions', [BERT, put('sentence_bert_config.json', { max_seq_length: 512 })], []],
    ['more than the positions', [BERT, put('sentence_bert_config.json', { max_seq_length: 514 })], [/^warning: max_seq_length is 514/]],
    ['a conversion for MLX', [gone('1_Pooling'), set('config.json', { quantization: { bits: 4, group_size: 64 } })], []],
    ['no pooling folder', [gone('1_Pooling')], [/^error: .* 1_Pooling\/, which does not exist/]],
    ['a path out of the folder', [entry(1, { path: '../1_Pooling' })], [/^error: .* leads out of the model’s folder/]],
    ['no Dense weights', [gone('2_Dense/model.safetensors')], [/^error: .* has no model.safetensors/]],
    ['an entry with no path', [entry(1, { path: undefined })], [/^error: an entry of modules.json has no path/]],
    ['an entry whose type is null', [entry(1, { type: null })], [/^error: an entry of modules.json has no type/]],
    ['no list', [gone('modules.json')], [/^error: there is no modules.json/]],
    ['no list, for mean pooling', [gone('modules.json', '2_Dense'), put(POOLING, { word_embedding_dimension: 64 })], [/^warning: there is no modules.json/]],
    ['a list cut short', [(folder) => write(folder, 'modules.json', read(folder, 'modules.json').slice(0, 99))], [/^error: modules.json is cut short/]],
    ['mean pooling left on by default', [set(POOLING, { pooling_mode_mean_tokens: undefined })], [/^error: 2_Dense takes 64 values, but .* gives 128/]],
    ['no mode', [set(POOLING, { pooling_mode_cls_token: false })], [/^error: .* turns every pooling mode off/]],
    ['a prompt that is not there', [put(SETTINGS, { prompts: {}, default_prompt_name: 'constructor' })], [/^error: default_prompt_name/]],
    ['a pooling config in UTF-16', [put(POOLING, Buffer.from('\ufeff{}', 'utf16le'))], [/^error: .*UTF-16/]],
  ])('%s', expectSayings(embedder));

  const LINEAR = { 'linear.weight': ['F32', [16, 64]] };
  // biome-ignore format: a table
  testCheck(embedderWidths, {
    from: {
      ...checkpointFiles(llama()),
      'modules.json': ['Transformer', 'Pooling', 'Dense'].map((name, i) => ({ name, path: i ? `${i}_${name}` : '', type: `sentence_transformers.models.${name}` })),
      [POOLING]: { word_embedding_dimension: 64 },
      [DENSE]: { in_features: 64, out_features: 16, bias: true },
      '2_Dense/model.safetensors': safetensors({ ...LINEAR, 'linear.bias': ['F32', [16]] }),
    },
    invalid: [
      { change: [edit.set(POOLING, 'word_embedding_dimension', 32)], subjects: ['1_Pooling width'], severity: 'warning', message: 'word_embedding_dimension is 32' },
      { change: [edit.set(DENSE, 'out_features', 8)], subjects: ['2_Dense weights'], message: '[8, 64], but it is [16, 64]' },
      { name: 'no bias', change: [edit.write('2_Dense/model.safetensors', safetensors(LINEAR))], subjects: ['2_Dense bias'], message: 'bias is true' },
    ],
  });

  test('a Dense with no weights is a skip where only the index is required', async () => {
    const cwd = remove(embedder(), '2_Dense/model.safetensors');
    const [{ findings: found, skipped }] = (await lint({ cwd, require: 'index' })).checkpoints;
    expect(found.filter(({ rule }) => RULE.includes(rule))).toEqual([]);
    expect(skipped).toContainEqual({ rule: RULE[0], reason: expect.stringContaining('whether 2_Dense/ has weights') });
  });

  test('a broken Dense config is reported once', async () => {
    const found = await findings(write(embedder(), DENSE, '{'));
    expect(found.filter(({ file }) => file === DENSE)).toMatchObject([{ severity: 'error' }]);
  });

  test('a change to a module gets the model linted', async () => {
    const cwd = initRepository(embedder());
    const base = commit(cwd);
    commit(set(POOLING, { pooling_mode_max_tokens: true })(cwd));
    const found = await findings(cwd, { base });
    expect(found.filter(({ rule }) => RULE.includes(rule))).toMatchObject([{ file: DENSE, new: true }]);
  });
});
