// The verdicts are those of transformers 5.27, with compressed-tensors 0.21, GPTQModel 7.7, bitsandbytes 0.51 and
// torchao 0.18, on folders of the same layouts.
import { describe } from '@jest/globals';
import { llama, moe, quantized, without } from '../../scripts/checkpoints.js';
import { compressedSettings } from '../../src/rules/quant/transformers/compressed-settings.js';
import { quantizedEmbeddings } from '../../src/rules/quant/transformers/embeddings.js';
import { quantizedExperts } from '../../src/rules/quant/transformers/experts.js';
import { raggedGroups } from '../../src/rules/quant/transformers/ragged-groups.js';
import { refusedSettings } from '../../src/rules/quant/transformers/refused-settings.js';
import { selectedModules } from '../../src/rules/quant/transformers/selected-modules.js';
import { torchaoMetadata } from '../../src/rules/quant/transformers/torchao.js';
import { unreadSettings } from '../../src/rules/quant/transformers/unread-settings.js';
import { checkpointFiles, testCheck } from '../support/checks.js';
import {
  awqConfig,
  bnb4,
  bnbConfig,
  ctConfig,
  ctNvfp4,
  ctPacked,
  FP8,
  fp8Config,
  gemm,
  gptq,
  gptqConfig,
  group,
  INT4,
  mixed,
  modeloptConfig,
  NVFP4,
  perChannel,
  perTensor,
  plus,
  renamed,
  vision,
  withTensors,
} from '../support/quantized.js';

const CHANNEL = { ...FP8, strategy: 'channel' };
const BLOCK = { ...FP8, strategy: 'block', block_structure: [16, 16] };
const BY_TOKEN = { input_activations: { ...FP8, strategy: 'token', dynamic: true } };

const w4 = (fields = {}, weights = {}, more = {}) =>
  ctConfig('pack-quantized', group({ ...INT4, ...weights }, more), fields);
const w8 = (weights = CHANNEL, more = {}, fields = {}) => ctConfig('float-quantized', group(weights, more), fields);
const inBlocks = (size) => (o, i) => ({
  ...perChannel(o, i),
  weight_scale: ['F32', [Math.ceil(o / size), Math.ceil(i / size)]],
});

/** Packs the modules that are no projections. */
const packing = (model, pattern, pack) =>
  withTensors(
    without(model, pattern),
    Object.fromEntries(
      Object.entries(model.tensors)
        .filter(([name]) => pattern.test(name))
        .flatMap(([name, [, shape]]) =>
          Object.entries(pack(...shape)).map(([member, tensor]) => [name.replace(/weight$/, member), tensor]),
        ),
    ),
  );

const sound = (name, model, rest = {}) => ({ name, from: checkpointFiles(model), ...rest });
const refused = (name, model, subject, rest = {}) => ({ ...sound(name, model), subjects: [subject], ...rest });
const warned = (name, model, subject, rest = {}) => refused(name, model, subject, { severity: 'warning', ...rest });
const behindPointers = (model) => ({ from: checkpointFiles(model, { pointers: true }) });

