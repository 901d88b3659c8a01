// The causes that no probe can tell, each with a folder that shows it.
// The release on either side of each end must confirm the range, and an error must name the cause.
import * as make from './recipes.js';

const { adapter, byteLevel, causal, llamaTokenizer, QWEN_VL_TEXT, TEMPLATE, THETA } = make;
const QV = { target_modules: ['q_proj', 'v_proj'] };
const llavaLora = (tower) => adapter('Lora', { target_modules: `.*${tower}.*\\.(q|v)_proj` }, make.bareLlava());
const MIXTRAL = causal('Mixtral', { num_local_experts: 4 });
const EXPERT_LORA = adapter('Lora', { target_modules: ['q_proj', 'w1', 'w2', 'w3'] }, MIXTRAL);
const qwen2 = (config) => causal('Qwen2', {}, byteLevel('Qwen2Tokenizer', config));
const PATCHES = { patch_size: 14, vision_feature_select_strategy: 'default' };
const LONG_YARN = {
  max_position_embeddings: 672,
  rope_scaling: { rope_type: 'yarn', factor: 10.5, original_max_position_embeddings: 64 },
};
const PATHS = /language_model|module paths?/;

/**
 * - `writer` makes `recipe`; `edit` then sets fields in its JSON files.
 * - `fails` is a loader and its ranges. The release on either side of each end reads the folder.
 * - `beside` holds another library at one release, and `within` bounds the releases that can be asked.
 * - `part` is the only output that the range is about, where the folder has other causes too.
 * - `message` matches an error that names the cause.
 */
