/** A part's name and a field of its config. */
export type PartField = readonly [part: string, field: string];

/** Where one part of a pipeline feeds another. */
export interface Seam {
  /** The classes of diffusers that have it. */
  readonly pipelines: RegExp;
  readonly takes: PartField;
  /** Their sum, over the parts that the pipeline has. */
  readonly gives: readonly PartField[];
  /** With this field set in the part that takes, something else lies between the two. */
  readonly unless?: string;
}

const CLIP_UNET =
  /^(StableDiffusion(?!3|LatentUpscale|ImageVariation)|LatentConsistencyModel|AnimateDiff|(Text|Video)ToVideo|Marigold)/;
const LATENT_UNET =
  /^(StableDiffusion(?!3|LatentUpscale)|LatentConsistencyModel|AnimateDiff|(Text|Video)ToVideo|StableVideo|Kolors)/;
const SD3 = /^StableDiffusion3/;
const FLUX = /^Flux(?!PriorRedux)/;

const seam = (pipelines: RegExp, takes: string, gives: string, unless?: string): Seam => {
  const [taken, ...given] = `${takes} + ${gives}`.split(' + ').map((text) => text.split('.') as unknown as PartField);
  return { pipelines, takes: taken as PartField, gives: given, unless };
};

/** No loader compares these: a misfit shows as an error in the first call. */
export const SEAMS: readonly Seam[] = [
  seam(
    CLIP_UNET,
    'unet.cross_attention_dim',
    'text_encoder.hidden_size + text_encoder_2.hidden_size',
    'encoder_hid_dim',
  ),
  seam(
    CLIP_UNET,
    'controlnet.cross_attention_dim',
    'text_encoder.hidden_size + text_encoder_2.hidden_size',
    'encoder_hid_dim',
  ),
  seam(LATENT_UNET, 'vae.latent_channels', 'unet.out_channels'),
  seam(/^StableVideo/, 'unet.cross_attention_dim', 'image_encoder.projection_dim'),
  seam(SD3, 'transformer.joint_attention_dim', 'text_encoder_3.d_model'),
  seam(SD3, 'vae.latent_channels', 'transformer.out_channels'),
  seam(FLUX, 'transformer.joint_attention_dim', 'text_encoder_2.d_model'),
  seam(FLUX, 'transformer.pooled_projection_dim', 'text_encoder.hidden_size'),
  seam(/^PixArt/, 'transformer.caption_channels', 'text_encoder.d_model'),
  seam(/^Sana/, 'transformer.caption_channels', 'text_encoder.hidden_size'),
  seam(/^CogVideoX/, 'transformer.text_embed_dim', 'text_encoder.d_model'),
  seam(/^CogVideoX/, 'vae.latent_channels', 'transformer.out_channels'),
  seam(/^Wan/, 'transformer.text_dim', 'text_encoder.d_model'),
  seam(/^Wan/, 'vae.z_dim', 'transformer.out_channels'),
  seam(/^QwenImage/, 'transformer.joint_attention_dim', 'text_encoder.hidden_size'),
  seam(/^QwenImage/, 'vae.z_dim', 'transformer.out_channels'),
];