describe('experts and routers', () => {
  const [packed, fp8] = [quantized(moe(), w4(), ctPacked()), quantized(moe(), w8(), perChannel)];
  const perExpert = quantized(moe(), gptqConfig(), gptq());
  const blocks = quantized(moe(), w8(BLOCK), inBlocks(16));
  const isDense = (name) => !name.includes('.experts.');
  const ignore = ['lm_head', 're:.*\\.experts\\.'];
  const twoGroups = (target) =>
    mixed(
      moe(),
      ctConfig('mixed-precision', [
        group(CHANNEL, { targets: ['re:.*self_attn'], format: 'float-quantized' }),
        group(INT4, { targets: ['re:.*mlp.*_proj$', target], format: 'pack-quantized' }),
      ]),
      (name) => (name.includes('self_attn') ? perChannel : ctPacked()),
    );
  testCheck(quantizedExperts, {
    from: checkpointFiles(packed),
    valid: [
      sound('FP8 by channel', fp8),
      sound(
        'FP8 with one block an expert',
        quantized(moe(), w8({ ...BLOCK, block_structure: [64, 64] }), inBlocks(64)),
      ),
      sound('float experts beside FP8', quantized(moe(), w8(CHANNEL, {}, { ignore }), perChannel, isDense)),
      sound('a group that names the experts', twoGroups('re:.*experts.*_proj$')),
      sound('the first release that decompresses', packed, { target: 'transformers@5.13' }),
    ],
    invalid: [
      warned('GPTQ', perExpert, 'experts', { message: 'leaves the experts random' }),
      warned('GPTQ behind pointers', perExpert, 'experts', behindPointers(perExpert)),
      refused('GPTQ for a named transformers', perExpert, 'experts', { target: 'transformers' }),
      warned('AWQ', quantized(moe(), awqConfig(), gemm), 'experts'),
      warned(
        'bitsandbytes, routers and all',
        packing(quantized(moe(), bnbConfig(), bnb4), /gate\.weight/, bnb4),
        'experts',
      ),
      warned('NVFP4', quantized(moe(), ctConfig('nvfp4-pack-quantized', group(NVFP4)), ctNvfp4), 'experts NVFP4'),
      warned(
        'INT8',
        quantized(moe(), w8({ ...CHANNEL, type: 'int' }), (o, i) => perChannel(o, i, 'I8')),
        'experts INT8',
      ),
      warned(
        'zero points',
        quantized(
          moe(),
          w4({}, { symmetric: false }),
          plus(ctPacked(), (o, i) => ({ weight_zero_point: ['I32', [o / 8, i / 32]] })),
        ),
        'experts asymmetric',
      ),
      warned('FP8 blocks behind pointers', blocks, 'experts FP8', behindPointers(blocks)),
      warned('a group that does not name the experts', twoGroups('re:none'), 'experts group'),
      refused('FP8 in a release that stacks only packed ones', fp8, 'experts', { target: 'transformers@5.14' }),
      warned(
        'float experts that ignore covers',
        quantized(moe(), w4({ ignore }), ctPacked(), isDense),
        'float experts',
      ),
      refused('float experts that it does not cover', quantized(moe(), w4(), ctPacked(), isDense), 'float experts'),
      warned(
        'names that the model does not stack',
        renamed(packed, (name) => name.replace(/(experts\.\d\.)(\w+)_proj/, '$1$2_linear')),
        'expert names',
      ),
      warned('routers', packing(fp8, /gate\.weight/, perChannel), 'routers'),
    ],
  });
});

describe('embeddings', () => {
  const embedded = (config, pack) => packing(quantized(llama(), config, pack), /embed_tokens/, pack);
  const targets = ['Linear', 'Embedding'];
  const untargeted = embedded(w8(), perChannel);
  testCheck(quantizedEmbeddings, {
    from: checkpointFiles(embedded(w8(CHANNEL, { targets }), perChannel)),
    valid: [sound('targeted by name', embedded(w8(CHANNEL, { targets: ['Linear', 're:.*embed_tokens'] }), perChannel))],
    invalid: [
      refused('with no target', untargeted, 'embedding untargeted'),
      refused('the same behind pointers', untargeted, 'embedding untargeted', behindPointers(untargeted)),
      refused('the same for vLLM', untargeted, 'embedding untargeted', { target: 'vllm' }),
      warned('packed', embedded(w4({}, {}, { targets }), ctPacked()), 'embedding packed'),
      warned('with activations', embedded(w8(CHANNEL, { targets, ...BY_TOKEN }), perChannel), 'embedding inputs'),
      warned(
        'under GPTQ',
        embedded(gptqConfig(), (o, i) => gptq()(o, i)),
        'embedding linear',
      ),
    ],
  });
});

