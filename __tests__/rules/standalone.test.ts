import { timmArchitecture } from '../../src/rules/config/timm.js';
import { factors } from '../../src/rules/standalone/factors.js';
import { loraMetadata } from '../../src/rules/standalone/lora-metadata.js';
import { loraNames } from '../../src/rules/standalone/lora-names.js';
import { mlxAdapter } from '../../src/rules/standalone/mlx-adapter.js';
import { singleFileParts } from '../../src/rules/standalone/single-file.js';
import { edit, testCheck } from '../support/checks.js';
import { KOHYA, kohya, pair, stableDiffusion, tensorFile, UNET } from '../support/standalone.js';

const LORA = 'pytorch_lora_weights.safetensors';
const from = { [LORA]: tensorFile(pair(UNET)) };
const holding = (name, shapes, metadata = undefined) => ({
  name,
  change: [edit.write(LORA, tensorFile(shapes, metadata))],
});

testCheck(factors, {
  from,
  valid: [
    holding('a rank for each module', { ...pair(UNET), ...pair(`${UNET}2`, 4) }),
    holding('an old attention processor', { [`${UNET}_lora.down.weight`]: [2, 8], [`${UNET}_lora.up.weight`]: [8, 2] }),
    holding('a convolution', {
      [`${KOHYA}.lora_down.weight`]: [2, 8, 3, 3],
      [`${KOHYA}.lora_up.weight`]: [8, 2, 1, 1],
    }),
  ],
  invalid: [
    { ...holding('A alone', { [`${UNET}.lora_A.weight`]: [2, 8] }), subjects: ['unpaired'] },
    { ...holding('up alone', { [`${KOHYA}.lora_up.weight`]: [8, 2] }), subjects: ['unpaired'] },
    {
      ...holding('two ranks', { ...kohya(KOHYA), [`${KOHYA}.lora_up.weight`]: [8, 4] }),
      subjects: ['rank'],
      message: '2 against 4',
    },
    { ...holding('not gathered', pair(UNET, 0)), subjects: ['empty'] },
    { ...holding('no tensors', {}), subjects: ['no-tensors'] },
  ],
});

const FLUX = kohya('lora_unet_double_blocks_0_img_attn_proj');
const TIME = { ...kohya(KOHYA), ...kohya('lora_unet_time_embedding_linear_1') };
const TUCKER = { ...kohya(KOHYA), [`${KOHYA}.lora_mid.weight`]: [2, 2, 3, 3] };
const withName = (module) => ({
  [`${module}.lora_A.default.weight`]: [2, 8],
  [`${module}.lora_B.default.weight`]: [8, 2],
});

const PLAIN = { [LORA]: Object.keys(pair(UNET)) };

testCheck(loraNames, {
  from,
  valid: [
    holding('Kohya for FLUX', FLUX),
    holding('what only older releases drop', TIME),
    holding('an alpha that FLUX takes', {
      ...pair('transformer.blocks.0.to_q'),
      'transformer.blocks.0.to_q.alpha': [],
    }),
    { ...holding("a language model's transformer", withName('transformer.h.0.attn.c_attn')), skipped: 'their form' },
    {
      ...holding("HunyuanVideo's blocks", {
        ...kohya('lora_unet_double_blocks_0_img_mlp_fc1'),
        ...kohya('lora_unet_img_in'),
      }),
      skipped: 'their form',
    },
  ],
  invalid: [
    {
      ...holding('a wrapper', pair('transformer.base_model.model.transformer_blocks.0.attn.to_q')),
      subjects: ['peft-wrapper'],
      fix: 'safe',
    },
    {
      ...holding('compiled', pair(UNET.replace('.', '._orig_mod.'))),
      subjects: ['compiled'],
      fix: 'safe',
      fixed: PLAIN,
    },
    {
      ...holding('the part twice', pair(`unet.${UNET}`)),
      subjects: ['doubled'],
      fix: 'safe',
      fixed: PLAIN,
      message: '0.33 to',
    },
    { ...holding("the adapter's name", withName(UNET)), subjects: ['adapter-name'], fix: 'safe', fixed: PLAIN },
    {
      ...holding('no part', pair(UNET.slice(5))),
      subjects: ['no-part'],
      fix: 'unsafe',
      fixed: PLAIN,
      severity: 'warning',
      help: 'prefix=None',
    },
    { ...holding('Tucker', TUCKER), subjects: ['tucker'], severity: 'warning' },
    { ...holding('Tucker for diffusers', TUCKER), target: 'diffusers', subjects: ['tucker'] },
    { ...holding('LoHa', { [`${KOHYA}.hada_w1_a`]: [8, 2] }), subjects: ['loha'], severity: 'warning' },
    { ...holding('the time embedding', TIME), target: 'diffusers@0.38', subjects: ['time-embedding'] },
    {
      ...holding('half of the final layer', { ...FLUX, ...kohya('lora_unet_final_layer_linear') }),
      target: 'diffusers@0.38',
      subjects: ['half-final-layer'],
      message: '0.31 to 0.38 refuses',
    },
  ],
});

const configured = (name, text) => holding(name, pair(UNET), { lora_adapter_metadata: text });

