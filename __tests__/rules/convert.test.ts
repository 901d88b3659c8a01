import { expect, test } from '@jest/globals';
import { awq, fp8, INDEX, llama, moe, shardName, without } from '../../scripts/checkpoints.js';
import { chatFiles } from '../../scripts/tokenizers.js';
import { targets } from '../../src/commands/targets.js';
import { converterData } from '../../src/data/converter.js';
import { lint } from '../../src/index.js';
import { classInConverter } from '../../src/rules/convert/architecture.js';
import { filesInConverter } from '../../src/rules/convert/files.js';
import { mlxInConverter } from '../../src/rules/convert/from-mlx.js';
import { keysInConverter } from '../../src/rules/convert/keys.js';
import { mtpInConverter } from '../../src/rules/convert/mtp.js';
import { namesInConverter } from '../../src/rules/convert/names.js';
import { pretokenizerInConverter } from '../../src/rules/convert/pre-tokenizer.js';
import { quantizationInConverter } from '../../src/rules/convert/quantization.js';
import { settingsInGguf } from '../../src/rules/convert/settings.js';
import { templateInServer } from '../../src/rules/convert/template.js';
import { vocabularyInConverter } from '../../src/rules/convert/vocabulary.js';
import { sentencePiece } from '../support/chat.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { saved, write } from '../support/files.js';
import { fusedMoe, plus, renamed, withTower } from '../support/models.js';

const [CONFIG, JSON_FILE, SETTINGS, PIECES] = [
  'config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'tokenizer.model',
];
const target = 'llama.cpp';
const WORDS = ['<unk>', '<s>', '</s>', '▁', 'a', '▁a'];
const FLAGS = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };

const withPieces = { [PIECES]: sentencePiece(WORDS), [SETTINGS]: { tokenizer_class: 'LlamaTokenizer' } };
const folder = (model = llama(), options = {}) => ({ ...checkpointFiles(model, options), ...withPieces });
const set = (fields) => Object.entries(fields).map(([name, value]) => edit.set(CONFIG, name, value));
const as = (model_type, name, fields = {}) => set({ model_type, architectures: [name], ...fields });
const fallbackJson = (...added) => ({
  added_tokens: added.map((content, i) => ({ id: WORDS.length + i, content, ...FLAGS })),
  pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'first', split: false },
  model: {
    type: 'BPE',
    byte_fallback: true,
    vocab: Object.fromEntries(WORDS.map((word, id) => [word, id])),
    merges: [['▁', 'a']],
  },
});
const fallback = (...added) => edit.write(JSON_FILE, fallbackJson(...added));
const byteLevel = [
  edit.remove(PIECES),
  ...Object.entries(
    chatFiles({
      tokens: ['3', '33', 'Ġ', 'Ġ3', 'Ċ', 'z'],
      merges: [
        ['Ġ', '3'],
        ['3', '3'],
      ],
    }),
  ).map(([name, content]) => edit.write(name, content)),
];
// The tensors stay a Llama's under another type, so the other checks are not looked at.
const common = { from: folder(), target, others: undefined };

// biome-ignore format: a table
testCheck(classInConverter, {
  ...common,
  valid: [{ name: 'a class that transformers lacks', change: set({ architectures: ['LLaMAForCausalLM'] }), skipped: 'was not tried' }],
  invalid: [
    { change: set({ architectures: undefined }), subjects: ['converter class'], help: '["LlamaForCausalLM"]', fix: 'safe' },
    { change: as('opt', 'OPTForCausalLM'), subjects: ['converter class'], message: 'no class for "OPTForCausalLM"' },
    { change: set({ text_config: { architectures: ['OPTForCausalLM'] } }), subjects: ['converter class'] },
    { change: as('new', converterData().newer.classes[0]), subjects: ['converter class'], severity: 'warning', message: 'is newer than' },
  ],
});