describe('selected modules', () => {
  const isText = (name) => name.startsWith('language_model');
  const llava = (config, pack) => quantized(vision(), config, pack, isText);
  const ignoring = (...entries) => llava(w4({ ignore: ['re:.*lm_head', ...entries] }), ctPacked());
  const skipping = (...entries) => llava(bnbConfig({ llm_int8_skip_modules: ['lm_head', ...entries] }), bnb4);
  const noDown = (fields) =>
    quantized(
      llama(),
      gptqConfig({ dynamic: { '-:.*down_proj': {} }, ...fields }),
      gptq(),
      (name) => !name.includes('down_proj'),
    );
  const dynamic = (bits) =>
    mixed(llama(), gptqConfig({ dynamic: { '+:.*mlp': { bits } } }), (name) => gptq(name.includes('mlp') ? bits : 4));
  const tied = without(llama({ tie_word_embeddings: true }), 'lm_head');
  testCheck(selectedModules, {
    from: checkpointFiles(ignoring('re:model\\.vision_tower\\.', 're:model\\.multi_modal_projector\\.')),
    valid: [
      sound(
        'a list of bitsandbytes with the names in memory',
        skipping('model.vision_tower', 'model.multi_modal_projector'),
      ),
      sound('an override that changes nothing', dynamic(4)),
      sound(
        'a skip that is listed for transformers too',
        noDown({
          modules_in_block_to_quantize: [
            ['q_proj', 'k_proj', 'v_proj', 'o_proj'],
            ['gate_proj', 'up_proj'],
          ],
        }),
      ),
      sound('a tied head that is ignored', quantized(tied, w4(), ctPacked())),
    ],
    invalid: [
      warned(
        'patterns for the stored names',
        ignoring('re:vision_tower.*', 're:multi_modal_projector.*'),
        'float in transformers',
        { help: '"re:model\\\\.vision_tower\\\\."' },
      ),
      warned('parts of names', skipping('vision_tower', 'multi_modal_projector'), 'float in transformers', {
        help: '"model.vision_tower"',
        fix: 'unsafe',
        fixed: { 'config.json': /"vision_tower",[^\]]*"model\.vision_tower"/ },
      }),
      warned(
        'a parent in ignore',
        quantized(llama(), w4({ ignore: ['lm_head', 'model.layers.0'] }), ctPacked(), (name) => !name.includes('.0.')),
        'float in transformers',
      ),
      warned(
        'targets that miss packed modules',
        quantized(llama(), w4({}, {}, { targets: ['re:.*self_attn'] }), ctPacked()),
        'packed in transformers',
      ),
      warned(
        'a packed head under GPTQ',
        packing(quantized(llama(), gptqConfig({ lm_head: true }), gptq()), /lm_head/, gptq()),
        'packed in transformers',
      ),
      warned('other bits by dynamic', dynamic(8), 'dynamic in transformers'),
      warned('a skip by dynamic', noDown({}), 'dynamic in transformers', { help: 'modules_in_block_to_quantize' }),
      warned('a tied head that is not ignored', quantized(tied, w4({ ignore: [] }), ctPacked()), 'tied head', {
        fix: 'unsafe',
        fixed: { 'config.json': /"ignore": \[\s*"lm_head"/ },
      }),
    ],
  });
});

describe('ragged groups', () => {
  const block = { ...BLOCK, block_structure: [48, 48] };
  const input_activations = { ...FP8, strategy: 'group', group_size: 48, dynamic: true };
  const ragged = quantized(llama(), w8(block, { input_activations }), inBlocks(48));
  testCheck(raggedGroups, {
    from: checkpointFiles(quantized(llama(), w8(block), inBlocks(48))),
    invalid: [
      warned('of activations', ragged, 'ragged activations', { message: 'groups of 48' }),
      warned('behind pointers', ragged, 'ragged activations', behindPointers(ragged)),
      warned('of weights', quantized(llama(), w4({}, { group_size: 48 }), ctPacked(4, 48)), 'ragged weights'),
    ],
  });
});

