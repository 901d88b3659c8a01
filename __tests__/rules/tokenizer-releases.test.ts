import { describe, expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { CHAT_TEMPLATE, chatFiles } from '../../scripts/tokenizers.js';
import { olderTemplateFiles } from '../../src/rules/chat/older-files.js';
import { processorFit } from '../../src/rules/processor/fit.js';
import { imagePixels } from '../../src/rules/processor/image-pixels.js';
import { olderProcessor } from '../../src/rules/processor/older-class.js';
import { olderProcessorSettings } from '../../src/rules/processor/older-settings.js';
import { tokenizerClass } from '../../src/rules/tokenizer/class.js';
import { tokenizerFiles } from '../../src/rules/tokenizer/files.js';
import { olderTokenizer, olderTokenizerProblems } from '../../src/rules/tokenizer/older-settings.js';
import { rebuiltTokenizer } from '../../src/rules/tokenizer/rebuilt.js';
import { sentencePiece } from '../support/chat.js';
import { edit, safetensors, testCheck } from '../support/checks.js';

const [SETTINGS, JSON_FILE] = ['tokenizer_config.json', 'tokenizer.json'];
const [MAIN, IMAGE] = ['processor_config.json', 'preprocessor_config.json'];

const { config, tensors } = llama({ num_hidden_layers: 1, vocab_size: 6, eos_token_id: 5 });
const { 'chat_template.jinja': _, ...files } = chatFiles({ merges: ['a b'] });
const from = { 'config.json': config, 'model.safetensors': safetensors(tensors), ...files };

const set = (file, fields) => Object.entries(fields).map(([key, value]) => edit.set(file, key, value));
const ofType = (type) => edit.set('config.json', 'model_type', type);
const PAIRS = edit.set(JSON_FILE, ['model', 'merges'], [['a', 'b']]);
const metaspace = (prepend_scheme) =>
  set(JSON_FILE, { pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme } });
const PIECES = edit.write('tokenizer.model', sentencePiece(['a', 'b', 'ab']));
const LLAMA = set(SETTINGS, { tokenizer_class: 'LlamaTokenizer', bos_token: 'a', unk_token: 'b' });

/** Each row has a name, the edits, the releases that are fine, those that are not, and what those find. */
function testReleases(check, rows) {
  const cases = (name, change, releases, found) =>
    (releases.match(/\S+/g) ?? []).map((release) => ({
      name: `${name} in ${release}`,
      change,
      target: release === 'default' ? undefined : `transformers@${release}`,
      ...found,
    }));
  describe(check.what, () =>
    testCheck(check, {
      from,
      others: undefined,
      valid: rows.flatMap(([name, change, fine]) => cases(name, change, fine)),
      invalid: rows.flatMap(([name, change, , broken = '', subject, { warned = '', ...more } = {}]) => [
        ...cases(name, change, broken, { subjects: [subject], severity: 'error', ...more }),
        ...cases(name, change, warned, { subjects: [subject], severity: 'warning' }),
      ]),
    }),
  );
}

const fixedTo = (fixed, fix = 'safe') => ({ fix, fixed });
const NO_FIX = { fix: false };

testReleases(tokenizerFiles, [
  ['format 2.0', set(JSON_FILE, { version: '2.0' }), '', 'default 4.40', JSON_FILE, { message: 'format "2.0"' }],
]);

