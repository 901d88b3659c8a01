import { headerBytes } from '../../scripts/checkpoints.js';

export const UNET = 'unet.down_blocks.1.attentions.0.transformer_blocks.0.attn1.to_q';
export const KOHYA = `lora_${UNET.replaceAll('.', '_')}`;

export const pair = (module, rank = 2) => ({
  [`${module}.lora_A.weight`]: [rank, 8],
  [`${module}.lora_B.weight`]: [8, rank],
});

export const kohya = (module) => ({
  [`${module}.alpha`]: [],
  [`${module}.lora_down.weight`]: [2, 8],
  [`${module}.lora_up.weight`]: [8, 2],
});

export const stableDiffusion = (context = 8) => ({
  'conditioner.embedders.0.transformer.final_layer_norm.weight': [8],
  'first_stage_model.decoder.conv_in.weight': [8],
  'model.diffusion_model.input_blocks.0.0.weight': [8],
  'model.diffusion_model.input_blocks.1.1.transformer_blocks.0.attn2.to_k.weight': [8, context],
  'model.diffusion_model.output_blocks.0.0.skip_connection.weight': [8],
  'model.diffusion_model.output_blocks.1.0.skip_connection.weight': [8],
});

/** A safetensors file of zeros, from the shapes of its tensors. */
export function tensorFile(shapes: Record<string, number[]>, metadata = {}) {
  let end = 0;
  const entries = Object.entries(shapes).map(([name, shape]) => {
    const start = end;
    end += shape.reduce((a, b) => a * b, 4);
    return [name, { dtype: 'F32', shape, data_offsets: [start, end] }];
  });
  const header = { __metadata__: { format: 'pt', ...metadata }, ...Object.fromEntries(entries) };
  return Buffer.concat([headerBytes(JSON.stringify(header)), Buffer.alloc(end)]);
}
