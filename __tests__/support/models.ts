import { llama, moe } from '../../scripts/checkpoints.js';

/** The same tensors under a class that the catalogue does not know. */
export const unknown = ({ config, tensors }) => ({
  config: { ...config, architectures: ['NovelForCausalLM'] },
  tensors,
});

export const configured = ({ config, tensors }, fields) => ({ config: { ...config, ...fields }, tensors });

/** Adds or replaces tensors, given by shape. */
export const having = ({ config, tensors }, shapes) => ({
  config,
  tensors: {
    ...tensors,
    ...Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, ['BF16', shape]])),
  },
});

/** Adds tensors, each a small vector. */
export const plus = (model, ...names) => having(model, Object.fromEntries(names.map((name) => [name, [64]])));

export const mapped = ({ config, tensors }, change) => ({
  config,
  tensors: Object.fromEntries(Object.entries(tensors).map(([name, tensor], i) => change(name, tensor, i))),
});

export const renamed = (model, from, to) => mapped(model, (name, tensor) => [name.replace(from, to), tensor]);

export const reshaped = (model, shapeOf) =>
  mapped(model, (name, [dtype, shape], i) => [name, [dtype, shapeOf(shape, name, i)]]);

export const withTower = (model = llama()) =>
  plus(
    configured(model, { vision_config: { depth: 4 } }),
    'visual.patch_embed.proj.weight',
    ...[0, 1, 2, 3].flatMap((i) => [`visual.blocks.${i}.attn.qkv.weight`, `visual.blocks.${i}.mlp.fc1.weight`]),
  );

export const fusedMoe = () =>
  mapped(moe(), (name, tensor) => {
    const [, experts, module] = /^(.*\.experts)\.\d+\.(\w+)/.exec(name) ?? [];
    if (!experts) return [name, tensor];
    return module === 'down_proj'
      ? [`${experts}.down_proj`, ['BF16', [4, 64, 32]]]
      : [`${experts}.gate_up_proj`, ['BF16', [4, 64, 64]]];
  });

/** The same shapes in each of some layers. */
export const inLayers = (shapes, stack = 'model.layers', numbers = [0, 1, 2, 3]) =>
  Object.fromEntries(
    numbers.flatMap((i) => Object.entries(shapes).map(([name, shape]) => [`${stack}.${i}.${name}`, shape])),
  );

const withBiases = (modules) =>
  Object.fromEntries(
    Object.entries(modules).flatMap(([name, shape]) => [
      [`${name}.weight`, shape],
      [`${name}.bias`, shape.slice(0, 1)],
    ]),
  );

/** A LLaVA: a Llama with a CLIP tower; `vision` replaces fields of the tower's config. */
export function llava(language = llama(), vision = {}) {
  const { hidden_size: width = 8 } = vision;
  const layer = withBiases({
    ...Object.fromEntries(['q', 'k', 'v', 'out'].map((name) => [`self_attn.${name}_proj`, [width, width]])),
    'mlp.fc1': [width, width],
    'mlp.fc2': [width, width],
    layer_norm1: [width],
    layer_norm2: [width],
  });
  return {
    config: {
      architectures: ['LlavaForConditionalGeneration'],
      model_type: 'llava',
      tie_word_embeddings: false,
      text_config: language.config,
      vision_config: {
        model_type: 'clip_vision_model',
        num_hidden_layers: 3,
        hidden_size: 8,
        intermediate_size: width,
        num_attention_heads: 2,
        image_size: 4,
        patch_size: 2,
        ...vision,
      },
    },
    tensors: having(renamed(language, /^/, 'language_model.'), {
      'vision_tower.embeddings.class_embedding': [width],
      'vision_tower.embeddings.patch_embedding.weight': [width, 3, 2, 2],
      'vision_tower.embeddings.position_embedding.weight': [5, width],
      ...inLayers(layer, 'vision_tower.encoder.layers', [0, 1, 2]),
      ...withBiases({
        'vision_tower.pre_layrnorm': [width],
        'vision_tower.post_layernorm': [width],
        'multi_modal_projector.linear_1': [64, width],
        'multi_modal_projector.linear_2': [64, 64],
      }),
    }).tensors,
  };
}