testReleases(olderTokenizer, [
  [
    'merges as pairs',
    [PAIRS],
    '4.45 default',
    '4.40 4.44',
    'merges',
    fixedTo({ [JSON_FILE]: /"merges": ?\[\s*"a b"\s*\]/ }),
  ],
  [
    'a space in a pair',
    [
      edit.set(JSON_FILE, ['model', 'vocab'], { a: 0, ' ': 1, 'a ': 2 }),
      edit.set(JSON_FILE, ['model', 'merges'], [['a', ' ']]),
    ],
    '',
    '4.44',
    'merges',
    NO_FIX,
  ],
  [
    'two lists',
    set(SETTINGS, { extra_special_tokens: ['a'], additional_special_tokens: ['b'] }),
    '',
    '4.57',
    'extra_special_tokens',
    fixedTo({ [SETTINGS]: { additional_special_tokens: ['a', 'b'], extra_special_tokens: undefined } }),
  ],
  [
    'the generic class of 5',
    set(SETTINGS, { tokenizer_class: 'TokenizersBackend' }),
    '5.0',
    '4.57',
    'tokenizer_class',
    fixedTo({
      [SETTINGS]: { tokenizer_class: 'PreTrainedTokenizerFast', model_input_names: ['input_ids', 'attention_mask'] },
    }),
  ],
  [
    'a space that tokenizer.json adds',
    [...LLAMA, ...metaspace('first'), ...set(SETTINGS, { add_prefix_space: true })],
    '',
    '4.57',
    'add_prefix_space',
    fixedTo({ [SETTINGS]: { add_prefix_space: undefined } }),
  ],
  [
    'one that it leaves out',
    [...LLAMA, ...metaspace('never'), ...set(SETTINGS, { add_prefix_space: false })],
    '',
    '4.57',
    'add_prefix_space',
    fixedTo({ [SETTINGS]: { tokenizer_class: 'PreTrainedTokenizerFast' } }),
  ],
  [
    'no bos',
    [...LLAMA, ...set(SETTINGS, { backend: 'tokenizers' })],
    '5.0',
    '4.57',
    'add_bos_token',
    fixedTo({ [SETTINGS]: { add_bos_token: false } }),
  ],
  ['pairs that are not read', [PAIRS, PIECES, ...LLAMA, ...set(SETTINGS, { add_prefix_space: true })], '4.44'],
  ['a list', set(SETTINGS, { extra_special_tokens: [] }), '4.46 5.0', '4.47 4.57', 'extra_special_tokens'],
  [
    'no pieces',
    [...LLAMA, ...set(SETTINGS, { add_prefix_space: false })],
    '5.0',
    '4.40 4.57',
    'add_prefix_space',
    NO_FIX,
  ],
  [
    'a class of a later 5',
    set(SETTINGS, { tokenizer_class: 'ErgoTokenizer' }),
    '5.0',
    '4.57',
    'tokenizer_class',
    { fix: 'unsafe' },
  ],
]);

test('a class that a pipeline names reads tokenizer.json in transformers 4 only if it is fast', () => {
  const chosen = { name: 'CLIPTokenizer' };
  const tokenizer = { chosen, settings: {}, files: [], json: { hasMergePairs: true } };
  const subjects = (name) => [...olderTokenizerProblems(tokenizer, name)].map(({ subject }) => subject);
  expect([subjects('CLIPTokenizer'), subjects('CLIPTokenizerFast')]).toEqual([[], ['merges']]);
});

const PREPEND = set(JSON_FILE, { pre_tokenizer: null, normalizer: { type: 'Prepend', prepend: '▁' } });

testReleases(tokenizerClass, [
  ['Llama on bytes', LLAMA, '', '5.3 5.21', 'class', { warned: '4.57 5.2 5.22 default' }],
  ['the same for Mistral', [...LLAMA, ofType('mistral')], '', '5.6', 'class', { warned: '5.5 5.7' }],
  ['a forced class', [...metaspace('first'), ofType('qwen2')], '', '5.8', 'class', { help: 'ignores', warned: '5.7' }],
]);

const SPACE = 'prepended space';
const FROM_PIECES = [...LLAMA, PIECES, ofType('mixtral'), ...set(SETTINGS, { add_prefix_space: true, legacy: false })];

testReleases(rebuiltTokenizer, [
  [
    'a prepended space',
    [...LLAMA, ...PREPEND],
    '4.57 5.2 default',
    '5.3 5.27',
    SPACE,
    { help: 'legacy to true', fix: 'unsafe' },
  ],
  ['with legacy', [...LLAMA, ...PREPEND, ...set(SETTINGS, { legacy: true })], '5.3 5.27'],
  ['no first space', [...LLAMA, ...metaspace('never'), ofType('phi3')], '5.5 5.7', '5.6', SPACE],
  ['pieces that 4.40 converted', [...FROM_PIECES, ...PREPEND], '4.40 5.0', '4.41 4.57 5.6', SPACE],
  ['pieces that 4.41 converted', [...FROM_PIECES, ...metaspace('first')], '4.41 5.6', '4.40', SPACE],
  [
    'add_eos_token alone',
    [...LLAMA, ...set(SETTINGS, { add_eos_token: true })],
    '',
    '5.0',
    'add_eos_token ignored',
    { warned: 'default' },
  ],
  [
    'add_bos_token alone',
    [...LLAMA, ...set(SETTINGS, { add_bos_token: true })],
    '4.57 default',
    '',
    'add_bos_token ignored',
    { warned: '5.0' },
  ],
]);

const JINJA = edit.write('chat_template.jinja', CHAT_TEMPLATE);
const NAMED = edit.write('additional_chat_templates/tools.jinja', CHAT_TEMPLATE);

