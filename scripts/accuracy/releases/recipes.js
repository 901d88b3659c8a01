// What a writer is told to make. The Python module of each `kind` reads these.
// No float here is whole: JSON would make it an integer, which transformers 5 refuses.
import { environment, folderOf } from './ask.js';

const SPECIAL = ['<unk>', '<s>', '</s>', '<pad>'];
/** Tokens that a recipe adds start here. */
const IMAGE_ID = SPECIAL.length;
const LAYERS = { hidden_size: 32, intermediate_size: 48, num_hidden_layers: 2, num_attention_heads: 4 };
const IDS = { vocab_size: 384, bos_token_id: 1, eos_token_id: 2, pad_token_id: 3 };
export const ENCODER = { ...LAYERS, ...IDS, max_position_embeddings: 160 };
const DECODER = { ...ENCODER, num_key_value_heads: 2 };
const VISION = { ...LAYERS, image_size: 28, patch_size: 14 };
export const THETA = { rope_theta: 500000.5 };
export const TEMPLATE = {
  chat_template: '{% for message in messages %}<s>{{ message.role }} {{ message.content }}</s>{% endfor %}',
};

const tokenizer = (kind, name, config, { added = [], ...rest } = {}) => ({
  model: kind,
  special: [...SPECIAL, ...added],
  config: {
    tokenizer_class: name,
    ...{ unk_token: '<unk>', bos_token: '<s>', eos_token: '</s>', pad_token: '<pad>' },
    model_input_names: ['input_ids', 'attention_mask'],
    ...config,
  },
  ...rest,
});
const FRAMED = { cls_token: '<s>', sep_token: '</s>', mask_token: '<mask>' };
const FRAME = { frame: '<s> $A </s>', added: ['<mask>'] };

export const byteLevel = (name, config, rest) => tokenizer('byte-level', name, config, rest);
export const framedByteLevel = (name) => byteLevel(name, FRAMED, FRAME);
export const wordPiece = (name) => tokenizer('wordpiece', name, FRAMED, FRAME);
export const llamaTokenizer = (spaces, config, rest) =>
  tokenizer(
    'sentencepiece',
    'LlamaTokenizer',
    { add_bos_token: true, legacy: false, ...config },
    { spaces, frame: '<s> $A', ...rest },
  );
export const gemmaTokenizer = (config, added) =>
  llamaTokenizer('never', { tokenizer_class: 'GemmaTokenizer', legacy: undefined, ...config }, { added });
const CLIP_TOKENIZER = { model: 'clip', config: { tokenizer_class: 'CLIPTokenizer', model_max_length: 16 } };
const CLIP_TEXT = { ...LAYERS, vocab_size: 56, bos_token_id: 54, eos_token_id: 55, max_position_embeddings: 16 };

export const model = (name, config, rest) => ({ kind: 'model', class: name, config, ...rest });
export const causal = (family, config, tokenizer) =>
  model(`${family}ForCausalLM`, { ...DECODER, ...config }, { tokenizer });
export const t5 = (config) =>
  model('T5ForConditionalGeneration', {
    d_model: 16,
    d_ff: 16,
    d_kv: 4,
    num_layers: 1,
    num_heads: 2,
    ...IDS,
    ...config,
  });

const processor = (name, imageProcessor, image, config) => ({
  'preprocessor_config.json': {
    processor_class: name,
    image_processor_type: imageProcessor,
    image_mean: [0.3, 0.3, 0.3],
    image_std: [0.4, 0.4, 0.4],
    ...image,
  },
  ...(config && { 'processor_config.json': { processor_class: name, ...config } }),
});
const CROP = { size: { shortest_edge: 28 }, crop_size: { height: 28, width: 28 } };
const SQUARE = { size: { height: 28, width: 28 } };

export const clip = () =>
  model(
    'CLIPModel',
    { text_config: CLIP_TEXT, vision_config: VISION, projection_dim: 16 },
    { tokenizer: CLIP_TOKENIZER, files: processor('CLIPProcessor', 'CLIPImageProcessor', CROP), prompt: 'the river' },
  );

const llavaConfig = (vision) => ({
  text_config: { model_type: 'llama', ...DECODER },
  vision_config: { model_type: 'clip_vision_model', ...vision },
  image_token_index: IMAGE_ID,
  image_seq_length: (vision.image_size / vision.patch_size) ** 2,
  pad_token_id: IDS.pad_token_id,
});
/** Without a processor. An image is one token, whether or not the release expects it to be expanded. */
export const bareLlava = () =>
  model('LlavaForConditionalGeneration', llavaConfig({ ...VISION, image_size: 14 }), { imageSize: 14 });
export const llava = (config) =>
  model('LlavaForConditionalGeneration', llavaConfig(VISION), {
    tokenizer: llamaTokenizer('first', {}, { added: ['<image>'] }),
    files: processor('LlavaProcessor', 'CLIPImageProcessor', CROP, config),
    prompt: '<image>the river',
  });