describe('settings that transformers passes over', () => {
  const rotated = (location) =>
    quantized(llama(), w4({ transform_config: { config_groups: { R: { apply: [{ location }] } } } }), ctPacked());
  const modelopt = quantized(llama(), modeloptConfig('FP8'), perTensor);
  testCheck(unreadSettings, {
    from: checkpointFiles(rotated('weight_input')),
    valid: [{ ...sound('ModelOpt with no target', modelopt), skipped: 'does not load them' }],
    invalid: [
      warned('a rotation at run time', rotated('input'), 'transforms'),
      warned(
        'packed but frozen',
        quantized(llama(), w4({ quantization_status: 'frozen' }), ctPacked()),
        'quantization_status',
      ),
      warned(
        'FP8 with no status',
        quantized(llama(), w8(CHANNEL, {}, { quantization_status: undefined }), perChannel),
        'quantization_status',
      ),
      warned(
        'FP8 in the names of vLLM',
        quantized(llama(), fp8Config({ weight_block_size: undefined }), perTensor),
        'weight_scale',
      ),
      refused('ModelOpt for a named transformers', modelopt, 'modelopt', { target: 'transformers' }),
    ],
  });
});

describe('values that a config class refuses', () => {
  const bnb = (fields) => quantized(llama(), bnbConfig(fields), bnb4);
  const packed = (fields) => quantized(llama(), gptqConfig(fields), gptq());
  const each = (make, build, cases) =>
    Object.entries(cases).map(([field, value]) => make(field, build({ [field]: value }), `refused ${field}`));
  testCheck(refusedSettings, {
    from: checkpointFiles(bnb({ bnb_4bit_compute_dtype: 'bfloat16', llm_int8_threshold: 6.5 })),
    valid: [sound('GPTQ', packed({ damp_percent: 0.01, dataset: 'c4', modules_in_block_to_quantize: null }))],
    invalid: [
      ...each(refused, bnb, {
        bnb_4bit_compute_dtype: 'torch.bfloat16',
        bnb_4bit_quant_storage: 'u8',
        bnb_4bit_use_double_quant: 'false',
        llm_int8_skip_modules: 'lm_head',
        llm_int8_threshold: 6,
      }),
      ...each(warned, packed, { bits: undefined, damp_percent: 0, dataset: 'ptb' }),
      refused('both widths', bnb({ load_in_8bit: true }), 'refused load_in_4bit', { message: 'so is load_in_8bit' }),
    ],
  });
});

describe('what compressed-tensors refuses', () => {
  const packed = (...settings) => quantized(llama(), w4(...settings), ctPacked());
  const ordered = quantized(
    llama(),
    w4({}, { actorder: 'group' }),
    plus(ctPacked(), (_, i) => ({ weight_g_idx: ['I32', [i]] })),
  );
  testCheck(compressedSettings, {
    from: checkpointFiles(packed({}, { actorder: 'weight' })),
    valid: [sound('a field of a later release', packed({ version: '0.40.0' }, { novel: 1 }))],
    invalid: [
      warned('activation order by group', ordered, 'refused removed actorder'),
      refused('an unknown field', packed({}, { groupsize: 32 }), 'refused unknown field'),
      refused('a strategy with no groups', packed({}, { strategy: 'channel' }), 'refused strategy'),
      refused('ignore as text', packed({ ignore: 'lm_head' }), 'refused ignore'),
      refused('targets as text', packed({}, {}, { targets: 'Linear' }), 'refused targets'),
      refused('an unknown status', packed({ quantization_status: 'done' }), 'refused status'),
    ],
  });
});

describe('torchao', () => {
  const quantization_config = { quant_method: 'torchao' };
  const plain = llama({ quantization_config });
  const packed = quantized(llama(), quantization_config, (o, i) => ({
    _weight_qdata: ['I8', [o, i]],
    _weight_scale: ['F32', [o, 1]],
  }));
  testCheck(torchaoMetadata, {
    from: checkpointFiles(packed, { metadata: { format: 'pt', tensor_names: '[]' } }),
    valid: [{ name: 'plain files with no metadata', from: checkpointFiles(plain, { metadata: {} }) }],
    invalid: [
      refused('plain weights', plain, 'plain', {
        fix: 'unsafe',
        fixed: { 'config.json': { quantization_config: undefined } },
      }),
      warned('plain weights behind pointers', plain, 'plain', behindPointers(plain)),
      refused('files that were written again', packed, 'torchao metadata'),
    ],
  });
});