testCheck(loraMetadata, {
  from,
  valid: [
    configured('its own rank', '{"unet.r": 2}'),
    configured('a pattern', '{"unet.r": 4, "unet.rank_pattern": {"to_q": 2}}'),
  ],
  invalid: [
    { ...configured('another rank', '{"unet.r": 4}'), subjects: ['unet.r'] },
    { ...configured('no JSON', '{"unet'), subjects: ['lora_adapter_metadata'] },
  ],
});

const CONFIG = 'adapter_config.json';
const layer = (n) => ({
  [`model.layers.${n}.mlp.up_proj.lora_a`]: [16, 8],
  [`model.layers.${n}.mlp.up_proj.lora_b`]: [8, 32],
});
const parameter = (key, value) => [edit.set(CONFIG, ['lora_parameters', key], value)];

testCheck(mlxAdapter, {
  from: {
    'adapters.safetensors': tensorFile({ ...layer(6), ...layer(7) }),
    [CONFIG]: { num_layers: 2, lora_parameters: { rank: 8, scale: 20, dropout: 0 } },
  },
  valid: [
    { change: [edit.set(CONFIG, 'num_layers', -1)] },
    { change: [edit.set(CONFIG, 'num_layers', 16)] },
    { change: parameter('keys', ['mlp.up_proj']) },
    { change: [edit.write(CONFIG, { rank: 8, alpha: 1 })], skipped: "not in mlx-lm's form" },
  ],
  invalid: [
    { change: parameter('rank', 4), subjects: ['lora_parameters.rank'], help: 'set rank to 8' },
    { change: parameter('keys', ['self_attn.q_proj']), subjects: ['lora_parameters.keys'] },
    { change: parameter('scale', undefined), subjects: ['fields'] },
    { change: [edit.set(CONFIG, 'num_layers', 1)], subjects: ['num_layers'] },
    { change: [edit.replace(CONFIG, 'num_layers', 'lora_layers')], subjects: ['fields'], help: 'rename' },
    { change: [edit.set(CONFIG, 'fine_tune_type', 'dora')], subjects: ['fine_tune_type'], severity: 'warning' },
    { change: [edit.remove(CONFIG)], require: 'weights', subjects: [CONFIG] },
  ],
});

const painter = (name, shapes) => ({ name, change: [edit.write('painter.safetensors', tensorFile(shapes))] });
const lacking = (part, shapes = stableDiffusion()) =>
  painter(`no ${part}`, Object.fromEntries(Object.entries(shapes).filter(([name]) => !name.includes(part))));

testCheck(singleFileParts, {
  from: { 'painter.safetensors': tensorFile(stableDiffusion()) },
  valid: [painter('a transformer alone', { 'double_blocks.0.img_attn.qkv.weight': [24, 8] })],
  invalid: [
    { ...lacking('first_stage'), subjects: ['parts'], severity: 'warning', help: 'vae=' },
    { ...lacking('conditioner'), subjects: ['parts'], severity: 'warning', help: 'text_encoder=' },
    { ...lacking('diffusion_model'), subjects: ['parts'], severity: 'warning', help: 'unet=' },
    {
      ...painter('SDXL with one encoder', stableDiffusion(2048)),
      subjects: ['parts'],
      severity: 'warning',
      help: 'text_encoder_2=',
    },
    { ...lacking('output_blocks.1'), subjects: ['model.diffusion_model.output_blocks'] },
  ],
});

const convolutions = Array.from({ length: 21 }, (_, i) => [`conv_${i}.weight`, [1, 1, 1, 1]]);
const set = (key, value) => edit.set('config.json', key, value);

testCheck(timmArchitecture, {
  from: {
    'model.safetensors': tensorFile({
      'conv1.0.weight': [8, 3, 3, 3],
      'fc.weight': [3, 512],
      ...Object.fromEntries(convolutions),
    }),
    'config.json': {
      architecture: 'resnet18d',
      num_classes: 3,
      pretrained_cfg: { first_conv: 'conv1.0', classifier: 'fc' },
    },
  },
  valid: [
    { change: [set('architecture', 'resnet18d.ra2_in1k')] },
    { change: [set('architecture', 'resnet18'), set('model_args', { stem_type: 'deep' })] },
  ],
  invalid: [
    { change: [set('architecture', 'resnet18')], subjects: ['architecture'], message: 'conv1.weight' },
    {
      change: [set('architecture', 'ResNet-18d')],
      subjects: ['architecture'],
      help: 'resnet18d',
      fix: 'safe',
      fixed: { 'config.json': { architecture: 'resnet18d' } },
    },
    { change: [set('architecture', 'my_net')], subjects: ['architecture'], severity: 'warning' },
    { change: [set('architecture', 'resnet50d')], subjects: ['architecture'], message: 'width 2048' },
    { change: [set('architecture', 'resnet34d')], subjects: ['architecture'], severity: 'warning' },
    {
      change: [set('num_classes', 5)],
      subjects: ['num_classes'],
      fix: 'unsafe',
      fixed: { 'config.json': { num_classes: 3 } },
    },
  ],
});
