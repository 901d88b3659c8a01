/** A field of a part's config. Of several names, the first that is set counts. */
export interface PartField {
  readonly part: string;
  readonly names: readonly string[];
}

/** Where one part of a pipeline feeds another. */
interface Connection {
  /** The classes of diffusers that have it. */
  readonly pipelines: RegExp;
  readonly takes: PartField;
  /** Their sum, over the parts that the pipeline has. */
  readonly gives: readonly PartField[];
  /** How many of the values that are given make one that is taken. */
  readonly packed?: number;
  /** With this field set in the part that takes, something else lies between the two. */
  readonly unless?: string;
}

const UNETS = 'StableDiffusion(?!3|LatentUpscale)|LatentConsistencyModel|AnimateDiff|(Text|Video)ToVideo';
const SD3 = /^StableDiffusion3/;
const FLUX = /^Flux/;

/** The classes that pad every prompt to a CLIP tokenizer's model_max_length. */
export const PADS_PROMPTS = new RegExp(`^(${UNETS}|StableDiffusion3|Flux)`);

const field = (part: string, ...names: string[]): PartField => ({ part, names });
const TEXT_WIDTH = field('text_encoder', 'hidden_size', 'd_model');
const LATENTS = field('vae', 'latent_channels', 'z_dim');
const CLIP_TEXT = {
  pipelines: new RegExp(`^(${UNETS}|Marigold)`),
  gives: [TEXT_WIDTH, field('text_encoder_2', 'hidden_size')],
  unless: 'encoder_hid_dim',
};

/** No loader compares these: a mismatch shows as an error in the first call. */
// biome-ignore format: a table
export const CONNECTIONS: readonly Connection[] = [
  { ...CLIP_TEXT, takes: field('unet', 'cross_attention_dim') },
  { ...CLIP_TEXT, takes: field('controlnet', 'cross_attention_dim') },
  { pipelines: /^StableVideo/, takes: field('unet', 'cross_attention_dim'), gives: [field('image_encoder', 'projection_dim')] },
  { pipelines: SD3, takes: field('transformer', 'joint_attention_dim'), gives: [field('text_encoder_3', 'd_model')] },
  { pipelines: FLUX, takes: field('transformer', 'joint_attention_dim'), gives: [field('text_encoder_2', 'd_model')] },
  { pipelines: FLUX, takes: field('transformer', 'pooled_projection_dim'), gives: [TEXT_WIDTH] },
  { pipelines: /^(Chroma|QwenImage)/, takes: field('transformer', 'joint_attention_dim'), gives: [TEXT_WIDTH] },
  { pipelines: /^(PixArt|Sana|CogVideoX|Wan)/, takes: field('transformer', 'caption_channels', 'text_embed_dim', 'text_dim'), gives: [TEXT_WIDTH] },
  { pipelines: new RegExp(`^(${UNETS}|StableVideo|Kolors)`), takes: LATENTS, gives: [field('unet', 'out_channels')] },
  { pipelines: /^(StableDiffusion3|CogVideoX|Wan|QwenImage)/, takes: LATENTS, gives: [field('transformer', 'out_channels')] },
  { pipelines: /^(Flux|Chroma)/, takes: LATENTS, gives: [field('transformer', 'out_channels', 'in_channels')], packed: 4 },
];