// biome-ignore format: a table
testCheck(keysInConverter, {
  ...common,
  valid: [{ change: as('gpt2', 'GPT2LMHeadModel', { n_ctx: 64 }) }],
  invalid: [
    { change: as('gpt2', 'GPT2LMHeadModel', { n_positions: 77 }), subjects: ['converter n_ctx'], help: 'set n_ctx to 77', fix: 'safe' },
    { change: as('gpt_neox', 'GPTNeoXForCausalLM', { rotary_pct: 0.25 }), subjects: ['converter rotary_pct dropped'], severity: 'warning' },
  ],
});

const compressed = (format, ...strategies) =>
  set({
    quantization_config: {
      quant_method: 'compressed-tensors',
      format,
      config_groups: Object.fromEntries(strategies.map((strategy, i) => [i, { weights: { strategy } }])),
    },
  });

// biome-ignore format: a table
testCheck(quantizationInConverter, {
  ...common,
  valid: [
    { name: 'blocks of FP8', from: folder(fp8(llama())) },
    { name: 'a scale for each channel', change: compressed('float-quantized', 'channel') },
    { name: 'NVFP4', change: compressed('nvfp4-pack-quantized', 'tensor_group'), skipped: 'was not tried' },
  ],
  invalid: [
    { from: folder(awq(llama())), subjects: ['converter quantization'], help: 'llama-quantize' },
    { change: set({ quantization_config: { quant_method: 'bitsandbytes' } }), subjects: ['converter quantization'], message: 'plain weights', fix: 'unsafe' },
    { change: compressed('float-quantized', 'tensor'), subjects: ['converter quantization'], message: 'strategy "tensor"', fix: 'unsafe' },
    { change: compressed('pack-quantized', 'group', 'group'), subjects: ['converter quantization'], message: '2 config groups', fix: 'unsafe' },
  ],
});

const single = { shards: 1, index: false, nameOf: () => 'model.safetensors' };

// biome-ignore format: a table
testCheck(filesInConverter, {
  ...common,
  valid: [{ name: 'shards with no index', change: [edit.remove(INDEX)] }],
  invalid: [
    { from: folder(llama(), { nameOf: (number, total) => shardName(number, total, 'weights') }), subjects: ['converter files'] },
    { from: folder(llama(), single), change: [edit.rename('model.safetensors', 'weights.safetensors')], subjects: ['converter files'], severity: 'error' },
    { from: folder(llama(), single), change: [edit.write('model_old.safetensors', safetensors({ x: ['F32', [1]] }))], subjects: ['converter spare files'], severity: 'warning' },
  ],
});

// biome-ignore format: a table
testCheck(namesInConverter, {
  ...common,
  valid: [
    { name: 'a tower', from: folder(withTower()) },
    { name: 'an old buffer', from: folder(plus(llama(), 'model.layers.0.self_attn.rotary_emb.inv_freq')) },
    { name: 'the prefix of a multimodal model', from: folder(renamed(llama(), /^/, 'language_model.')) },
    { name: 'a number in a word', from: folder({ config: {}, tensors: { 'transformer.h.0.ln_1.weight': ['F32', [64]] } }), change: as('gpt2', 'GPT2LMHeadModel') },
    { name: 'numbered experts', from: folder(moe()) },
    { name: 'scales that it dequantizes', from: folder(fp8(llama())) },
  ],
  invalid: [
    { from: folder(plus(llama(), 'v_head.summary.weight')), subjects: ['converter names'], severity: 'error', tensors: ['v_head.summary.weight'] },
    { change: set({ num_hidden_layers: 3 }), subjects: ['converter layers'], severity: 'error', message: 'cannot map model.layers.3' },
    { from: folder(fusedMoe()), subjects: ['converter names'], severity: 'error', help: 'save_original_format=True' },
    { from: folder(fp8(llama())), change: set({ quantization_config: undefined }), subjects: ['converter names'], severity: 'error', help: 'unquantized' },
  ],
});

