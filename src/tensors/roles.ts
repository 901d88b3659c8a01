// What a tensor is for, where its name tells.

/** Buffers that old versions saved, and scales that calibration adds. No loader needs them. */
export const SPARE =
  /(inv_freq|position_ids|masked_bias|causal_mask|_cached|_extra_state|_float_tensor|num_batches_tracked|\.(attn|attention)\.bias|(en|de)coder\.version|embed_positions\.weights|\.([kvq]|kv|input|output|prob)_(scale|zero_point))$/;

/** Parts that only training reads, and that widely used models are published without. */
export const FOR_TRAINING = /(^|\.)(masked_spec_embed|num_batches_tracked)$/;

/** An encoder's pooler, which most uses pass by. */
export const POOLER = /(^|\.)pooler\.(dense\.)?(weight|bias)$/;

/** The module that embeds tokens. */
export const TOKEN_EMBEDDING =
  /(^|\.)(embed_tokens|wte|word_embeddings|embed_in|tok_embeddings|token_embedding|shared)$/;

/** The module that scores tokens. */
export const LANGUAGE_HEAD = /(^|\.)(lm_head|embed_out)$/;

/** Whether a module has a row for each token. */
export const hasTokenRows = (module: string): boolean => TOKEN_EMBEDDING.test(module) || LANGUAGE_HEAD.test(module);

/** Layers for multi-token prediction that are stored apart from the others. */
export const MTP = /(^|\.)(mtp|nextn)[._]/;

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

export const isTowerName = (name: string): boolean => [...TOWERS.values()].some((names) => names.test(name));