testReleases(olderTemplateFiles, [
  [
    'only in its file',
    [JINJA],
    '4.47 default',
    '4.46',
    'chat_template.jinja',
    fixedTo({ [SETTINGS]: { chat_template: CHAT_TEMPLATE }, 'chat_template.json': null }),
  ],
  [
    'for a processor',
    [edit.write('chat_template.jinja', 'a\r\nb'), edit.write(IMAGE, {})],
    '',
    '4.46',
    'chat_template.jinja',
    fixedTo({ 'chat_template.json': { chat_template: 'a\nb' } }),
  ],
  ['in both', [JINJA, ...set(SETTINGS, { chat_template: CHAT_TEMPLATE })], '4.46'],
  ['beside an embedder', [JINJA, edit.write('modules.json', [])], '4.46'],
  ['named templates', [JINJA, NAMED], '4.52', '', 'additional_chat_templates', { warned: '4.51' }],
]);

const GEMMA = [edit.write(IMAGE, { processor_class: 'Gemma3Processor' }), ...set(SETTINGS, { image_token: 'a' })];

testReleases(olderProcessorSettings, [
  [
    'nested images',
    [edit.write(MAIN, '{"image_processor": {"image_std": [1.0]}, "video_processor": {"fps": 2}}')],
    '4.56',
    '4.40 4.55',
    'nested',
    fixedTo({ [MAIN]: '{}', [IMAGE]: /1\.0/, 'video_preprocessor_config.json': { fps: 2 } }),
  ],
  [
    'images and audio at odds',
    [edit.write(MAIN, { image_processor: { size: 1 }, feature_extractor: { size: 2 } })],
    '',
    '4.55',
    'nested',
    NO_FIX,
  ],
  [
    'nested audio',
    [edit.write(MAIN, { feature_extractor: {} }), edit.write(IMAGE, {})],
    '4.56',
    '4.55',
    'nested',
    { fix: 'unsafe' },
  ],
  ['LLaVA', [edit.write(MAIN, { processor_class: 'LlavaProcessor', patch_size: 4 })], '4.43', '4.42', 'settings'],
  [
    'Whisper',
    [edit.write(IMAGE, { processor_class: 'WhisperProcessor' })],
    '4.54',
    '4.53',
    'slow tokenizer',
    fixedTo({ 'merges.txt': '#version: 0.2\na b\n' }),
  ],
  [
    'tokens at the top',
    GEMMA,
    '5.0',
    '4.57',
    'named tokens',
    fixedTo({ [SETTINGS]: { extra_special_tokens: { image_token: 'a' } } }),
  ],
  ['tokens in both places', [...GEMMA, ...set(SETTINGS, { extra_special_tokens: { image_token: 'a' } })], '4.57'],
]);

const video = (name) => [edit.write('video_preprocessor_config.json', { video_processor_type: name })];

testReleases(olderProcessor, [
  ['a video processor', video('Qwen3VLVideoProcessor'), '4.51 4.57', '4.52 4.56', 'video_processor_type'],
]);

const qwen = (fields) => [edit.write(IMAGE, { image_processor_type: 'Qwen2VLImageProcessor', ...fields })];
const PIXELS = { min_pixels: 64, max_pixels: 1024 };
const EDGES = { shortest_edge: 64, longest_edge: 1024 };

testReleases(imagePixels, [
  [
    'pixels',
    qwen({ size: PIXELS, ...PIXELS }),
    '4.49 4.54 default',
    '4.50 4.53',
    'size',
    { help: JSON.stringify(EDGES), fix: 'safe' },
  ],
  ['pixels only in size', qwen({ size: PIXELS }), '', '4.50 4.54 default', 'size'],
  ['edges', qwen({ size: EDGES }), '4.54 default', '4.53', 'size', { help: '"max_pixels": 1024', fix: 'safe' }],
  ['both', qwen({ size: EDGES, ...PIXELS }), '4.49 4.50'],
]);

const llava = (fields, tower = 'clip_vision_model', strategy = 'default') => [
  ...set('config.json', {
    model_type: 'llava',
    vision_config: { model_type: tower, patch_size: 4 },
    vision_feature_select_strategy: strategy,
  }),
  edit.write(IMAGE, {}),
  edit.write(MAIN, { patch_size: 4, vision_feature_select_strategy: strategy, ...fields }),
];
const COUNTED = llava({ num_additional_image_tokens: 1 });

testReleases(processorFit, [
  ['no patch size', llava({ patch_size: null }), '', '4.48 default', 'patch size', { warned: '4.47' }],
  ['no class token', llava({}), '', '4.48 default', 'image tokens', { message: '1 token too few', warned: '4.47' }],
  ['the class token', COUNTED, 'default'],
  ['two omissions that cancel', llava({ vision_feature_select_strategy: null }), 'default'],
  ['SigLIP', llava({}, 'siglip_vision_model', 'full'), 'default'],
  [
    'a saved truncation',
    [...COUNTED, ...set(JSON_FILE, { truncation: { max_length: 3, strategy: 'LongestFirst', stride: 0 } })],
    '',
    '',
    'truncation',
    { warned: 'default' },
  ],
]);