// biome-ignore format: a table
testCheck(mtpInConverter, {
  ...common,
  valid: [{ name: 'a class that leaves them out', change: as('deepseek_v3', 'DeepseekV3ForCausalLM', { num_nextn_predict_layers: 1 }) }],
  invalid: [
    { from: folder(moe({ num_nextn_predict_layers: 1 })), subjects: ['converter mtp'], message: 'none is stored', fix: 'unsafe' },
    { from: folder(plus(llama(), 'mtp.fc.weight')), change: as('qwen3_5_text', 'Qwen3_5ForCausalLM'), subjects: ['converter mtp'], message: 'counts no layer' },
  ],
});

const llama3 = (length) =>
  set({
    rope_scaling: {
      rope_type: 'llama3',
      factor: 8,
      low_freq_factor: 1,
      high_freq_factor: 4,
      original_max_position_embeddings: length,
    },
  });
const mistral = (sliding_window) => as('mistral', 'MistralForCausalLM', { sliding_window });
const gemma3 = (fields) =>
  as('gemma3_text', 'Gemma3ForCausalLM', { tie_word_embeddings: true, head_dim: 8, ...fields });

// biome-ignore format: a table
testCheck(settingsInGguf, {
  ...common,
  valid: [
    { name: 'another name of the activation', change: set({ hidden_act: 'swish' }) },
    { name: 'the length of Llama 3.1', change: llama3(8192) },
    { name: 'the window of Mistral 7B', change: mistral(4096) },
    { name: 'no window', change: mistral(null) },
    { name: 'a window that is switched off', change: as('qwen2', 'Qwen2ForCausalLM', { sliding_window: 8, use_sliding_window: false }) },
    { name: 'the scale of Gemma 3 27B', change: gemma3({ num_hidden_layers: 62, query_pre_attn_scalar: 16 }) },
  ],
  invalid: [
    { change: set({ hidden_act: 'gelu' }), subjects: ['gguf hidden_act'], message: 'has "silu" built in' },
    { change: llama3(512), subjects: ['gguf llama3 length'], fix: 'safe' },
    { change: mistral(8), subjects: ['gguf sliding_window'] },
    { change: as('qwen3_moe', 'Qwen3MoeForCausalLM'), subjects: ['gguf norm_topk_prob'] },
    { change: as('deepseek_v3', 'DeepseekV3ForCausalLM'), subjects: ['gguf scoring_func'], help: '"sigmoid"', fix: 'safe' },
    { change: gemma3({ query_pre_attn_scalar: 16 }), subjects: ['gguf query_pre_attn_scalar'] },
  ],
});

// biome-ignore format: a table
testCheck(vocabularyInConverter, {
  ...common,
  valid: [
    { name: 'as many tokens as rows', change: [edit.remove(PIECES), fallback(), ...set({ vocab_size: WORDS.length })] },
    { name: 'spare rows under a byte-level tokenizer', change: byteLevel },
    { name: 'a token in added_tokens.json', change: [fallback('<tool>'), edit.write('added_tokens.json', { '<tool>': WORDS.length })] },
  ],
  invalid: [
    { change: [edit.remove(PIECES), edit.remove(SETTINGS)], subjects: ['converter tokenizer'], message: 'no tokenizer files' },
    { change: [edit.remove(PIECES), fallback(), ...as('gemma2', 'Gemma2ForCausalLM')], subjects: ['converter tokenizer'], message: 'no tokenizer.model' },
    { change: [edit.remove(PIECES), fallback()], subjects: ['converter rows'], message: 'does not even out' },
    { name: 'more tokens than rows', change: [...byteLevel, ...set({ vocab_size: 8 })], subjects: ['converter rows'], help: 'resize_token_embeddings(9)' },
    { change: [fallback('<tool>')], subjects: ['converter added tokens'], fix: 'safe' },
    { change: [fallback(), edit.write(PIECES, 'IQ== 0\n')], subjects: ['converter pieces'] },
    { name: 'another tokenizer than GLM’s', from: folder(moe()), change: byteLevel, subjects: ['converter special tokens'], message: '[gMASK]' },
  ],
});