// biome-ignore format: two lines a cause
export const BOUNDARIES = {
  'merges as pairs': { writer: 'transformers@4.45', recipe: qwen2(),
    fails: 'transformers to 4.44', message: /merges/ },
  'head_dim for Mistral': { writer: 'transformers@4.45', recipe: causal('Mistral', { head_dim: 16 }),
    fails: 'transformers to 4.42', message: /head_dim/ },
  'rope_scaling for Qwen2': { writer: 'transformers@4.45', recipe: causal('Qwen2', { rope_scaling: { rope_type: 'linear', factor: 2.5 } }),
    fails: 'transformers to 4.44', message: /rope_scaling/ },
  'template in chat_template.jinja': { writer: 'transformers@4.52', recipe: qwen2(TEMPLATE),
    fails: 'transformers to 4.46', part: 'chat', message: /chat_template\.jinja/ },
  'text_config in Qwen2-VL': { writer: 'transformers@4.52', recipe: make.qwen2Vl(QWEN_VL_TEXT),
    fails: 'transformers to 4.51', within: 'from 4.45', message: /text_config/ },
  'rope_parameters': { writer: 'transformers@5.0', recipe: causal('Llama', THETA),
    fails: 'transformers to 4.57', message: /rope_parameters/ },
  'extra_special_tokens as a list': { writer: 'transformers@5.0', recipe: qwen2({ additional_special_tokens: ['<tool>'] }),
    fails: 'transformers 4.47 to 4.57', message: /extra_special_tokens/ },
  'image settings in processor_config.json': { writer: 'transformers@5.0', recipe: make.clip(),
    fails: 'transformers to 4.55', part: 'pixels', message: /processor_config\.json/ },
  'add_prefix_space without tokenizer.model': { writer: 'transformers@5.0', recipe: causal('Llama', {}, llamaTokenizer('first', { add_prefix_space: true }, { byClass: true })),
    fails: 'transformers to 4.57', message: /add_prefix_space/ },
  'no add_bos_token': { writer: 'transformers@5.0', recipe: causal('Gemma', { head_dim: 8 }, { ...make.gemmaTokenizer({ add_bos_token: false }), frame: '$A' }),
    fails: 'transformers to 4.57', within: 'from 4.45', message: /add_bos_token/ },
  'Qwen2-VL tied at the top': { writer: 'transformers@5.0', recipe: make.qwen2Vl({ text_config: QWEN_VL_TEXT, tie_word_embeddings: true }),
    fails: 'transformers 4.52 to 4.57', within: 'from 4.52', part: 'missing keys', message: /tie_word_embeddings|\btie[sd]\b/ },
  'image tokens in model_specific_special_tokens': { writer: 'transformers@5.10', recipe: make.gemma3(),
    fails: 'transformers to 4.57', within: 'from 4.56', part: 'pixels', message: /image_token, which extra_special_tokens/ },
  'untied T5 saved as tied': { writer: 'transformers@5.1', recipe: make.t5({ tie_word_embeddings: false }),
    fails: 'transformers to 4.57', message: /scale_decoder_outputs/ },
  'tower without vision_model': { writer: 'transformers@5.6', recipe: make.bareLlava(),
    fails: 'transformers to 5.5', part: 'missing keys', message: /vision_model/ },
  'fused experts': { writer: 'transformers@5.0', recipe: { ...causal('Mixtral'), save: { save_original_format: false } },
    fails: 'transformers to 4.57', message: /experts|block_sparse_moe/ },
  'rope_parameters by layer type in OLMo 3': { writer: 'transformers@5.19', recipe: causal('Olmo3', { layer_types: ['sliding_attention', 'full_attention'] }),
    fails: 'transformers to 5.12', within: 'from 5.0', message: /rope_parameters/ },

  'LLaVA without patch_size': { writer: 'transformers@4.44', recipe: make.llava(),
    fails: 'transformers from 4.48', message: /patch_size/ },
  'LLaVA without num_additional_image_tokens': { writer: 'transformers@4.46', recipe: make.llava(PATCHES),
    fails: 'transformers from 4.48', message: /num_additional_image_tokens/ },
  'size as min_pixels and max_pixels': { writer: 'transformers@4.47', recipe: make.qwen2Vl(QWEN_VL_TEXT),
    fails: 'transformers 4.50 to 4.53', part: 'pixels', message: /size lacks shortest_edge/ },
  'untied T5': { writer: 'transformers@4.57', recipe: make.t5({ tie_word_embeddings: false }),
    fails: 'transformers 5.0', message: /tie_word_embeddings|\b(un)?tie[sd]\b/ },
  'Qwen2-VL tied in text_config': { writer: 'transformers@4.57', recipe: make.qwen2Vl({ text_config: { ...QWEN_VL_TEXT, tie_word_embeddings: true } }),
    fails: 'transformers 5.0 to 5.15', part: 'missing keys', message: /tie_word_embeddings|\btie[sd]\b/ },
  'normalizer that prepends a space': { writer: 'transformers@4.57', recipe: causal('Llama', {}, llamaTokenizer('normalizer')),
    fails: 'transformers from 5.3', message: /space/ },
  'no first space': { writer: 'transformers@4.57', recipe: causal('Mistral', {}, llamaTokenizer('never')),
    fails: 'transformers 5.6', message: /space/ },
  'legacy false with add_prefix_space': { writer: 'transformers@4.40', recipe: causal('Mistral', {}, llamaTokenizer('first', { add_prefix_space: true })),
    fails: 'transformers 4.41 to 4.57, 5.6', message: /legacy|space/ },
  'YaRN from before 4.51': { writer: 'transformers@4.45', recipe: causal('Qwen2', LONG_YARN),
    fails: 'transformers from 4.51', message: /original_max_position_embeddings/ },
  'YaRN from 4.51 on': { writer: 'transformers@4.52', recipe: causal('Qwen2', LONG_YARN),
    fails: 'transformers to 4.50', within: 'from 4.45', message: /original_max_position_embeddings/ },
  // No transformers installs beside the tokenizers that writes this format.
  'tokenizer.json in format 2.0': { writer: 'transformers@4.44', recipe: causal('Llama', {}, byteLevel('PreTrainedTokenizerFast')),
    edit: { 'tokenizer.json': { version: '2.0' } }, fails: 'transformers from 4.40', message: /(format|version) "?2\.0/ },

  'OFT from peft 0.10': { writer: 'peft@0.10', recipe: adapter('OFT', { ...QV, r: 4 }),
    fails: 'peft from 0.14', message: /OFT/i },
  'OFT from peft 0.14': { writer: 'peft@0.14', recipe: adapter('OFT', { ...QV, r: 4 }),
    fails: 'peft from 0.16', message: /OFT/i },
  'OFT from peft 0.18': { writer: 'peft@0.18', recipe: adapter('OFT', { ...QV, oft_block_size: 8 }),
    fails: 'peft to 0.17', within: 'from 0.14', message: /OFT/i },
  'adapter on language_model.model, by peft': { writer: 'peft@0.10', recipe: llavaLora('language_model'),
    fails: 'peft to 0.15', beside: 'transformers@4.52', within: '0.14 to 0.18', message: PATHS },
  'adapter on language_model.model, in peft 0.15': { writer: 'peft@0.10', recipe: llavaLora('language_model'),
    fails: 'transformers from 4.52', beside: 'peft@0.15', within: 'to 4.57', message: PATHS },
  'adapter on language_model.model, in peft 0.18': { writer: 'peft@0.10', recipe: llavaLora('language_model'),
    fails: 'transformers from 5.4', beside: 'peft@0.18', within: 'to 5.17', message: PATHS },
  'adapter on language_model.model, in transformers 5': { writer: 'peft@0.10', recipe: llavaLora('language_model'),
    fails: 'peft 0.18', beside: 'transformers@5.17', within: 'from 0.18', message: PATHS },
  'adapter on model.language_model': { writer: 'peft@0.15', recipe: llavaLora('language_model'),
    fails: 'transformers to 4.51', beside: 'peft@0.15', within: 'from 4.51', message: PATHS },
  'adapter on vision_model, by transformers': { writer: 'peft@0.18', recipe: llavaLora('vision_tower'),
    fails: 'transformers from 5.6', beside: 'peft@0.18', within: 'to 5.17', message: /vision_model/ },
  'adapter on vision_model, by peft': { writer: 'peft@0.18', recipe: llavaLora('vision_tower'),
    fails: 'peft to 0.19', beside: 'transformers@5.17', within: 'from 0.18', message: /vision_model/ },
  'adapter on a tower without vision_model': { writer: 'peft@0.19', recipe: llavaLora('vision_tower'),
    fails: 'transformers to 5.5', beside: 'peft@0.18', within: 'from 4.57', message: /vision_model/ },
  'adapter on each expert, by transformers': { writer: 'peft@0.18', recipe: EXPERT_LORA,
    fails: 'transformers from 5.0', beside: 'peft@0.18', within: 'to 5.17', message: /expert/ },
  'adapter on each expert, by peft': { writer: 'peft@0.18', recipe: EXPERT_LORA,
    fails: 'peft to 0.19', beside: 'transformers@5.17', within: 'from 0.18', message: /expert/ },
  'adapter on fused experts, by transformers': { writer: 'peft@0.21', recipe: EXPERT_LORA,
    fails: 'transformers to 5.0', beside: 'peft@0.20', within: 'from 4.57', message: /expert/ },
  'adapter on fused experts, by peft': { writer: 'peft@0.21', recipe: EXPERT_LORA,
    fails: 'peft to 0.19', beside: 'transformers@5.17', within: 'from 0.18', message: /expert/ },
  'adapter on each expert, in peft 0.19': { writer: 'peft@0.18', recipe: EXPERT_LORA,
    fails: 'transformers from 5.6', beside: 'peft@0.19', within: '5.5 to 5.17', message: /expert/ },

  'pipeline without vocab.json': { writer: 'diffusers@0.37 transformers@5.0', recipe: make.stableDiffusion('EulerDiscrete'),
    fails: 'transformers to 4.57', beside: 'diffusers@0.37', within: 'from 4.57', message: /vocab\.json|merges\.txt/ },
  'text encoder without text_model': { writer: 'diffusers@0.37 transformers@5.6', recipe: make.stableDiffusion('EulerDiscrete'),
    fails: 'transformers to 5.5', beside: 'diffusers@0.37', within: 'from 5.0', message: /text_model/ },
  'Dense weights as safetensors': { writer: 'sentence-transformers@3.0', recipe: make.embedder(make.model('BertModel', make.ENCODER, { tokenizer: make.wordPiece('BertTokenizer') }), [['Pooling', 32], ['Dense', 32, 8]]),
    fails: 'sentence-transformers 2.7', message: /safetensors|pytorch_model\.bin/ },
};