export const QWEN_VL_TEXT = { ...DECODER, rope_scaling: { type: 'mrope', mrope_section: [2, 1, 1] } };
export const qwen2Vl = (config) =>
  model(
    'Qwen2VLForConditionalGeneration',
    {
      vision_config: { depth: 1, embed_dim: 16, hidden_size: 32, num_heads: 2, patch_size: 4 },
      ...{ image_token_id: IMAGE_ID, video_token_id: IMAGE_ID + 1, vision_start_token_id: IMAGE_ID + 2 },
      ...config,
    },
    {
      tokenizer: byteLevel('Qwen2Tokenizer', {}, { added: ['<|image_pad|>', '<|video_pad|>', '<|vision_start|>'] }),
      files: processor('Qwen2VLProcessor', 'Qwen2VLImageProcessor', {
        patch_size: 4,
        min_pixels: 64,
        max_pixels: 1024,
      }),
      prompt: '<|vision_start|><|image_pad|>the river',
    },
  );

const GEMMA_TOKENS = { image_token: '<image_soft_token>', boi_token: '<start_of_image>', eoi_token: '<end_of_image>' };
export const gemma3 = () =>
  model(
    'Gemma3ForConditionalGeneration',
    {
      text_config: { ...DECODER, head_dim: 8 },
      vision_config: VISION,
      mm_tokens_per_image: 4,
      ...{ image_token_index: IMAGE_ID, boi_token_index: IMAGE_ID + 1, eoi_token_index: IMAGE_ID + 2 },
    },
    {
      tokenizer: gemmaTokenizer({ extra_special_tokens: GEMMA_TOKENS }, Object.values(GEMMA_TOKENS)),
      files: processor('Gemma3Processor', 'Gemma3ImageProcessor', SQUARE, { image_seq_length: 4 }),
      prompt: '<start_of_image>the river',
    },
  );

export const paliGemma = () =>
  model(
    'PaliGemmaForConditionalGeneration',
    {
      // The processor adds 1,152 tokens.
      text_config: { model_type: 'gemma', ...DECODER, head_dim: 8, vocab_size: 1536 },
      vision_config: { model_type: 'siglip_vision_model', ...VISION, vision_use_head: false },
      ...{ image_token_index: IMAGE_ID, projection_dim: 32, hidden_size: 32, vocab_size: 1536, pad_token_id: 3 },
    },
    {
      tokenizer: gemmaTokenizer({}, ['<image>']),
      files: processor('PaliGemmaProcessor', 'SiglipImageProcessor', { ...SQUARE, image_seq_length: 4 }),
      prompt: 'the river',
    },
  );

export const idefics3 = () =>
  model(
    'Idefics3ForConditionalGeneration',
    { text_config: { ...DECODER, ...THETA }, vision_config: VISION, image_token_id: IMAGE_ID, pad_token_id: 3 },
    {
      tokenizer: byteLevel('GPT2Tokenizer', TEMPLATE, {
        added: ['<image>', '<fake_token_around_image>', '<end_of_utterance>', '<global-img>'],
      }),
      files: processor(
        'Idefics3Processor',
        'Idefics3ImageProcessor',
        { size: { longest_edge: 28 }, max_image_size: { longest_edge: 28 }, do_image_splitting: false },
        { image_seq_len: 1 },
      ),
      prompt: '<image>the river',
    },
  );

/** The oldest release writes the base, so that every reader loads it. */
export const adapter = (method, config, base = causal('Llama')) => ({
  kind: 'adapter',
  class: `${method}Config`,
  config,
  base: folderOf('base', environment('transformers@4.40'), base),
});

export const embedder = (encoder, modules, config = {}) => ({ kind: 'embedder', encoder, modules, config });

const UNET = {
  sample_size: 8,
  block_out_channels: [8, 16],
  down_block_types: ['DownBlock2D', 'CrossAttnDownBlock2D'],
  up_block_types: ['CrossAttnUpBlock2D', 'UpBlock2D'],
  layers_per_block: 1,
  norm_num_groups: 4,
  attention_head_dim: 2,
};
const pipeline = (name, config, unet, scheduler, encoders) => ({
  kind: 'pipeline',
  class: name,
  config,
  parts: {
    vae: { class: 'AutoencoderKL', config: { block_out_channels: [8], norm_num_groups: 4 } },
    unet: { class: 'UNet2DConditionModel', config: { ...UNET, ...unet } },
    scheduler: { class: `${scheduler[0]}Scheduler`, config: { steps_offset: 1, ...scheduler[1] } },
  },
  encoders,
  tokenizer: CLIP_TOKENIZER,
});
export const stableDiffusion = (...scheduler) =>
  pipeline(
    'StableDiffusionPipeline',
    { safety_checker: null, feature_extractor: null, requires_safety_checker: false },
    { cross_attention_dim: 32 },
    scheduler,
    { text_encoder: model('CLIPTextModel', CLIP_TEXT) },
  );
export const stableDiffusionXl = (...scheduler) =>
  pipeline(
    'StableDiffusionXLPipeline',
    {},
    {
      cross_attention_dim: 64,
      addition_embed_type: 'text_time',
      addition_time_embed_dim: 2,
      projection_class_embeddings_input_dim: 20,
    },
    scheduler,
    {
      text_encoder: model('CLIPTextModel', CLIP_TEXT),
      text_encoder_2: model('CLIPTextModelWithProjection', { ...CLIP_TEXT, projection_dim: 8 }),
    },
  );
