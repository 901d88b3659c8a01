// What a tensor is for, where its name tells.

/** Buffers that old versions saved, and scales that calibration adds. No loader needs them. */
export const SPARE =
  /(inv_freq|position_ids|masked_bias|causal_mask|_cached|_extra_state|_float_tensor|num_batches_tracked|\.(attn|attention)\.bias|(en|de)coder\.version|embed_positions\.weights|\.([kvq]|kv|input|output|prob)_(scale|zero_point))$/;

/** Parts that only training reads, and that widely used models are published without. */
export const FOR_TRAINING = /(^|\.)(masked_spec_embed|num_batches_tracked)$/;

/** An encoder's pooler, which most uses pass by. */
export const POOLER = /(^|\.)pooler\.(dense\.)?(weight|bias)$/;

/** The head of a reward model. */
export const REWARD_HEAD = /(^|\.)(score|v(alue)?_head|reward\w*)\./;

/** What joins a tower to the language model. */
export const PROJECTOR = /project|merger|connector|embed_vision|mlp1/;

export const EMBEDDING = /emb|wte|shared|\.w\./;

/** Each nested config that declares a tower, and what the names of that tower's tensors contain. */
export const TOWERS = new Map([
  ['vision_config', /vis|image|img|vit|vpm|vq|clip|sam_|siglip|pixel/i],
  ['audio_config', /audio|speech|sound|apm|whisper/i],
  ['talker_config', /talker/],
  ['token2wav_config', /token2wav/],
]);