// The hashes are those that the converter prints for these tokenizers.
// biome-ignore format: a table
testCheck(pretokenizerInConverter, {
  ...common,
  valid: [{ name: 'a class that is not in tokenizer.json', change: [edit.remove(PIECES), edit.set(SETTINGS, 'tokenizer_class', 'ByT5Tokenizer')] }],
  invalid: [
    { name: 'as the file has it', change: byteLevel, subjects: ['converter pre-tokenizer'], message: 'chkhsh f5f71759fd53' },
    { name: 'a forced class', change: [...byteLevel, ...as('qwen2', 'Qwen2ForCausalLM')], subjects: ['converter pre-tokenizer'], message: 'chkhsh 8aa79a8d8472…, as Qwen2Tokenizer builds it' },
    { change: [edit.remove(PIECES), fallback(), ...gemma3({})], subjects: ['converter pre-tokenizer'], help: 'copy tokenizer.model' },
  ],
});

const template = (text) => [edit.write('chat_template.jinja', `{{ messages[0].content }}${text}`)];

// biome-ignore format: a table
testCheck(templateInServer, {
  ...common,
  valid: [{ name: 'a branch that a plain chat does not reach', change: template('{% if tools %}{{ tools | count }}{% endif %}') }],
  invalid: [{ change: template('{{ messages | count }}'), subjects: ['llama-server template'], message: 'the filter count' }],
});

const byMlx = folder(llama(), { metadata: { format: 'mlx' } });

// biome-ignore format: a table
testCheck(mlxInConverter, {
  ...common,
  valid: [{ name: 'another type', from: byMlx, skipped: 'was not tried' }],
  invalid: [{ from: byMlx, change: as('qwen3_5_text', 'Qwen3_5ForCausalLM'), subjects: ['converter mlx'] }],
});

function onDisk(model) {
  const cwd = saved(model);
  for (const [name, content] of Object.entries(withPieces)) write(cwd, name, content);
  return cwd;
}

// biome-ignore format: a table
test.each([
  ['a whole model', llama(), 'loads', []],
  ['a missing norm', without(llama(), /layers\.1\.input_layernorm/), 'fails', ['inconsistent-layers']],
  ['a missing head', without(llama(), /lm_head/), 'fails', ['missing-component']],
  ['a wrapper’s prefix', renamed(llama(), /^/, '_orig_mod.'), 'fails', ['misnamed-tensors']],
])('the verdict for %s', async (_, model, status, rules) => {
  const cwd = onDisk(model);
  const [checkpoint] = (await lint({ cwd, target })).checkpoints;
  expect(checkpoint.findings.map(({ rule, severity }) => `${severity} ${rule}`)).toEqual(rules.map((rule) => `error ${rule}`));
  const [{ loaders }] = await targets('.', { cwd });
  const { ranges } = loaders.find(({ loader }) => loader === target);
  expect([checkpoint.targets[0].status, ranges[0].status === 'loads']).toEqual([status, status === 'loads']);
});

test('a lost multi-token-prediction layer is one finding', async () => {
  const { findings } = (await lint({ cwd: onDisk(moe({ num_nextn_predict_layers: 1 })), target })).checkpoints[0];
  expect(findings.map(({ subject }) => subject).filter((subject) => subject.includes('mtp'))).toEqual([
    'converter mtp',
  ]);
});

test('a token beyond the rows is one finding', async () => {
  const cwd = saved(llama({ vocab_size: WORDS.length }));
  write(cwd, SETTINGS, withPieces[SETTINGS]);
  write(cwd, JSON_FILE, fallbackJson('<tool>'));
  const { findings } = (await lint({ cwd, target })).checkpoints[0];
  expect(findings.map(({ subject }) => subject)).toEqual(['converter rows']);
});
