import { asObject, type JsonObject } from '../../formats/json/json.js';
import { words } from '../../util/words.js';

// What it does to ignore an argument of diffusers, which no signature tells. Any other changes the outputs in silence.

/** Without one of these, some stored weight has another shape. */
export const CHANGES_SHAPES = words(`
  in_channels input_channels out_channels extra_conditioning_channels patch_size patch_size_t time_embedding_dim
  decoder_base_dim decoder_block_out_channels dual_attention_layers upsample_type cross_attn_mod audio_cross_attn_mod
`);

/** What only some calls need, such as those with an IP-Adapter. */
export const ONLY_SOME_USES = words(`
  image_encoder feature_extractor processor prompt_enhancer duration_head controlnet_block_every_n siglip_feat_dim
`);

/** A setting counts only while one of these is on. */
const SWITCHES = new Map([
  ['flow_shift', ['use_flow_sigmas']],
  ['time_shift_type', ['use_dynamic_shifting']],
  ['UniPCMultistepScheduler.shift_terminal', ['use_flow_sigmas']],
  ['sigma_min', ['use_karras_sigmas', 'use_exponential_sigmas', 'use_beta_sigmas']],
  ['sigma_max', ['use_karras_sigmas', 'use_exponential_sigmas', 'use_beta_sigmas']],
  ['guidance_embeds_scale', ['guidance_embeds']],
  ['crossattn_proj_in_channels', ['use_crossattn_projection']],
  ['encoder_hidden_states_channels', ['use_crossattn_projection']],
  ['img_context_num_tokens', ['img_context_dim_in']],
  ['img_context_dim_out', ['img_context_dim_in']],
]);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const firstWidth = (config: JsonObject): number => Number(listOf(config.block_out_channels)[0]);
const halvings = (flags: unknown): number => 2 ** listOf(flags).filter(Boolean).length;
const each = (blocks: unknown, kind: string): string[] => listOf(blocks).map(() => kind);

/** What the older releases work out from the rest of the config. */
// biome-ignore format: a table
const IMPLIED = new Map<string, (config: JsonObject) => unknown>([
  ['FluxTransformer2DModel.out_channels', (config) => config.in_channels ?? 64],
  ['UNet1DModel.time_embedding_dim', (config) => firstWidth(config) * (config.time_embedding_type === 'positional' ? 4 : 2)],
  ['UNet2DModel.time_embedding_dim', (config) => firstWidth(config) * 4],
  ['AutoencoderKLFlux2.decoder_block_out_channels', (config) => config.block_out_channels],
  ['AutoencoderKLWan.decoder_base_dim', (config) => config.base_dim],
  ['AutoencoderKLWan.scale_factor_temporal', (config) => halvings(config.temperal_downsample)],
  ['AutoencoderKLWan.scale_factor_spatial', (config) => 2 ** listOf(config.temperal_downsample).length],
  ['AutoencoderKLLTXVideo.down_block_types', (config) => each(config.down_block_types, 'LTXVideoDownBlock3D')],
  ['AutoencoderKLLTXVideo.downsample_type', (config) => each(config.downsample_type, 'conv')],
  ['AutoencoderKLLTXVideo.spatial_compression_ratio', (config) => Number(config.patch_size) * halvings(config.spatio_temporal_scaling)],
  ['AutoencoderKLLTXVideo.temporal_compression_ratio', (config) => Number(config.patch_size_t) * halvings(config.spatio_temporal_scaling)],
  ['AutoencoderKLLTX2Video.upsample_type', (config) => each(config.upsample_type, 'spatiotemporal')],
  ['Cosmos3OmniTransformer.rope_axes_dim', (config) => asObject(config.rope_scaling)?.mrope_section ?? [24, 20, 20]],
]);

/** Whether a release that ignores an argument computes the same, though the argument is not at its default. */
export function changesNothing(className: string, name: string, config: JsonObject): boolean {
  const switches = SWITCHES.get(`${className}.${name}`) ?? SWITCHES.get(name);
  if (switches) return !switches.some((key) => config[key]);
  const implied = IMPLIED.get(`${className}.${name}`);
  return implied !== undefined && JSON.stringify(implied(config)) === JSON.stringify(config[name]);
}
